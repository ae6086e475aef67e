"""A chord model file, unpacked for playing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from accompanist.harmony.model.filter import Filter
from accompanist.harmony.model.next_note import NoteTables
from accompanist.harmony.model.recurrent import HiddenState, RecurrentModel, Weights
from accompanist.harmony.model.structure import BASELINE_ARRAYS
from accompanist.network.graph import Floats, Network

# These were chosen on a held-out slice of the training pieces; fitted ones trust the recurrent model too much.
_KEY_TRUST = 0.5
_CHORD_TRUST, _BLUES_CHORD_TRUST = 0.85, 0.25
"""The network's states count the bars of a form better than a recurrent layer does."""
_BLUES_ODDS = 4.0
"""People try a blues more often than training shows one."""
_FLOOR = 1e-4


@dataclass(frozen=True)
class ChordModel:
    network: Network
    weights: Weights
    filter: Filter
    recurrent: RecurrentModel
    notes: NoteTables
    is_blues: NDArray[np.bool_]
    """[idiom, 1]"""

    @classmethod
    def of(cls, network: Network) -> "ChordModel":
        weights = {n: array.astype(np.float32) for n, array in network.arrays.items() if n not in BASELINE_ARRAYS}
        is_blues = np.array([[idiom == "blues"] for idiom in network["idiom"].states])
        return cls(network, weights, Filter(network), RecurrentModel(weights), NoteTables(network, weights), is_blues)

    @cached_property
    def usual_idioms(self) -> Floats:
        return np.where(self.is_blues[:, 0], _BLUES_ODDS, 1.0)

    @cached_property
    def _chord_trust(self) -> Floats:
        return np.where(self.is_blues, _BLUES_CHORD_TRUST, _CHORD_TRUST)

    def outside_the_blues(self, likelihood: Floats | None, chords: Floats) -> Floats | None:
        """A likelihood from the chords that came before, as [idiom, chord]. A blues riff comes back over other chords.

        So there it is made flat, at its mean under the probabilities `chords`, which says nothing about the idiom.
        """
        return None if likelihood is None else np.where(self.is_blues, likelihood @ chords, likelihood)

    def key_evidence(self, hidden: HiddenState) -> Floats:
        """The recurrent model's, as a likelihood [key, mode]."""
        result: Floats = (hidden.keys + _FLOOR) ** _KEY_TRUST
        return result

    def chord_evidence(self, recurrent: Floats, tables: Floats) -> Floats:
        """The recurrent model's, as a likelihood [idiom, chord].

        Both arguments are probabilities of the chords from the melody alone. The network has observed that melody too,
        so only the way in which the recurrent model departs from its tables is news. What the hands, a chart, a key or
        a style have told the network is in neither, and so keeps its whole weight.
        """
        result: Floats = np.exp(self._chord_trust * np.log((recurrent + _FLOOR) / (tables + _FLOOR)))
        return result
