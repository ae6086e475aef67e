"""The transport: the state of the tune, from waiting for the player to its ending."""

from dataclasses import replace
from enum import Enum, StrEnum, auto
from math import inf

from accompanist.music.meter import Beat
from accompanist.timing.steering import LATE_BEATS

_ABANDONED_SECONDS = 120.0
_SILENT_STEP_BEATS = 2
"""With no pulse, the steps through a rest are about twice as long as a beat."""


class State(StrEnum):
    STOPPED = "stopped"
    """By hand. Notes are ignored until a start."""
    WAITING = "waiting"
    COUNT_IN = "count-in"
    """The player has begun, or has asked for a start, and the band comes in on a downbeat."""
    DRUMS_ONLY = "drums only"
    """The count-in is over, and the other parts wait for the player."""
    PLAYING = "playing"
    ENDING = "ending"


_ROLLING = (State.PLAYING, State.DRUMS_ONLY)


class _Ending(Enum):
    ASKED_FOR = auto()
    AFTER_A_REST = auto()
    WITH_THE_PLAYER = auto()
    CALLED_OFF = auto()
    """The player has gone on during an ending that was not asked for."""


class Transport:
    """Only its own methods change it. The band comes in on the first downbeat at or after the first note."""

    def __init__(self, end_after_bars: int) -> None:
        self._end_after_bars = end_after_bars
        self._state = State.WAITING
        """Never ENDING, since the drums may play an ending alone."""
        self._beat: Beat | None = None
        self._last_bar = 0
        self._touched_at = inf
        self._player_is_in = self._intro = False
        self._ending: _Ending | None = None
        self._rest_beats = 0
        self._join_at = inf

    @property
    def state(self) -> State:
        return State.ENDING if self._ending and self.is_rolling else self._state

    @property
    def beat(self) -> Beat | None:
        """The one under way. None while the clock gives none."""
        return self._beat

    @property
    def is_rolling(self) -> bool:
        """At least the drums are in."""
        return self._state in _ROLLING

    @property
    def band_is_in(self) -> bool:
        """The pitched parts too."""
        return self._state is State.PLAYING

    @property
    def player_is_in(self) -> bool:
        return self._player_is_in

    @property
    def join_at(self) -> float:
        """When to call `join`."""
        return self._join_at

    @property
    def stops_after_ending(self) -> bool:
        return self._ending is _Ending.ASKED_FOR

    def is_abandoned(self, time: float, keys_are_down: bool) -> bool:
        return not keys_are_down and time - self._touched_at >= _ABANDONED_SECONDS

    # What the player does.

    def stop(self) -> None:
        self._state = State.STOPPED

    def listen(self) -> None:
        """Undo a stop."""
        if self._state is State.STOPPED:
            self._state = State.WAITING

    def count_in(self, *, intro: bool = False) -> None:
        """With an intro, the band need not wait for a note."""
        self._intro |= intro
        if not self.is_rolling:
            self._state = State.COUNT_IN

    def ask_for_ending(self) -> None:
        self._ending = _Ending.ASKED_FOR

    def touch(self, time: float, *, struck: bool) -> None:
        """A key went down or came up."""
        self._touched_at, self._rest_beats = time, 0
        ending = self._ending
        if ending and (ending is _Ending.AFTER_A_REST or (struck and ending is _Ending.WITH_THE_PLAYER)):
            self._ending = _Ending.CALLED_OFF

    def hear_first_note(self, time: float, upcoming: Beat | None) -> None:
        """It may be a little late for the downbeat. Then the band should `join` at once."""
        self._player_is_in = True
        self.count_in()
        beat = self._beat
        just_missed = beat and beat.pulse and beat.place == 0 and time - beat.time < LATE_BEATS * beat.period
        if just_missed and upcoming and upcoming.bar >= 0 and upcoming.place and not self.band_is_in:
            self._join_at = time

    # What the clock does.

    def enter(self, beat: Beat, keys_are_down: bool) -> None:
        counted_in = self._last_bar < 0 <= beat.bar
        late_for_the_last, self._join_at = self._join_at < inf, inf
        self._beat, self._last_bar = beat, beat.bar
        if beat.bar < 0:
            self._state = State.COUNT_IN if self.is_rolling else self._state
        elif beat.place == 0 or counted_in or not beat.pulse or late_for_the_last:
            if self._player_is_in or self._intro:
                self._state = State.PLAYING
            elif counted_in:
                self._state = State.DRUMS_ONLY
        if self.is_rolling and not keys_are_down:
            self._rest_beats += 1 if beat.pulse else _SILENT_STEP_BEATS

    def join(self) -> Beat:
        """Come in on the downbeat that has just gone by, which is returned as a beat of the tune."""
        assert self._beat
        self._state, self._join_at = State.PLAYING, inf
        self._beat = replace(self._beat, bar=max(self._beat.bar, 0))
        return self._beat

    def pause(self) -> None:
        self._beat, self._join_at = None, inf

    # How a tune ends.

    def end_if_rested(self, beat: Beat) -> bool:
        """Begin an ending on this beat, if the player has been silent for long enough and it is the place for one."""
        rested = 0 < self._end_after_bars * beat.meter.beats < self._rest_beats
        if rested and not self._ending and (beat.place == 0 or not beat.pulse):
            self._ending = _Ending.AFTER_A_REST
            return True
        return False

    def end_with_player(self) -> bool:
        """Unless the band is not playing, is ending already, or has been told to vamp on."""
        if self._ending or not (self.band_is_in and self._end_after_bars):
            return False
        self._ending = _Ending.WITH_THE_PLAYER
        return True

    def resume_if_called_off(self) -> bool:
        called_off = self._ending is _Ending.CALLED_OFF
        if called_off:
            self._ending = None
        return called_off

    def excuse_rest(self) -> None:
        """The band's own intro is no rest."""
        self._rest_beats = 0

    def reset(self) -> None:
        """The tune is over. A stop still holds."""
        self._state = State.STOPPED if self._state is State.STOPPED else State.WAITING
        self._player_is_in = self._intro = False
        self._ending, self._rest_beats = None, 0
        self.pause()
