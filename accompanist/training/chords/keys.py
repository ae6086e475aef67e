"""The tonic and mode of each beat of a lead sheet, labelled from its melody and chords."""

from collections.abc import Iterable, Sequence

import numpy as np

from accompanist.harmony.model.structure import MODES
from accompanist.harmony.vocabulary import CHORDS, PITCHES_DOWN, TONES
from accompanist.music.keys import Key, Mode
from accompanist.network.graph import Floats, Ints
from accompanist.network.viterbi import viterbi

_RARITY = dict(zip(MODES, (0, 0.005, 0.03, 0.035, 0.06, 0.12, 0.09), strict=True))
"""What each beat in that mode costs. A beat that is all outside the scale costs 1."""
_MELODY_SCALES = {Mode.MINOR: (*Mode.MINOR.steps, 11), Mode.BLUES: (*Mode.BLUES.steps, 2, 4, 9)}
_CHORD_SCALES = {Mode.BLUES: Mode.MIXOLYDIAN.steps}


def _outside(scales: Iterable[Sequence[int]]) -> Floats:
    """[mode and tonic, pitch class]"""
    return np.concatenate([np.isin(PITCHES_DOWN, scale, invert=True) for scale in scales]).astype(float)


_MELODY_MISFITS = _outside(_MELODY_SCALES.get(mode, mode.steps) for mode in MODES)
_CHORD_MISFITS = _outside((*_CHORD_SCALES.get(mode, mode.steps), 11) for mode in MODES)
"""A dominant chord is at home in any mode."""
_TONIC_CHORDS = np.array(
    [[chord.family == (tonic, mode.minor_third) for mode in MODES for tonic in range(12)] for chord in CHORDS]
)
_ON_THE_TONIC, _AT_HOME = 0.15, 0.08
_CHANGE_COST = 8.0


def local_keys(melody: Floats, chords: Ints, home: Key) -> tuple[Ints, Ints]:
    """`melody` has each beat's shares of the pitch classes, and `chords` is negative where none is written.

    Returns the tonics, and the numbers of the modes. A piece that states a mode other than major or minor keeps it.
    """
    if home.mode not in (Mode.MAJOR, Mode.MINOR):
        return np.full(len(chords), home.tonic), np.full(len(chords), MODES.index(home.mode))
    written = (chords >= 0)[:, None]
    fits = (_ON_THE_TONIC * _TONIC_CHORDS[chords] - TONES[chords] @ _CHORD_MISFITS.T / 2) * written
    fits += np.add.outer([-cost for cost in _RARITY.values()], _AT_HOME * (np.arange(12) == home.tonic)).ravel()
    fits -= melody @ _MELODY_MISFITS.T

    def advance(totals: Floats, fit: Floats) -> tuple[Floats, Ints]:
        changed = totals.max() - _CHANGE_COST
        return np.maximum(totals, changed) + fit, np.where(totals >= changed, np.arange(len(fit)), totals.argmax())

    modes, tonics = np.divmod(viterbi(np.zeros(fits.shape[1]), fits, advance)[1:], 12)
    return tonics, modes
