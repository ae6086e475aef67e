"""Plays the band's strokes: starts and ends each on time, and moves its notes when the chord changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from operator import attrgetter

from accompanist.band.band import Band
from accompanist.band.cue import Stroke
from accompanist.engine.mixer import Mixer
from accompanist.music.events import CLICK
from accompanist.music.meter import Beat
from accompanist.music.parts import PERCUSSIVE_PARTS
from accompanist.timing.clock import Clock

_CLICK_PITCHES = (76, 77)
_CLICK_VELOCITIES = (64, 44)
_CLICK_BEATS = 0.1
_INSTANT_BEATS = 1e-6


@dataclass(eq=False, slots=True)
class _Begun:
    stroke: Stroke
    end_beats: float
    """From the present beat."""
    pitches: tuple[int, ...] = ()


class Scheduler:
    """Strokes are kept in beats and timed only when asked, so they stretch with a clock that follows the player."""

    def __init__(self, mixer: Mixer, band: Band) -> None:
        self._mixer = mixer
        self._band = band
        self._beat: Beat | None = None
        self._clock: Clock | None = None
        self._length_beats = 1.0
        self._reached_beats = 0.0
        self._waiting: list[Stroke] = []
        self._playing: list[_Begun] = []
        self._held_back = False
        """During grace the pitched parts neither start nor end a note."""
        self._next_beats = inf
        """Where a stroke next starts or ends. It is asked for after every message, so each change works it out."""

    def begin(self, beat: Beat, clock: Clock) -> None:
        """A new beat. What the last one had still to play is dropped, since the player has moved on."""
        for playing in self._playing:
            playing.end_beats -= self._length_beats
        self._beat, self._clock, self._length_beats = beat, clock, beat.length_beats
        self._reached_beats = 0.0
        self._waiting.clear()
        self._find_next()

    def add(self, strokes: Iterable[Stroke], *, hold_back: bool = False) -> None:
        """With `hold_back`, the pitched parts wait for `revoice`."""
        self._held_back |= hold_back
        self._waiting += strokes
        self._waiting.sort(key=attrgetter("offset_beats"))
        self._find_next()

    def click(self, beat: Beat) -> None:
        self.add([Stroke(CLICK, 0, _CLICK_BEATS, _CLICK_VELOCITIES[beat.place > 0], _CLICK_PITCHES[beat.place > 0])])

    def is_within_beat(self, time: float) -> bool:
        """There is a next beat, and it is not yet due."""
        upcoming = self._clock.upcoming() if self._clock else None
        return upcoming is not None and time < upcoming.time

    def offset_beats(self, time: float) -> float:
        """How far into the beat the band is. A clock that follows may step back, but what is played is played."""
        if self._beat is None or self._clock is None or time <= self._beat.time:
            return self._reached_beats
        return max(self._reached_beats, min(self._clock.position(time) - self._beat.index, 0.999) * self._length_beats)

    @property
    def due(self) -> float:
        """When there is next something to do within this beat."""
        offset = self._next_beats
        if self._beat is None or self._clock is None or offset >= self._length_beats - _INSTANT_BEATS:
            return inf
        return self._clock.time_at(self._beat.index + offset / self._length_beats) if offset > 0 else self._beat.time

    def step(self, time: float) -> None:
        """Do the next thing, with all else at the same place in the beat."""
        offset = max(self._next_beats, 0.0)
        self._reached_beats, limit = max(self._reached_beats, offset), offset + _INSTANT_BEATS
        for playing in tuple(self._playing):
            if playing.end_beats <= limit and self._free(playing.stroke):
                self._move(time, playing, ())
                self._playing.remove(playing)
        for stroke in tuple(self._waiting):
            if stroke.offset_beats <= limit and self._free(stroke):
                self._waiting.remove(stroke)
                self._start(time, stroke, stroke.offset_beats)
        self._find_next()

    def revoice(self, time: float, offset_beats: float, extra: Iterable[Stroke]) -> None:
        """Move the sounding notes that are not in the new chord, and start `extra` strokes from this point."""
        self._reached_beats, self._held_back = max(self._reached_beats, offset_beats), False
        for playing in self._playing:
            if playing.end_beats > offset_beats + _INSTANT_BEATS and playing.stroke.part not in PERCUSSIVE_PARTS:
                self._move(time, playing, self._band.pitches(playing.stroke))
        for stroke in extra:
            self._start(time, stroke, max(offset_beats, stroke.offset_beats))
        self._find_next()

    def strike_again(self, time: float) -> None:
        """After a transposition."""
        for playing in [playing for playing in self._playing if playing.stroke.part not in PERCUSSIVE_PARTS]:
            pitches = playing.pitches
            self._move(time, playing, ())
            self._move(time, playing, pitches)

    def silence(self, time: float) -> None:
        for playing in self._playing:
            self._move(time, playing, ())
        self._playing.clear()
        self._waiting.clear()
        self._held_back, self._next_beats = False, inf

    def _free(self, stroke: Stroke) -> bool:
        return not self._held_back or stroke.part in PERCUSSIVE_PARTS

    def _find_next(self) -> None:
        waiting, begun = self._waiting, self._playing
        if self._held_back:
            waiting = [stroke for stroke in waiting if self._free(stroke)]
            begun = [playing for playing in begun if self._free(playing.stroke)]
        offset = waiting[0].offset_beats if waiting else inf
        for playing in begun:
            if playing.end_beats < offset:
                offset = playing.end_beats
        self._next_beats = offset

    def _start(self, time: float, stroke: Stroke, offset_beats: float) -> None:
        playing = _Begun(stroke, offset_beats + stroke.length_beats)
        self._playing.append(playing)
        if stroke.part == CLICK:
            self._move(time, playing, (stroke.number,))
        else:
            self._band.start(stroke)
            self._move(time, playing, self._band.pitches(stroke))

    def _move(self, time: float, playing: _Begun, pitches: tuple[int, ...]) -> None:
        for pitch in playing.pitches:
            if pitch not in pitches:
                self._mixer.stop(time, (playing, pitch))
        for pitch in pitches:
            if pitch not in playing.pitches:
                self._mixer.start(time, (playing, pitch), playing.stroke.part, pitch, playing.stroke.velocity)
        playing.pitches = pitches
