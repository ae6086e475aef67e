"""A source of chords that is kept from hearing the note on the beat before it chooses."""

from collections.abc import Sequence

from accompanist.harmony.outlook import Outlook
from accompanist.harmony.slices import CELLS, quantise
from accompanist.harmony.source import ChordSource
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat


class BlindSource(ChordSource):
    """Each chord is chosen before any note near its beat is heard, and is not put right afterwards.

    So it never waits for a note. Nor does it name the next one, since the last may still be held back from `source`.
    """

    def __init__(self, source: ChordSource) -> None:
        self._source = source
        self._beat = -1
        self._chosen: Chord | None = None
        self._held_back: list[tuple[int, float]] = []

    @property
    def charted(self) -> bool:
        return self._source.charted

    def enter(self, beat: Beat) -> None:
        self._pass_on(beat.index)
        self._source.enter(beat)
        self._beat, self._chosen = beat.index, None

    def choose(self) -> Chord:
        if self._chosen is None:
            self._chosen = self._source.choose()
            self._pass_on(self._beat + 1)
        return self._chosen

    def plays(self, chord: Chord) -> None:
        self._source.plays(chord)

    def lean_to(self, idiom: str | None) -> None:
        self._source.lean_to(idiom)

    def outlook(self) -> Outlook:
        return self._source.outlook()

    def hear(self, pitch: int, position: float) -> None:
        if quantise(position) >= (self._beat + (self._chosen is not None)) * CELLS:
            self._held_back.append((pitch, position))
        else:
            self._source.hear(pitch, position)

    def release(self, position: float) -> None:
        self._source.release(position)

    def suggest(self, weights: Sequence[float], bass: int | None) -> None:
        self._source.suggest(weights, bass)

    def finger(self, chord: Chord | None) -> None:
        self._source.finger(chord)

    def restart(self) -> None:
        self._source.restart()

    def _pass_on(self, until_beat: int) -> None:
        while self._held_back and quantise(self._held_back[0][1]) < until_beat * CELLS:
            self._source.hear(*self._held_back.pop(0))
