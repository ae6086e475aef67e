"""The melody cut into the network's slices: one a beat, of four cells.

The cells are the sixteenths of a beat; the second and third notes of a triplet fall into the second and fourth.
A note rings on for a moment after its release, so that staccato and legato playing give the same slices.
"""

from bisect import bisect_right
from dataclasses import dataclass
from math import floor, inf

from accompanist.music.meter import Beat, Meter

CELLS = 4
HELD = 12
REST = 24
"""A cell's code is the pitch class if it is struck, that plus HELD if it sounds on, or else REST."""
CODES = REST + 1
PLACES = ("no beat", "weak", "upbeat", "mid-bar", "second of two", "odd bar", "even bar", "phrase")
STRONG_PLACES = (3, 4, 5, 6, 7)

_EARLY_BEATS = 0.125
_CELL_ENDS = (0.125, 0.41, 0.59)
_RING_BEATS = 0.4


@dataclass(frozen=True, slots=True)
class MetricPosition:
    """Where a slice lies in the bar and the phrase."""

    bar: int
    """Counted from the tune's first downbeat, so a pickup is in bar -1."""
    beat: int
    meter: Meter
    pulse: bool = True

    @property
    def kind(self) -> int:
        """An index into PLACES."""
        if not self.pulse:
            return 0
        if self.beat == 0:
            return 5 if self.bar % 2 else 6 if self.bar % 4 else 7
        if self.meter.beats == 2:
            return 4
        return 3 if self.meter.weight(self.beat) else 2 if self.beat == self.meter.beats - 1 else 1

    def after(self, beats: int) -> "MetricPosition":
        bars, beat = divmod(self.beat + beats, self.meter.beats)
        return MetricPosition(self.bar + bars, beat, self.meter, self.pulse)

    @classmethod
    def of(cls, beat: Beat, first_bar: int) -> "MetricPosition":
        return cls(beat.bar - first_bar, beat.place, beat.meter, beat.pulse)


@dataclass(frozen=True, slots=True)
class MelodySlice:
    before: int
    """The code of the cell before this beat."""
    codes: tuple[int, ...]
    steps: tuple[int, ...]
    """For each cell, the semitones by which its note was reached; 0 where none is struck."""


def quantise(position: float) -> int:
    """A position in beats as a count of cells. A note that is a little early belongs to the coming beat."""
    beat = floor(position + _EARLY_BEATS)
    return beat * CELLS + bisect_right(_CELL_ENDS, position - beat)


def first_bar(place: MetricPosition, cell: int) -> int:
    """The bar that starts with the first downbeat at or after a tune's first note, which is in that cell."""
    return place.bar + (place.beat > 0 or cell % CELLS > 0) if place.pulse else 0


class Slicer:
    """Collects notes until their beat is closed."""

    def __init__(self) -> None:
        self._onsets: dict[int, int] = {}
        self._releases: dict[int, float] = {}
        self._latest = 0
        self.before = REST
        """The code of the last closed cell."""
        self._pitch: int | None = None
        self._onset = 0

    def strike(self, pitch: int, cell: int) -> None:
        """Of two notes in one cell the later counts, as the first was its grace note."""
        self._onsets[cell] = pitch
        self._releases.pop(cell, None)
        self._latest = cell

    def release(self, position: float) -> None:
        self._releases.setdefault(self._latest, position)

    def first_code(self, beat: int) -> int:
        """As it stands, if nothing more is played."""
        return self._code(beat * CELLS, self.before)

    def close(self, beat: int) -> MelodySlice:
        codes, steps = [self.before], [0] * CELLS
        for cell in range(beat * CELLS, (beat + 1) * CELLS):
            codes.append(self._code(cell, codes[-1]))
            if cell in self._onsets:
                steps[cell % CELLS] = 0 if self._pitch is None else self._onsets[cell] - self._pitch
                self._pitch, self._onset = self._onsets[cell], cell
        self.before = codes[-1]
        self._onsets = {cell: pitch for cell, pitch in self._onsets.items() if cell >= (beat + 1) * CELLS}
        self._releases = {cell: end for cell, end in self._releases.items() if cell >= self._onset}
        return MelodySlice(codes[0], tuple(codes[1:]), tuple(steps))

    def _code(self, cell: int, before: int) -> int:
        if cell in self._onsets:
            return self._onsets[cell] % 12
        ringing = before != REST and self._releases.get(self._onset, inf) + _RING_BEATS > cell / CELLS
        return HELD + before % 12 if ringing else REST
