"""The loop that the band is going round, as evidence for the chord that it played one loop ago.

A loop is trusted as far as the band has kept to it, and as far as its chords have held the melody since. So it is kept
through a line that fits anything, and let go at one that says otherwise.
"""

import numpy as np

from accompanist.harmony.model.evidence import remembered
from accompanist.harmony.slices import MetricPosition
from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY, TONES
from accompanist.network.graph import Floats

_BARS = (2, 4, 8)
_FIRST_TRUST = (0.0, 0.45, 0.3)
_GAIN = 0.06
_UNTRUSTED = 0.4
_MISFIT_COST = 1.0
_POWER = 0.6
_VAMP_BARS, _VAMP_POWER = 4, 1.0
_CERTAIN = np.eye(len(CHORDS))


class Loops:
    def __init__(self) -> None:
        self.chord: int | None = None
        """The number of the one that the band is playing."""
        self._played: dict[tuple[int, int], int] = {}
        """By bar of the longest loop, and beat."""
        self._trust = list(_FIRST_TRUST)

    def close(self, place: MetricPosition, shares: Floats) -> None:
        """`shares` are those of the beat's melody."""
        if self.chord is None or not place.pulse:
            return
        for index, bars in enumerate(_BARS):
            if (before := self._before(place, bars)) is not None and shares.any():
                kept = SAME_FAMILY.item(before, self.chord)
                misfit = 0 if kept else float((TONES[self.chord] - TONES[before]) @ shares)
                self._trust[index] += _GAIN * (max(kept, 0.5 - _MISFIT_COST * misfit) - self._trust[index])
        self._played[place.bar % _BARS[-1], place.beat] = self.chord

    def likelihood(self, place: MetricPosition, rest_beats: int = 0) -> Floats | None:
        """In a long rest the band vamps, on four bars unless it has a loop."""
        trust, bars = max(zip(self._trust, _BARS, strict=True))
        power = _POWER * (trust - _UNTRUSTED) / (1 - _UNTRUSTED)
        if rest_beats >= 2 * place.meter.beats:
            power, bars = _VAMP_POWER, bars if trust > 0.8 else _VAMP_BARS
        before = self._before(place, bars) if place.pulse and power > 0 else None
        return None if before is None else remembered(_CERTAIN[before], power)

    def _before(self, place: MetricPosition, bars: int) -> int | None:
        return self._played.get(((place.bar - bars) % _BARS[-1], place.beat)) if place.bar >= bars else None
