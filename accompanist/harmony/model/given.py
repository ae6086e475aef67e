"""The key and the style that the player has set, as evidence. The playing can outweigh either."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accompanist.harmony.model.evidence import Evidence, remembered
from accompanist.harmony.model.hands import named_chord
from accompanist.harmony.model.structure import MODES, key_states
from accompanist.harmony.slices import MetricPosition
from accompanist.music.chords import tonic_chord
from accompanist.music.keys import Key, Mode
from accompanist.network.graph import Floats

# Log-odds, on the first beat and on each one after it.
_KEY = 9.0, 0.2
_IDIOM = 2.5, 0.3
_BLUES_KEY, _BLUES_IDIOM = (9.0, 0.6), (4.0, 0.25)
_SAME_TONIC_CHORD = 0.4
"""The share of a key's log-odds that goes to the other modes with its tonic chord."""
_HINT, _HINT_FADE = 6.0, 0.96
_USUAL_KEYS = np.array([[-0.2 * abs(Key(tonic).sharps - 0.5)] * len(MODES) for tonic in range(12)])
_OPENING_BEATS = 4


@dataclass(frozen=True)
class Given:
    key: Key | None
    idioms: tuple[str, ...]
    """Those that the model has."""
    idiom: str | None = None

    def at(self, closed_beats: int) -> Evidence:
        return self._evidence[closed_beats > 0]

    def usual_keys(self, closed_beats: int) -> Floats | None:
        """The first notes fit many keys. This favours those that people mostly play in."""
        left = 1 - closed_beats / _OPENING_BEATS
        return np.exp(_USUAL_KEYS * left) if left > 0 and not self.key else None

    def key_hint(self, closed_beats: int) -> Floats | None:
        """For the recurrent model's own choice of keys."""
        if self.key:
            return np.asarray(np.exp(self._keys * (1 + _HINT * _HINT_FADE**closed_beats)))
        return self.usual_keys(closed_beats)

    def opening_chord(self, place: MetricPosition) -> Floats | None:
        return remembered(named_chord(tonic_chord(self.key))) if self.key and place.bar <= 0 else None

    @cached_property
    def _keys(self) -> Floats:
        shares = np.zeros((12, len(MODES)))
        for mode in MODES:
            if self.key and mode.minor_third == self.key.minor:
                shares[key_states(Key(self.key.tonic, mode))] = 1 if mode is self.key.mode else _SAME_TONIC_CHORD
        return shares

    @cached_property
    def _evidence(self) -> list[Evidence]:
        """Whoever names a blues key means its form as well, and a blues stays in its key."""
        blues = self.key is not None and self.key.mode is Mode.BLUES
        idiom, *odds = ("blues", _BLUES_KEY, _BLUES_IDIOM) if blues else (self.idiom, _KEY, _IDIOM)
        chosen = np.array([name == idiom for name in self.idioms])
        return [
            Evidence(
                np.exp(of_key * self._keys) if self.key else None, np.exp(of_idiom * chosen) if chosen.any() else None
            )
            for of_key, of_idiom in zip(*odds, strict=True)
        ]
