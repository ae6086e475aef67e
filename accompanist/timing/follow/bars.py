"""The beat model laid out for the meter that is given, or for a choice among those that it has learned.

The model's beats are *counts*. Most are true beats. But an uneven bar such as 7/8 is counted in its eighths, so that
all its counts are equally long; and so is a slow 6/8, whose rhythms are those of 3/4 and not those of a jig.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import gcd
from typing import NamedTuple

import numpy as np

from accompanist.music.meter import Meter
from accompanist.network.store import checking, load_network
from accompanist.timing.follow.model import LEARNED_LAYOUT, Layout, Weights
from accompanist.timing.follow.network import KIND
from accompanist.timing.follow.states import BAR_BEATS, METERS, POSITIONS, SLOTS

EARLY_COUNTS = 0.3
"""A first note that is no more than this after a downbeat still begins that bar."""
_LONGEST_COMPOUND_SECONDS = 1.1
"""A compound beat that is longer than this is counted in its eighths."""


class Count(NamedTuple):
    meter: Meter
    number: int
    """From 0."""
    per_bar: int


Counts = tuple[Count, ...]
"""Every count of every meter, in the order of the positions."""


@dataclass(frozen=True)
class Bars:
    counts: Counts
    per_beat: int
    layout: Layout
    weights: Weights


def bars_for(meter: Meter | None, period: float | None = None) -> Bars:
    """`period` is of a beat, where that is given."""
    if meter and meter.compound and period and period > _LONGEST_COMPOUND_SECONDS:
        return _bars(meter, 3)
    if meter and meter.bar_quarters != meter.beats * meter.beat_quarters:
        return _bars(meter, meter.denominator // 4)
    return _bars(meter, 1)


@lru_cache(maxsize=8)
def _bars(meter: Meter | None, per_beat: int) -> Bars:
    weights = _learned()
    if meter is None:
        return Bars(tuple(Count(own, place, own.beats) for own, place in BAR_BEATS), 1, LEARNED_LAYOUT, weights)
    size = round(meter.bar_quarters / meter.beat_quarters * per_beat)
    learned = METERS[2 if meter.compound and per_beat == 1 else int(size % 3 == 0)]
    resembling = np.array([_resembling(learned, count, size) for count in range(size)], np.float32)
    like = np.kron(resembling, np.eye(SLOTS, dtype=np.float32))

    def of_outputs(array: np.ndarray) -> np.ndarray:
        leaving, arriving, rest = np.split(array, [POSITIONS, 2 * POSITIONS], axis=-1)
        return np.concatenate([leaving @ like.T, arriving @ like.T, rest], axis=-1)

    own = {name: like @ weights[name] for name in ("hesitation", "first_position", "next_position")}
    own |= {name: of_outputs(weights[name]) for name in ("output", "output_bias")}
    counts = tuple(Count(meter, count, size) for count in range(size))
    return Bars(counts, per_beat, Layout((size,)), dict(weights) | own)


@cache
def _learned() -> Weights:
    network = load_network(KIND)
    with checking(None):
        return {name: array.astype(np.float32) for name, array in network.arrays.items()}


def _resembling(model: Meter, count: int, size: int) -> list[float]:
    """A weight on each learned beat: in 2/4, beat one is like beats one and three of 4/4."""
    shared = gcd(size, model.beats)
    alike = [learned == model and place % shared == count % shared for learned, place in BAR_BEATS]
    return [is_alike / sum(alike) for is_alike in alike]
