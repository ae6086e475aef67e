"""Soft evidence about a slice of the chord network: likelihoods, of any scale, of its key, its idiom and its chord."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from accompanist.harmony.vocabulary import SAME_FAMILY
from accompanist.network.graph import Floats

_RECALL_POWER = 0.5
_RECALL_FLOOR = 0.1


@dataclass(frozen=True, slots=True)
class Evidence:
    """None says nothing."""

    keys: Floats | None = None
    """[key, mode]"""
    idioms: Floats | None = None
    chords: Floats | None = None
    """[chord] or [idiom, chord]"""

    def __bool__(self) -> bool:
        return not (self.keys is None and self.idioms is None and self.chords is None)


@dataclass(frozen=True, slots=True)
class ChordPosterior:
    """About one beat, given all the evidence."""

    chords: Floats
    """The probability of each chord."""
    melody: Floats
    """Each pitch class's expected share of the beat."""
    idioms: Mapping[str, float] = field(default_factory=dict)


def together(*likelihoods: Floats | None) -> Any:
    """The product of those that there are, or None."""
    product = None
    for likelihood in likelihoods:
        if likelihood is not None:
            product = likelihood if product is None else product * likelihood
    return product


def remembered(chords: Floats, power: float = _RECALL_POWER) -> Floats:
    """The likelihood of chords that came with this passage before. They sum to the trust in them."""
    result: Floats = (SAME_FAMILY @ chords + _RECALL_FLOOR) ** power
    return result
