"""The ways in which a player keeps time, as linear models of when the next note comes.

The state is a note's true time in seconds, the period's long-run level, and a passing swell about that level. The
swell, and the error in the level, are shares of the period. The covariance is kept as the six cells of its upper
triangle, followed by a 1.
"""

from bisect import bisect
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from accompanist.network.graph import Floats, Ints
from accompanist.timing.follow.states import SLOTS


class Regime(NamedTuple):
    """Its noises are standard deviations. Those that add up are over one second."""

    jitter: float
    """Of a note about its true time."""
    sway: float
    """Of the phase."""
    drift: float
    """Of the level."""
    swell: float
    settling: float
    """The share of a swell that dies away in a second."""
    stretch: float = 0.0
    """The share by which a note is held too long."""


STRICT, STEADY, UNEVEN, FREE, LINGERING, PAUSE, LOST = range(7)
WAYS = 4
"""So many of the regimes last. The others are for one note, after which the player keeps time as before."""
_REGIMES = {
    STRICT: Regime(0.014, 0.002, 0.0007, 0.0001, 0.5),
    STEADY: Regime(0.021, 0.005, 0.003, 0.014, 0.04),
    UNEVEN: Regime(0.032, 0.006, 0.003, 0.014, 0.04),
    FREE: Regime(0.014, 0.025, 0.008, 0.09, 0.6),
    LINGERING: Regime(0.014, 0.13, 0.008, 0.09, 0.6, 0.2),
    PAUSE: Regime(0.025, 3.0, 0.003, 0.02, 0.1),
    LOST: Regime(0.025, 3.0, 0.003, 0.04, 0.1),
}
"""The last two keep the tempo but forget the phase: the note is then on a beat, or wherever the beat network has it."""
SWITCHES = np.array([
    [1, 0.004, 0.0003, 0.004, 0, 0.3, 0.001],
    [0.002, 1, 0.002, 0.004, 0, 0.3, 0.001],
    [0.0003, 0.004, 1, 0.004, 0, 2, 0.001],
    [0.0005, 0.002, 0.002, 0.6, 0.8, 0.5, 0.15],
])  # fmt: skip
"""[way, regime of the next note]. The last two are factors on what the beat network believes."""

KEEPING_TIME = np.array([0.13, 0.69, 0.12, 0.06])
ANY_PLAYER = np.array([0.08, 0.38, 0.08, 0.46])
"""Odds on the ways at the outset. The second are for a player who has given the tempo, and starts at once."""
_FIRST_SPREADS = np.array([[0.035, 0.0], [0.035, 0.01], [0.04, 0.01], [0.15, 0.1]])
"""[way]: the deviations of the level and the swell from a tempo that is given or found."""
_FIRST_SECONDS = 0.02
_SHORTEST, _LONGEST = 0.05, 4.0

_ROWS, _COLUMNS = np.triu_indices(3)
_SPANS = np.geomspace(0.03, 300, 160)
_BETWEEN_SPANS = np.sqrt(_SPANS[1:] * _SPANS[:-1]).tolist()
_LONGEST_STRETCHED_SECONDS = 0.8


class Tables(NamedTuple):
    """What each regime does over each span of time."""

    covariances: Floats
    """[span, cell before, regime and then cell]: carries the covariance forward."""
    reach: Floats
    """[span, regime]: the share of a swell that is left, on average over the span."""
    kept: Floats
    """[span, regime]: the share that is left at its end."""
    stretch: Floats
    """[span, regime]: in seconds."""
    jitter: Floats
    """[regime]: a variance."""


@dataclass(slots=True)
class Pulse:
    """A state to forecast from, for a player who has these odds on each way of keeping time."""

    slot: int
    """Where in its count the note fell."""
    time: float
    level: float
    swell: float
    covariance: Floats
    ways: Floats

    @property
    def period(self) -> float:
        return self.level * (1 + self.swell)

    @property
    def steadiness(self) -> float:
        """The belief that the player keeps time, as against playing freely."""
        return 1 - self.ways.item(FREE)

    def time_of(self, counts: int) -> float:
        """Of the count that is so many after the note's own."""
        seconds = (counts - self.slot / SLOTS) * self.level
        return self.time + seconds * (1 + self.swell * float(self.ways.dot(tables().reach[span_of(seconds), :WAYS])))

    def spread_at(self, time: float) -> float:
        """The deviation of a forecast for then. A note's own jitter is not in it."""
        carrying = tables().covariances[span_of(time - self.time)]
        return float(max(self.covariance.dot(carrying)[: 7 * WAYS : 7].dot(self.ways), 0) ** 0.5)


def span_of(seconds: float) -> int:
    return bisect(_BETWEEN_SPANS, seconds)


def first_states(time: float, period: float, ways: Ints) -> Floats:
    states = np.tile([time, period, 0, _FIRST_SECONDS**2, 0, 0, 0, 0, 0, 1], (len(ways), 1))
    states[:, 6:9:2] = _FIRST_SPREADS[ways] ** 2
    return states


def corrected(
    states: Floats, covariances: Floats, kept: Floats, time: float, errors: Floats, variances: Floats
) -> Floats:
    """The Kalman update for a note that came at `time`, so long after each state expected it.

    The covariances have been carried forward to it, and `kept` is the share of each swell that is left.
    """
    gains = covariances[:, :3] / variances[:, None]
    after = np.concatenate([gains * errors[:, None], covariances], axis=1)
    after[:, 0] += time - errors
    after[:, 1] = np.minimum(np.maximum(states[:, 1] * (1 + after[:, 1]), _SHORTEST), _LONGEST)
    after[:, 2] = np.minimum(np.maximum(after[:, 2] + states[:, 2] * kept, -0.5), 1)
    after[:, 3:9] -= gains.take(_ROWS, axis=1) * covariances.take(_COLUMNS, axis=1)
    return after


@cache
def tables() -> Tables:
    jitter, sway, drift, swell, settling, stretch = np.array(list(_REGIMES.values())).T
    span = _SPANS[:, None]
    kept = np.exp(-settling * span)
    reach = (1 - kept) / settling
    move = np.zeros((*kept.shape, 3, 3))
    move[..., 0, 0] = move[..., 1, 1] = 1
    move[..., 0, 1], move[..., 0, 2], move[..., 2, 2] = span, reach, kept

    covariances = np.zeros((*kept.shape, 7, 7))
    covariances[..., 6, 6] = 1
    for cell, (row, column) in enumerate(zip(_ROWS, _COLUMNS, strict=True)):
        unit = np.zeros((3, 3))
        unit[row, column] = unit[column, row] = 1
        covariances[..., :6, cell] = (move @ unit @ move.swapaxes(-1, -2))[..., _ROWS, _COLUMNS]
    # The noise that a random walk and an Ornstein-Uhlenbeck process gather, and their integrals.
    gathered = (1 - kept**2) / (2 * settling)
    noise = covariances[..., 6]
    noise[..., 0] = sway**2 * span + drift**2 * span**3 / 3 + (swell / settling) ** 2 * (span - 2 * reach + gathered)
    noise[..., 1] = drift**2 * span**2 / 2
    noise[..., 2] = swell**2 * reach**2 / 2
    noise[..., 3] = drift**2 * span
    noise[..., 5] = swell**2 * gathered
    carrying = covariances.reshape(len(_SPANS), -1, 7).swapaxes(1, 2).copy()
    return Tables(carrying, reach / span, kept, stretch * np.minimum(span, _LONGEST_STRETCHED_SECONDS), jitter**2)
