"""When exactly the beats fall: a switching Kalman filter with a beam.

The beat network knows the music, but it has the time only to a twelfth of a beat, and loses it over a rest. So a few
hypotheses are kept of the last note's slot in its count, and of the player's way of keeping time. Given those, the
note's true time and the tempo are Gaussian. Each onset extends every hypothesis by every step in every regime, the
network weighs the steps, those that have come to agree are merged, and the best are kept.

Arrays have a hypothesis in each row.
"""

from typing import NamedTuple

import numpy as np

from accompanist.network.graph import Floats, Ints
from accompanist.timing.follow.filter import BeatFilter
from accompanist.timing.follow.states import SLOTS, slots_apart
from accompanist.timing.follow.timekeeping import (
    LOST,
    PAUSE,
    STEADY,
    SWITCHES,
    WAYS,
    Pulse,
    corrected,
    first_states,
    span_of,
    tables,
)

_BEAM, _CANDIDATES = 12, 32
_FIRST_SLOTS, _ANY_WAY = 4, 0.01
_AROUND = np.arange(-8, 6)
"""The steps that are tried about the one that the gap suggests."""
_EACH_SLOT_ONCE = _AROUND[-1] - SLOTS < _AROUND
_STEADY_EVIDENCE_POWER = 1.25
"""It is 1 for a free player."""
_LEAST_BELIEF = 0.1
_TEMPO_CELLS = 30
"""To a factor of e. Hypotheses merge within a cell."""
_AGREEING_CELLS = 5
_APART = slots_apart(np.arange(SLOTS)[:, None], np.arange(SLOTS))
_BESIDE = abs(_APART) <= 1
_EACH_WAY = np.eye(WAYS)
_IN_TIME_SLOTS = 2
"""A pulse that has shifted by no more than this is still the same one."""


class Move(NamedTuple):
    """How the pulse has gone on from the last onset to this."""

    steps: int
    """In slots."""
    in_time: bool
    resumed: bool
    """After a hesitation."""


class _Extended(NamedTuple):
    """The likeliest ways of going on, best first."""

    scores: Floats
    parents: Ints
    regimes: Ints
    steps: Ints
    states: Floats


class Beam:
    def __init__(self, time: float, period: float, slots: Floats, ways: Floats) -> None:
        """From a moment that has these odds on its slot, and a player who has these on each way of keeping time."""
        chosen = slots.argsort()[::-1][:_FIRST_SLOTS]
        self._slots, self._ways = chosen.repeat(WAYS), np.tile(np.arange(WAYS), len(chosen))
        self._states = first_states(time, period, self._ways)
        self._weights = slots[self._slots] * (ways[self._ways] + _ANY_WAY) + 1e-12
        self._heard_at = time
        self._followed = self._slots == chosen[0]
        """Those that make up the pulse."""
        self.pulse = self._pulse()[0]

    def hear(self, time: float, beliefs: BeatFilter, belief_power: float, margin: float) -> Move:
        """The network's posterior weighs in beside its evidence, to that power, since it has every rival in view.

        The pulse stays with the hypotheses that it has followed, unless others are likelier by the share `margin`.
        """
        scores, parents, regimes, steps, states = self._extended(time, beliefs, belief_power)
        before = self._slots[parents]
        slots, ways = (before + steps) % SLOTS, np.where(regimes < WAYS, regimes, self._ways[parents])
        tempos = (np.log(states[:, 1] * (1 + states[:, 2])) * _TEMPO_CELLS).astype(np.intp)
        keys = (tempos * SLOTS + slots) * WAYS + ways
        alike = keys[:, None] == keys
        kept = (alike.argmax(axis=1) == np.arange(_CANDIDATES)).nonzero()[0][:_BEAM]
        weights = alike[kept] @ scores
        self._weights, self._states, self._heard_at = weights / weights.sum(), states[kept], time
        self._slots, self._ways, tempos = slots[kept], ways[kept], tempos[kept]

        followed = (self._followed[parents] & (regimes != LOST))[kept]
        agree = _BESIDE[self._slots[:, None], self._slots] & (abs(tempos[:, None] - tempos) <= _AGREEING_CELLS)
        self._followed = agree[(agree @ (weights * (1 + margin * followed))).argmax()]
        last_slot = self.pulse.slot
        self.pulse, leader = self._pulse()
        leader = kept.item(leader)
        shift, regime = slots_apart(before.item(leader), last_slot), regimes.item(leader)
        return Move(steps.item(leader) + shift, abs(shift) <= _IN_TIME_SLOTS and regime < PAUSE, regime == PAUSE)

    def favour_pulse(self, factor: float) -> None:
        """Over the hypotheses that are about half a beat out."""
        self._weights[abs(_APART[self._slots, self.pulse.slot]) >= SLOTS // 2 - 1] /= factor

    def _extended(self, time: float, beliefs: BeatFilter, belief_power: float) -> _Extended:
        """The grid is [hypothesis, regime, step]."""
        model, states, span = tables(), self._states, span_of(time - self._heard_at)
        covariances = states[:, 3:].dot(model.covariances[span]).reshape(len(states), -1, 7)
        variances = covariances[:, :, 0] + model.jitter
        slot_seconds = states[:, 1:2] * (1 + states[:, 2:3] * model.reach[span]) / SLOTS
        elapsed, usual = time - states[:, :1], slot_seconds[:, STEADY, None]
        steps = (elapsed / usual + 0.5).astype(np.intp) + _AROUND
        errors = (elapsed - model.stretch[span])[:, :, None] - slot_seconds[:, :, None] * steps[:, None]
        fits = np.exp(np.maximum(errors * errors * (-0.5 / variances)[:, :, None], -40))

        in_time, paused, believed = beliefs.step_odds(usual[:, 0] * SLOTS, self._slots, steps)
        in_time = in_time ** (1 + (_STEADY_EVIDENCE_POWER - 1) * self.pulse.steadiness) * (steps >= 0)
        scores = fits * (SWITCHES[self._ways] * usual / np.sqrt(variances))[:, :, None] * in_time[:, None]
        pausing, losing = self.pulse.ways.dot(SWITCHES)[PAUSE:, None] * _EACH_SLOT_ONCE
        scores[:, PAUSE], scores[:, LOST] = paused * pausing, believed * losing
        scores *= ((believed + _LEAST_BELIEF) ** belief_power * self._weights[:, None])[:, None]

        best = scores.ravel().argpartition(-_CANDIDATES)[-_CANDIDATES:]
        best = best[scores.take(best).argsort()[::-1]]
        parents, regimes, columns = np.unravel_index(best, scores.shape)
        after = corrected(
            states[parents], covariances[parents, regimes], model.kept[span][regimes],
            time, errors.take(best), variances[parents, regimes],
        )  # fmt: skip
        return _Extended(scores.take(best) + 1e-300, parents, regimes, steps[parents, columns], after)

    def _pulse(self) -> tuple[Pulse, int]:
        """And the hypothesis that counts for most in it."""
        shares = self._followed * self._weights
        shares /= shares.sum()
        leader = int(shares.argmax())
        slot, mean = self._slots.item(leader), shares @ self._states
        time, level, swell = mean[:3].tolist()
        time -= float(shares @ _APART[self._slots, slot]) * level * (1 + swell) / SLOTS
        return Pulse(slot, time, level, swell, mean[3:], shares.dot(_EACH_WAY[self._ways])), leader
