"""How long the band waits for a note that it expects on the beat."""

from math import erf, exp, sqrt

from accompanist.music.simultaneity import ENSEMBLE_SECONDS

_LONGEST_BEATS = 0.55
_COST_PER_SECOND = 0.03
_STEADY_COST, _FREE_COST = 1.5, 0.8
"""Of being late for a beat that has no note on it. A free player's is hard to hit in any case."""
_SURE = 0.028
_LINGERING, _LINGERING_SPREADS = 0.3, 2.5
"""The share of the beats that come late by far more than the spread, and by how many spreads."""


def wait_seconds(spread: float, chance: float, period: float, steadiness: float) -> float:
    """The wait that most often has the band with the player, less a cost for waiting.

    The player's beat lies about the forecast with this spread, and has a note on it by this chance. Waiting catches a
    late note, but makes the band late if none comes. So it never waits for a steady player, or through a rest.
    """
    if spread < _SURE:
        return 0.0
    cost = (1 - chance) * (_FREE_COST + (_STEADY_COST - _FREE_COST) * steadiness)

    def before(delay: float) -> float:
        lingered = 1 - exp(-max(delay, 0) / spread / _LINGERING_SPREADS)
        return _LINGERING * lingered + (1 - _LINGERING) * (0.5 + 0.5 * erf(delay / spread / sqrt(2)))

    def worth(wait: float) -> float:
        return before(wait + ENSEMBLE_SECONDS) - cost * before(wait - ENSEMBLE_SECONDS) - _COST_PER_SECOND * wait

    return max((min(spread * steps, _LONGEST_BEATS * period) for steps in (0, 0.4, 0.8, 1.4, 2, 3, 6)), key=worth)
