"""The idiom of a lead sheet, labelled by its habits, so that a corpus needs no labels of its own."""

import numpy as np

from accompanist.harmony.idioms import IDIOMS
from accompanist.harmony.slices import HELD
from accompanist.harmony.vocabulary import SAME_FAMILY, TONES
from accompanist.network.graph import Floats, Ints

_HABITS = {
    "dance": (0.34, 0.76, 0.17, 0.0, 1.9, 0.0),
    "song": (0.27, 0.79, 0.03, 0.02, 1.35, 0.01),
    "hymn": (0.6, 0.96, 0.08, 0.0, 1.02, 0.0),
    "standard": (0.28, 0.75, 0.44, 0.04, 1.2, 0.01),
    "pop": (0.35, 0.76, 0.04, 0.15, 1.74, 0.14),
    "rock": (0.23, 0.68, 0.02, 0.37, 1.54, 0.22),
}
"""About the middle of a corpus of each. Blues is left out: only tunes that we write are known to have its form."""
_SPREADS = np.array([0.13, 0.08, 0.14, 0.12, 0.4, 0.07])


def nearest_idiom(codes: Ints, shares: Floats, chords: Ints) -> int:
    """`codes` and `shares` are each beat's cells and pitch classes. `chords` is negative where none is written."""
    struck, written = codes < HELD, chords[chords >= 0]
    busy = max(1, struck.any(axis=1).sum())
    habits = (
        (1 - SAME_FAMILY[written[1:], written[:-1]]).sum() / max(1, len(written)),  # Changes per beat.
        (shares * TONES[chords])[chords >= 0].sum() / max(1, shares[chords >= 0].sum()),  # Melody in its chord.
        (TONES[written].sum(axis=1) > 3).sum() / max(1, len(written)),  # Sevenths.
        (struck[:-1, 1:].any(axis=1) & ~struck[1:, 0]).sum() / busy,  # Syncopation.
        struck.sum() / busy,  # Notes per beat.
        (shares.sum(axis=1) == 0).mean(),  # Rests.
    )
    distances = {name: (((np.array(habits) - usual) / _SPREADS) ** 2).sum() for name, usual in _HABITS.items()}
    return IDIOMS.index(min(distances, key=distances.__getitem__))
