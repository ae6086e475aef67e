"""Predict, then confirm: within one beat, when the band is told its chord.

The drums start on time. The pitched parts may wait a moment for the player, and what the player does later in the beat
may still change their chord.
"""

from collections.abc import Callable
from math import inf

from accompanist.band.band import Band
from accompanist.band.cue import Cue, Stroke
from accompanist.engine.chord_choice import ChordChoice
from accompanist.engine.input.player import Player
from accompanist.engine.marks import ChordMark, GraceMark, Mark
from accompanist.engine.mixer import Mixer
from accompanist.engine.scheduler import Scheduler
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.music.meter import Beat
from accompanist.music.parts import PERCUSSIVE_PARTS
from accompanist.music.simultaneity import LEFT_HAND_SECONDS

_LATE_NOTE_BEATS = 0.125
_LAST_CORRECTION_BEATS = 0.65


class ChordChanges:
    def __init__(
        self,
        grace_seconds: float,
        player: Player,
        choice: ChordChoice,
        band: Band,
        scheduler: Scheduler,
        mixer: Mixer,
        mark: Callable[[Mark], None],
    ) -> None:
        self._grace_seconds = grace_seconds
        self._player = player
        self._choice = choice
        self._band = band
        self._scheduler = scheduler
        self._mixer = mixer
        self._mark = mark
        self._silent = True
        self._cue: Cue | None = None
        self._decide_at = self._correct_at = self._review_at = inf

    @property
    def sounding(self) -> Chord | None:
        """Before any transposition."""
        return None if self._silent else self._band.chord

    @property
    def due(self) -> float:
        return min(self._decide_at, self._correct_at, self._review_at)

    def step(self, time: float) -> None:
        if self._decide_at <= time:
            self.end_grace(time)
        elif self._correct_at <= time:
            self._correct_at = inf
            self._reconsider(time, _LATE_NOTE_BEATS)
        else:
            self._review_at = inf
            if self._choice.weigh_left_hand(time):
                self._reconsider(time, _LAST_CORRECTION_BEATS)

    def play(self, time: float, beat: Beat, given_key: Key | None, *, drums_only: bool) -> None:
        choice, sounding = self._choice, self.sounding
        self._player.advance(time)
        key = given_key or (self._cue.outlook if self._cue and sounding else choice.outlook()).key
        self._band.enter(beat, key)
        choice.script(self._band.scripted_chord)
        if drums_only:
            strokes = self._plan(time, self._new_cue(time, beat, Chord(key.tonic)))
            self._scheduler.add(stroke for stroke in strokes if stroke.part in PERCUSSIVE_PARTS)
        elif sounding and self._grace_seconds and choice.wait(time):
            self._scheduler.add(self._plan(time, self._new_cue(time, beat, sounding)), hold_back=True)
            self._decide_at = time + min(self._grace_seconds, beat.period / 4)
        else:
            cue = self._new_cue(time, beat, choice.choose(time))
            self._scheduler.add(self._plan(time, cue))
            self._confirm(time, cue)

    def decide(self, time: float) -> None:
        """Choose the chord of a beat that has been planned without one."""
        assert self._cue
        self._confirm(time, self._new_cue(time, self._cue.beat, self._choice.choose(time)))

    def end_grace(self, time: float) -> None:
        if self._cue and self._decide_at < inf:
            self._decide_at = inf
            self._mark(GraceMark(self._cue.beat.time, time - self._cue.beat.time))
            self.decide(time)

    def melody_note(self, time: float, two_handed: bool) -> None:
        """In a single line it ends any grace. Just after the chord was chosen, it may still put that right."""
        if self._decide_at == inf and self._grace_seconds:
            self._correct_at = time
        elif self._decide_at < inf and not two_handed:
            self._decide_at = time

    def left_hand_note(self, time: float) -> None:
        """Once the rest of its chord has had time to come, it may change the band's."""
        self._review_at = min(self._review_at, time + LEFT_HAND_SECONDS)

    def fingered(self, time: float, chord: Chord) -> None:
        if self._decide_at < inf:
            self.end_grace(time)
        elif self._cue and self.sounding not in (None, chord) and self._scheduler.is_within_beat(time):
            # The answer must be instant, so the source of chords is not asked until the next beat.
            cue = self._cue
            self._confirm(time, Cue(cue.beat, chord, cue.outlook, cue.playing, self._scheduler.offset_beats(time)))

    def transposed(self, time: float) -> None:
        self._scheduler.strike_again(time)
        self._mark_chord(time)

    def silence(self, time: float) -> None:
        """Release the band's notes. It plays on from the next beat, if there is one."""
        self._scheduler.silence(time)
        self._decide_at = self._correct_at = self._review_at = inf
        if not self._silent:
            self._mark(ChordMark(time, None))
        self._silent = True

    def _plan(self, time: float, cue: Cue) -> list[Stroke]:
        strokes = self._band.plan(cue)
        self._mixer.set_programs(time, self._band.programs)
        return strokes

    def _reconsider(self, time: float, until_beats: float) -> None:
        """Put a wrong chord right between beats. A change of colour can wait for the next beat."""
        scheduler, sounding = self._scheduler, self.sounding
        decided = self._decide_at == inf and scheduler.is_within_beat(time)
        if self._cue and sounding and decided and self._choice.is_open and scheduler.offset_beats(time) < until_beats:
            chord = self._choice.choose(time)
            if chord.family != sounding.family:
                self._confirm(time, self._new_cue(time, self._cue.beat, chord))

    def _confirm(self, time: float, cue: Cue) -> None:
        before, self._silent = self.sounding, False
        self._scheduler.revoice(time, cue.offset_beats, self._band.voice(cue))
        if cue.chord != before:
            self._mark_chord(time)

    def _mark_chord(self, time: float) -> None:
        if (chord := self.sounding) and self._cue:
            key = self._cue.outlook.key
            if shift := self._mixer.transposition:
                chord, key = chord.transposed(shift), key.transposed(shift)
            self._mark(ChordMark(time, chord, key))

    def _new_cue(self, time: float, beat: Beat, chord: Chord) -> Cue:
        playing, offset = self._player.playing(time, beat), self._scheduler.offset_beats(time)
        self._cue = Cue(beat, chord, self._choice.outlook(), playing, offset)
        return self._cue
