"""What players do to written notes, for the trainers that simulate them. Positions are in beats."""

import numpy as np

from accompanist.network.graph import Floats, Ints


def can_swing(starts: Floats) -> bool:
    """A tune in sixteenths cannot."""
    return bool(np.mean(np.abs(starts % 0.5 - 0.25) < 0.05) < 0.05)


def swing(positions: Floats, share: float) -> Floats:
    """The first half of each beat takes that share of it."""
    return np.asarray(positions // 1 + np.interp(positions % 1, [0, 0.5, 1], [0, share, 1]))


def wrong_keys(count: int, share: float, rng: np.random.Generator) -> Ints:
    """For each of so many notes, the semitones by which it is missed: one or two for that share, and otherwise 0."""
    return np.asarray((rng.random(count) < share) * rng.choice([-2, -1, 1, 2], count))
