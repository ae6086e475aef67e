"""The loop that the band is going round, as evidence for the chord that it played one loop ago.

A loop is trusted as far as the band has kept to it, and as far as its chords have held the melody since. So it is kept
through a line that fits anything, and let go at one that says otherwise. It counts most for a player who is making
things up. In a tune that repeats itself, the song memory has better to go by.
"""

import numpy as np

from accompanist.harmony.model.evidence import remembered
from accompanist.harmony.slices import MetricPosition
from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY, TONES
from accompanist.network.graph import Floats

_BARS = (2, 4, 8)
_FIRST_TRUST = (0.0, 0.75, 0.3)
_GAIN = 0.06
_UNTRUSTED = 0.4
_MISFIT_COST = 1.0
FAMILIAR = 0.6
"""From this trust in the song memory on, a passage counts as known."""
_NOVELTY_GAIN = 0.05
_POWER = 2.0
_VAMP_BARS, _VAMP_POWER = 4, 0.5
_NEGLIGIBLE = 0.02
_CERTAIN = np.eye(len(CHORDS))


class Loops:
    def __init__(self) -> None:
        self.chord: int | None = None
        """The number of the one that the band is playing."""
        self._played: dict[tuple[int, int], int] = {}
        """By bar of the longest loop, and beat."""
        self._trust = list(_FIRST_TRUST)
        self._novelty = 0.0

    def close(self, place: MetricPosition, shares: Floats, familiarity: float) -> None:
        """`shares` are those of the beat's melody, and `familiarity` is the song memory's trust that it knows it."""
        if self.chord is None or not place.pulse:
            return
        if sounds := shares.any():
            self._novelty += _NOVELTY_GAIN * ((familiarity < FAMILIAR) - self._novelty)
        for index, bars in enumerate(_BARS):
            if (before := self._before(place.bar, place.beat, bars)) is not None and sounds:
                kept = SAME_FAMILY.item(before, self.chord)
                misfit = 0 if kept else float((TONES[self.chord] - TONES[before]) @ shares)
                self._trust[index] += _GAIN * (max(kept, 0.5 - _MISFIT_COST * misfit) - self._trust[index])
        self._played[place.bar % _BARS[-1], place.beat] = self.chord

    def likelihood(self, place: MetricPosition, rest_beats: int = 0) -> Floats | None:
        """In a long rest the band vamps, on four bars unless it has a loop."""
        trust, bars = max(zip(self._trust, _BARS, strict=True))
        power = _POWER * self._novelty**4 * (trust - _UNTRUSTED) / (1 - _UNTRUSTED)
        beat = 0  # One chord to a bar is something to lean on.
        if rest_beats >= 2 * place.meter.beats:
            power, bars, beat = _VAMP_POWER, bars if trust > 0.8 else _VAMP_BARS, place.beat
        before = self._before(place.bar, beat, bars) if place.pulse and power > _NEGLIGIBLE else None
        return None if before is None else remembered(_CERTAIN[before], power)

    def _before(self, bar: int, beat: int, bars: int) -> int | None:
        return self._played.get(((bar - bars) % _BARS[-1], beat)) if bar >= bars else None
