"""The key and the coming chords, in the terms that the band and the screen use."""

import numpy as np

from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY, chord_number
from accompanist.music.chords import Chord, Quality, tonic_chord
from accompanist.music.keys import Key, Mode
from accompanist.network.graph import Floats

_SHOWN = 3
_SIGNATURE_FADE = 0.85
_MODE_FADE = 0.98
_FAMILIES = np.unique(SAME_FAMILY, axis=0)
# A signature's music is minor when its vi, and the dominant of that, outweigh its I and the dominant of that.
_MINOR_SIGNS = np.array(
    [
        sum(
            weight * SAME_FAMILY[chord_number(Chord((tonic + step) % 12, quality))]
            for step, quality, weight in (
                (9, Quality.MINOR, 1.0),
                (4, Quality.MAJOR, 0.5),
                (0, Quality.MAJOR, -1.0),
                (7, Quality.MAJOR, -0.1),
            )
        )
        for tonic in range(12)
    ]
)


class KeyEstimator:
    """Names the key steadily enough to show: the network's own belief flickers at every borrowed chord."""

    def __init__(self, given: Key | None) -> None:
        self.key = given or Key(0)
        self._signatures: Floats = np.zeros(12)
        self._chords: Floats = np.zeros(len(CHORDS))
        if given:
            self._signatures[given.major_tonic] = 4
            self._chords[chord_number(tonic_chord(given))] = 12

    def update(self, signatures: Floats, chords: Floats) -> None:
        self._signatures = self._signatures * _SIGNATURE_FADE + signatures
        self._chords = self._chords * _MODE_FADE + chords
        tonic = int(self._signatures.argmax())
        staying = 1.5 if self.key.minor else -1.5
        minor = bool(_MINOR_SIGNS[tonic] @ self._chords + staying > 0)
        self.key = Key((tonic + 9 * minor) % 12, Mode.plain(minor))


def likeliest(chords: Floats) -> tuple[tuple[Chord, float], ...]:
    """The best few roots and thirds, each with its whole probability and in its likeliest colour."""
    chances = _FAMILIES @ chords
    best = chances.argsort(kind="stable")[: -_SHOWN - 1 : -1]
    colours = (_FAMILIES[best] * chords).argmax(axis=1).tolist()
    return tuple((CHORDS[c], chance) for c, chance in zip(colours, chances[best].tolist(), strict=True) if chance > 0)
