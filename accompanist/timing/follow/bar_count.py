"""The bar and the count that the band is at. It counts on, and moves only where another count is clearly likelier."""

from collections import deque
from math import floor, inf
from typing import NamedTuple

from accompanist.files.charts.chart import Chart
from accompanist.timing.follow.bars import EARLY_COUNTS, Count, Counts
from accompanist.timing.follow.chart_place import KEPT_NOTES, ChartPlace, Note
from accompanist.timing.follow.states import SLOTS

_BAR_ODDS = 2.0
_SURE, _UNSURE = 0.65, 0.4
"""The belief in the bar line at which the band takes it up, and at which it lets it go."""
_OPENING_SECONDS, _COUNT_BACK_SECONDS = 12.0, 40.0
"""Bars are counted back to the first note: for so long at any move, and for so long at a new tempo or meter."""
_LONG_GAP_COUNTS = 2
_RESTARTED = 100.0


class Step(NamedTuple):
    """From one onset to the next, as the band reads it."""

    time: float
    pitch: int
    counts: int
    """How many have begun since the last onset, if the player has kept time."""
    slot: int
    period: float
    by_count: list[float]
    """The belief in each of the counts, at this tempo and slot."""
    reluctance: float
    """A factor on the odds that another count needs."""
    new_tempo: bool
    resumed: bool


class BarCount:
    def __init__(self, counts: Counts, start: tuple[int, int] | None) -> None:
        """`start` is a bar and a count that the player has given. Without one, bar 0 is the first whole bar."""
        self._counts = counts
        self._given = self.is_sure = start is not None
        self.bar, self.index = start or (0, 0)
        """The index is into `counts`."""
        self._first_at = -inf if start else inf
        self._heard: deque[tuple[float, int]] = deque(maxlen=KEPT_NOTES)
        self._chart_place: ChartPlace | None = None

    @property
    def place(self) -> Count:
        return self._counts[self.index]

    def step(self, step: Step, chart: Chart | None) -> tuple[bool, list[float] | None]:
        """Whether it has moved; and a factor on each count, from the chart."""
        (meter, before, size), by_count = self.place, step.by_count
        origin, best = self.index - before, by_count.index(max(by_count))
        counts = step.counts
        if step.resumed:
            counts = (self._counts[best].number - before - 1) % size + 1
            self._first_at += step.time - self._heard[-1][0] - counts * step.period if self._heard else 0
        self._first_at = min(self._first_at, step.time)
        counted = self.bar * size + before + counts
        self.index = origin + counted % size
        moved = by_count[best] > max(1, _BAR_ODDS * step.reluctance) * by_count[self.index]
        self.index = best if moved else self.index
        new_meter, count, new_size = self.place
        self.bar = round((counted / size) - count / new_size)

        afresh, elapsed, factors = step.new_tempo or new_meter != meter, step.time - self._first_at, None
        if elapsed < (_COUNT_BACK_SECONDS if afresh else _OPENING_SECONDS if moved or not step.reluctance else 0):
            gone = elapsed / step.period - count - step.slot / SLOTS
            self.bar, self._chart_place = floor((gone + EARLY_COUNTS) / new_size), None
        elif afresh:
            self._chart_place = None
        elif chart:
            factors = self._read_chart(chart, step, counted, origin)
        self._heard.append((step.time, step.pitch))
        support = sum(by_count)
        belief = by_count[self.index] / (support + 1e-12) * min(1.0, 1.5 * support)
        self.is_sure = self._given or belief > (_UNSURE if self.is_sure else _SURE)
        return moved, factors

    def _read_chart(self, chart: Chart, step: Step, counted: int, origin: int) -> list[float]:
        size = self.place.per_bar
        if self._chart_place is None:
            now = counted + step.slot / SLOTS + EARLY_COUNTS
            played = ((floor(now - (step.time - time) / step.period), pitch) for time, pitch in self._heard)
            self._chart_place = ChartPlace(size, played)
        note = Note(step.pitch, step.slot == 0, step.resumed or step.counts >= _LONG_GAP_COUNTS)
        fits, restarted = self._chart_place.weigh(chart, counted, note)
        self.bar, count = divmod(self._chart_place.settle(counted, self.place.number, step.pitch, restarted), size)
        if restarted is not None:
            self._first_at = -inf
            fits[count] *= _RESTARTED * max(1.0, step.by_count[self.index] / (step.by_count[origin + count] + 1e-6))
        self.index = origin + count
        return [1.0] * origin + fits + [1.0] * (len(self._counts) - origin - size)
