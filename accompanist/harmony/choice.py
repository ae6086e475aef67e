"""The choice of chord, as a decision with costs.

The gain is the chance of having the root and third that a musician would write. Against it stand melody notes outside
the chord, and above all a semitone from one of its tones; a change, the more so on a weak beat; a chord that lasts for
only one beat; and needless colour. Changes cost more as the tempo rises.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from accompanist.harmony.model.evidence import ChordPosterior
from accompanist.harmony.slices import PLACES
from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY, TONES
from accompanist.network.graph import Floats, Ints
from accompanist.network.viterbi import best_arrivals, viterbi

_CONSONANCE = 0.2
_CLASH = 0.05
_EXACT_TYPE = 0.3
_SEVENTH_COST = 0.02
_STANDARD_SEVENTH = 0.2
"""What a seventh gains in a standard."""
_CHANGE_COSTS = np.array([0.13, 0.16, 0.13, 0.07, 0.07, 0.0, 0.0, 0.0])
"""By place."""
_RECOLOUR_COST = 0.06
_BRIEF_COST = 0.4
_BRIEF_BY_IDIOM = {"hymn": -0.7, "dance": -0.7, "standard": -0.2, "song": 1.0, "pop": -0.08, "rock": -0.05}
"""Added to that. A hymn or a dance tune is expected to have chords of one beat."""
_SECOND_OF_TWO, _HALF_BAR_COST = PLACES.index("second of two"), 0.5
"""In a bar of two beats, only a dance tune often has a chord to each."""
_NEXT_BEAT_SHARE = 0.6
"""How much the next beat counts beside this one, since its chord is only a forecast."""
_USUAL_BEAT_SECONDS, _LEAST_HASTE, _MOST_HASTE = 0.5, 0.4, 1.6

_SEMITONE_ABOVE = np.roll(TONES, 1, axis=1) * (1 - TONES)
_OTHER_CHORD = 1 - np.eye(len(CHORDS))
_OTHER_COLOUR = SAME_FAMILY * _OTHER_CHORD
_SEVENTHS = TONES.sum(axis=1) - 3
_PLAIN = np.array([chord.quality.symbol in ("", "m", "dim") for chord in CHORDS])


class Held(NamedTuple):
    """The chord that the band had on the beat before."""

    chord: int
    is_new: bool = False
    """It began on that beat."""
    beat_seconds: float = _USUAL_BEAT_SECONDS

    @property
    def haste(self) -> float:
        """A factor on the costs of leaving it. A chord on each beat is natural in a ballad, and fidgety in a polka."""
        return min(max(_USUAL_BEAT_SECONDS / self.beat_seconds, _LEAST_HASTE), _MOST_HASTE)


class Chooser:
    def __init__(self, changes: float = 0.5, colour: float = 0.5) -> None:
        """Both settings run from 0 to 1."""
        reluctance = 1 - 2 * changes
        self._change_costs = (_CHANGE_COSTS * (1 + reluctance) + 0.3 * max(reluctance, 0) ** 2).tolist()
        self._brevity_scale = 1 + reluctance
        self._gains = SAME_FAMILY + _EXACT_TYPE * np.eye(len(CHORDS))
        self._fit = _CONSONANCE * TONES - _CLASH * _SEMITONE_ABOVE
        colouring = _SEVENTHS * (_SEVENTH_COST + 0.3 * (0.5 - colour))
        self._costs = colouring + 10.0 * ~_PLAIN * (colour == 0)

    def choose(self, posterior: ChordPosterior, held: Held | None, place: int) -> int:
        return int(self._worth_after(posterior, held, place).argmax())

    def looking_ahead(self, posterior: ChordPosterior, held: Held, place: int, coming: Floats, next_place: int) -> int:
        """The same, knowing the probabilities of the next beat's chords: a new chord should be one that will last."""
        staying = self._gains @ coming - self._costs
        costs = self._change_costs[next_place] + self._brevity(posterior) * _OTHER_CHORD[held.chord]
        leaving = staying.max() - held.haste * costs
        later = _NEXT_BEAT_SHARE * np.maximum(staying, leaving)
        return int((self._worth_after(posterior, held, place) + later).argmax())

    def best_path(self, posteriors: Sequence[ChordPosterior], places: Sequence[int]) -> list[int]:
        """The chords with the most worth over all the beats together."""
        moves = [-self._moving(place, slice(None)) for place in range(len(PLACES))]

        def advance(totals: Floats, beat: tuple[ChordPosterior, int]) -> tuple[Floats, Ints]:
            posterior, place = beat
            arrived, origins = best_arrivals(totals, moves[place])
            return arrived + self._worth(posterior), origins

        return viterbi(np.zeros(len(CHORDS)), zip(posteriors, places, strict=True), advance)[1:]

    def _worth(self, posterior: ChordPosterior) -> Floats:
        result: Floats = self._gains @ posterior.chords + self._fit @ posterior.melody - self._costs
        result += _SEVENTHS * (_STANDARD_SEVENTH * posterior.idioms.get("standard", 0) ** 2)
        return result

    def _worth_after(self, posterior: ChordPosterior, held: Held | None, place: int) -> Floats:
        worth = self._worth(posterior)
        if held:
            cost = self._brevity(posterior) * held.is_new
            if place == _SECOND_OF_TWO:
                cost += self._brevity_scale * _HALF_BAR_COST * (1 - posterior.idioms.get("dance", 0))
            worth -= held.haste * (self._moving(place, held.chord) + cost * _OTHER_CHORD[held.chord])
        return worth

    def _brevity(self, posterior: ChordPosterior) -> float:
        """The cost of a chord of one beat."""
        by_idiom = sum(chance * _BRIEF_BY_IDIOM.get(idiom, 0) for idiom, chance in posterior.idioms.items())
        return self._brevity_scale * max(0.0, _BRIEF_COST + by_idiom)

    def _moving(self, place: int, held: int | slice) -> Floats:
        """The cost of going from the held chord, or each of them, to each chord."""
        result: Floats = self._change_costs[place] * _OTHER_CHORD[held] + _RECOLOUR_COST * _OTHER_COLOUR[held]
        return result
