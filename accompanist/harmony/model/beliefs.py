"""The network's belief, and beside it the one that the melody alone would give.

The recurrent model hears only the melody, so its evidence is measured against the second. Until the hands, a chart, a
key or a style have said something, the two are one array.
"""

from collections.abc import Callable
from typing import NamedTuple

from accompanist.harmony.model.chord_model import ChordModel
from accompanist.harmony.model.evidence import ChordPosterior, Evidence, together
from accompanist.harmony.model.filter import Filter, scaled
from accompanist.network.graph import Floats


class Beliefs(NamedTuple):
    whole: Floats
    from_melody: Floats

    def map(self, step: Callable[[Floats], Floats]) -> "Beliefs":
        whole = step(self.whole)
        return Beliefs(whole, whole if self.from_melody is self.whole else step(self.from_melody))

    def told(self, network: Filter, evidence: Evidence) -> "Beliefs":
        """By something other than the melody."""
        return Beliefs(network.weighed(self.whole, evidence), self.from_melody) if evidence else self

    def posterior(
        self, model: ChordModel, recurrent: Floats | None, others: Floats | None, melody: Floats
    ) -> tuple[ChordPosterior, Floats | None]:
        """Given the recurrent model's probabilities of the chords, and their likelihood from all else.

        Also returns the likelihood of those two together.
        """
        network = model.filter
        joint, likelihood = network.chords_by_idiom(self.whole), others
        if recurrent is not None:
            tables = joint.sum(axis=0) if self.from_melody is self.whole else network.chords(self.from_melody)
            likelihood = together(model.chord_evidence(recurrent, tables), others)
        joint = scaled(together(joint, likelihood))
        idioms = dict(zip(network.idiom_names, joint.sum(axis=1).tolist(), strict=True))
        return ChordPosterior(joint.sum(axis=0), melody, idioms), likelihood
