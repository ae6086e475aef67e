"""The player's place in a chart, through dropped beats, added ones and phrases that are begun again.

Places are in counts from the chart's first downbeat. There is a belief over those near the band's, and a rival for
each earlier note from which the player may have started again. The chart's chords are evidence for them all.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from accompanist.files.charts.chart import Chart
from accompanist.timing.follow.chart_fit import chord_fit

_REACH = 10
_SLIP, _SLIP_IN_A_PAUSE = 0.01, 0.15
"""The chance, at an onset, of being a count further on; and the same of being a count behind."""
_AGAIN = 0.02
"""The odds, after a pause, of starting again from a downbeat or its pickup."""
_SAME_NOTE, _SAME_BY_DESIGN, _OTHER_NOTE = 3.0, 1.1, 0.05
"""A tune may well repeat itself after an even number of bars, so only chords can tell that from a new start."""
_MOST_NOTES_AGAIN = 12
KEPT_NOTES = 48
_FORGOTTEN = 1e-4
_STAYING = 3.0


class Note(NamedTuple):
    pitch: int
    on_beat: bool
    paused: bool
    """It comes after a hesitation or a long gap."""


@dataclass(slots=True)
class _Restart:
    notes: deque[tuple[int, int]]
    """The places and pitches that are to come again."""
    odds: float
    by_design: bool


class ChartPlace:
    def __init__(self, size: int, played: Iterable[tuple[int, int]]) -> None:
        """`size` is the counts in a bar, and `played` has the places and pitches of the notes so far."""
        self.size = size
        self._belief = [0.5 ** abs(offset) + 0.03 for offset in range(-_REACH, _REACH + 1)]
        """About the band's place."""
        self._played = deque(played, KEPT_NOTES)
        self._restarts: list[_Restart] = []

    def weigh(self, chart: Chart, place: int, note: Note) -> tuple[list[float], int | None]:
        """`place` is the band's, counted on to this note.

        Returns how well the note fits at each count of the bar, and its place if the player has started again.
        """
        slip, size, belief = _SLIP_IN_A_PAUSE if note.paused else _SLIP, self.size, self._belief
        before = [
            own + slip * (left + right)
            for left, own, right in zip([0, *belief], belief, [*belief[1:], 0], strict=False)
        ]
        first = place - _REACH
        after = [odds * chord_fit(chart, at, size, *note[:2]) for at, odds in enumerate(before, first)]
        total = sum(after)
        self._belief = [odds / total + 1e-9 for odds in after]
        starts = [(count - first) % size for count in range(size)]
        fits = [(sum(after[start::size]) + 1e-12) / (sum(before[start::size]) + 1e-12) for start in starts]
        return fits, self._follow_restarts(chart, place, note, total / sum(before))

    def settle(self, place: int, count: int, pitch: int, restarted: int | None) -> int:
        """The place to play from: where the player started again, or else the likeliest that is at this count."""
        if restarted is None:
            offsets = [offset for offset in range(-_REACH, _REACH + 1) if (place + offset) % self.size == count]
            move = max(offsets, key=lambda at: self._belief[at + _REACH] * (1 if at else _STAYING), default=0)
            padded = [1e-9] * _REACH + self._belief + [1e-9] * _REACH
            self._belief, restarted = padded[_REACH + move : 3 * _REACH + move + 1], place + move
        else:
            self._belief, self._restarts = [float(offset == _REACH) + 1e-3 for offset in range(2 * _REACH + 1)], []
            self._played = deque((each for each in self._played if each[0] < restarted), KEPT_NOTES)
        self._played.append((restarted, pitch))
        return restarted

    def _follow_restarts(self, chart: Chart, place: int, note: Note, going_on: float) -> int | None:
        played = list(self._played) if note.paused else []
        for index, (at, pitch) in enumerate(played):
            begins_count = not index or played[index - 1][0] != at
            if pitch == note.pitch and begins_count and at % self.size in (0, self.size - 1) and at < place - 1:
                notes = deque(played[index : index + _MOST_NOTES_AGAIN])
                odds = _AGAIN * (1 if (at + 1) // self.size % 2 == 0 else 0.3)
                self._restarts.append(_Restart(notes, odds, (place - at + 1) % (2 * self.size) <= 2))
        best, found = 1.0, None
        for restart in self._restarts:
            at, pitch = restart.notes.popleft()
            same = _SAME_BY_DESIGN if restart.by_design else _SAME_NOTE
            restart.odds *= (same if pitch == note.pitch else _OTHER_NOTE) * chord_fit(chart, at, self.size, *note[:2])
            restart.odds /= going_on
            if restart.odds > best:
                best, found = restart.odds, at
        self._restarts = [restart for restart in self._restarts if restart.notes and restart.odds > _FORGOTTEN]
        return found
