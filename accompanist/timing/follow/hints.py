"""What the chosen style and a chord chart say about the meter and the bar line."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from accompanist.files.charts.chart import Chart
from accompanist.music.meter import Meter
from accompanist.network.graph import Floats
from accompanist.timing.follow.bars import Counts
from accompanist.timing.follow.chart_fit import OPENING_SECONDS, opening_fits
from accompanist.timing.follow.states import SLOTS

_OTHER_METERS = 0.5
"""At each onset, the odds of the meters that the style is not meant for."""


class Hints(NamedTuple):
    meter: Meter | None = None
    """That the style is meant for."""
    chart: Chart | None = None


def hinted(hints: Hints, counts: Counts, pitch: int, elapsed_seconds: float) -> Floats | None:
    """A factor on each state, for an onset so long after the first."""
    factors = _meter_fits(hints.meter, counts) if hints.meter else None
    if hints.chart and elapsed_seconds < OPENING_SECONDS:
        chosen = opening_fits(hints.chart, counts, pitch, elapsed_seconds)
        factors = chosen if factors is None else chosen * factors
    return factors


@lru_cache(maxsize=8)
def _meter_fits(wanted: Meter, counts: Counts) -> Floats:
    return np.array([1 if meter == wanted else _OTHER_METERS for meter, *_ in counts], np.float32).repeat(SLOTS)
