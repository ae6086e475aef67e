"""The key and the coming chords, in the terms that the band and the screen use."""

import numpy as np

from accompanist.harmony.model.structure import MODES, key_states
from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.network.graph import Floats

_SHOWN = 3
_FAMILIES = np.unique(SAME_FAMILY, axis=0)
_KEYS = sorted((Key(tonic, mode) for tonic in range(12) for mode in MODES), key=key_states)
_LAST_NOTES = np.array(
    [[{0: 1, 4 - key.minor: 0.06, 7: 0.025}.get((tone - key.tonic) % 12, 0.01) for key in _KEYS] for tone in range(12)]
)
"""[pitch class, key]: how often a tune ends there."""
_KEY_FADE, _MODE_FADE = 0.85, 0.97
_GIVEN_BEATS = 5.0
_STAYING = 1.5
"""In beats: by how much another key, or another mode, must have been likelier."""


class KeyEstimator:
    """Names the key steadily enough to show: the network's own belief flickers at every borrowed chord."""

    def __init__(self, given: Key | None) -> None:
        self._given = given
        self._likeliest = given or Key(0)
        self._modes: Floats = np.zeros((12, len(MODES)))
        self._modes[key_states(self._likeliest)] = _GIVEN_BEATS * bool(given)
        self._keys: Floats = self._modes.sum(axis=1)
        self._staying = _STAYING * bool(given)

    @property
    def key(self) -> Key:
        return self._as_given(self._likeliest)

    def update(self, posterior: Floats) -> None:
        """`posterior` is a beat's [key, mode]."""
        self._keys = self._keys * _KEY_FADE + posterior.sum(axis=1)
        self._modes = self._modes * _MODE_FADE + posterior
        self._staying += 0.1 * (_STAYING - self._staying)
        key, mode = key_states(self._likeliest)
        if self._keys.max() > self._keys[key] + self._staying:
            key = int(self._keys.argmax())
            mode = int(self._modes[key].argmax())
        elif self._modes[key].max() > self._modes[key, mode] + self._staying:
            mode = int(self._modes[key].argmax())
        self._likeliest = _KEYS[key * len(MODES) + mode]

    def ending_on(self, pitch_class: int) -> Key:
        """The key, given also that the tune's last note is this one. That tells a mode from its relatives."""
        odds = self._modes.ravel() * _LAST_NOTES[pitch_class]
        return self._as_given(_KEYS[int(odds.argmax())]) if odds.any() else self.key

    def _as_given(self, key: Key) -> Key:
        """The player's word for the mode stands for as long as the tonic chord is the same."""
        given = self._given
        return given if given and (given.tonic, given.minor) == (key.tonic, key.minor) else key


def likeliest(chords: Floats) -> tuple[tuple[Chord, float], ...]:
    """The best few roots and thirds, each with its whole probability and in its likeliest colour."""
    chances = _FAMILIES @ chords
    best = chances.argsort(kind="stable")[: -_SHOWN - 1 : -1]
    colours = (_FAMILIES[best] * chords).argmax(axis=1).tolist()
    return tuple((CHORDS[c], chance) for c, chance in zip(colours, chances[best].tolist(), strict=True) if chance > 0)
