"""The hidden state of the beat network at a note: a tempo, a meter, and the note's position in the bar.

Tempos lie a twelfth of an octave apart, so that half, double and three to two are whole steps. A position is a twelfth
of a beat, which takes in sixteenths and triplets. A belief is an array [tempo, position], and its positions run through
the bars of all the meters in turn.
"""

from math import log2
from typing import TypeVar

import numpy as np

from accompanist.music.meter import Meter
from accompanist.network.graph import Ints

Slots = TypeVar("Slots", int, Ints)

TEMPOS_PER_OCTAVE = 12
PERIODS = (0.3 * 2 ** (np.arange(30) / TEMPOS_PER_OCTAVE)).astype(np.float32)
"""Seconds per beat, from 200 beats a minute down to 37."""
SLOTS = 12
"""Positions in a beat."""
METERS = (Meter(4, 4), Meter(3, 4), Meter(6, 8))
"""Those that are learned, and among which the clock chooses when it is told none."""
BAR_BEATS = tuple((meter, place) for meter in METERS for place in range(meter.beats))
POSITIONS = len(BAR_BEATS) * SLOTS


def tempo_step(period: float) -> float:
    """Where that period lies among `PERIODS`."""
    return TEMPOS_PER_OCTAVE * log2(period / PERIODS.item(0))


def slots_apart(slot: Slots, other: Slots) -> Slots:
    """How far the first lies after the other, by the shorter way round the beat."""
    apart: Slots = (slot - other + SLOTS // 2) % SLOTS - SLOTS // 2
    return apart
