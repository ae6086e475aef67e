"""Gradient descent, as the chord and rhythm models use it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import optax

from accompanist.errors import AccompanistError
from accompanist.files.walk import Report
from accompanist.network.graph import Floats

Parameters = dict[str, Floats]
_ADAM_MEMORY = 0.98
_THINNEST_MATRIX = 16
_MUON_SCALE = 0.2
"""About the size of Adam's steps, so that one rate serves both."""


@dataclass(frozen=True)
class Descent:
    """AdamW, at a rate that warms up and then falls to nothing."""

    steps: int
    rate: float
    decay: float
    orthogonal: bool = False
    """Whole matrices move by Muon instead. A step costs a little more, and layers learn more from it."""

    def run(
        self,
        name: str,
        loss: Callable[[Any, Any], Any],
        start: Mapping[str, Floats],
        batches: Iterator[Any],
        report: Report,
    ) -> Parameters:
        """Minimise `loss(parameters, batch)`."""
        schedule = optax.warmup_cosine_decay_schedule(self.rate / 10, self.rate, self.steps // 20, self.steps + 1)
        optimiser = optax.chain(optax.clip_by_global_norm(1), self._optimiser(schedule, start))

        @jax.jit
        def step(parameters: Any, state: Any, batch: Any) -> tuple[Any, Any, Any]:
            value, gradient = jax.value_and_grad(loss)(parameters, batch)
            updates, state = optimiser.update(gradient, state, parameters)
            return optax.apply_updates(parameters, updates), state, value

        parameters = {key: np.asarray(value, np.float32) for key, value in start.items()}
        state = optimiser.init(parameters)
        losses: list[float] = []
        batch = next(batches)
        while len(losses) < self.steps:
            parameters, state, value = step(parameters, state, batch)
            if len(losses) + 1 < self.steps:
                batch = next(batches)  # While the step runs on another core.
            losses.append(float(value))
            if not np.isfinite(losses[-1]):
                raise AccompanistError(f"{name}: training did not converge. Try another --seed, or more pieces.")
            if len(losses) % 25 == 0:
                passing = "\r" if len(losses) % 1000 or len(losses) == self.steps else ""
                report(f"{passing}{name}: step {len(losses)} of {self.steps}, loss {np.mean(losses[-100:]):.3f}")
        report(f"{name}: {len(losses)} steps, loss {np.mean(losses[-100:]):.3f}")
        return {key: np.asarray(value) for key, value in parameters.items()}

    def _optimiser(self, schedule: Any, start: Mapping[str, Floats]) -> Any:
        adam = optax.adamw(schedule, b2=_ADAM_MEMORY, weight_decay=self.decay)
        if not self.orthogonal:
            return adam
        muon = optax.chain(
            optax.trace(0.95, nesterov=True),
            optax.stateless_with_tree_map(lambda step, _: _orthogonal(step)),
            optax.add_decayed_weights(self.decay),
            optax.scale_by_learning_rate(schedule),
        )
        is_matrix = {name: array.ndim == 2 and min(array.shape) > _THINNEST_MATRIX for name, array in start.items()}
        return optax.multi_transform({False: adam, True: muon}, is_matrix)


def _orthogonal(step: Any) -> Any:
    """By Newton-Schulz iteration. optax has Muon with this scaling only in releases that Intel Macs cannot install."""
    if step.shape[0] > step.shape[1]:
        return _orthogonal(step.T).T
    step /= (step * step).sum() ** 0.5 + 1e-8
    for _ in range(4):
        square = step @ step.T
        step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
    return step * _MUON_SCALE * step.shape[1] ** 0.5


def random_layer(rng: np.random.Generator, inputs: int, outputs: int, gain: float = 1.0) -> Floats:
    return rng.normal(0, gain / inputs**0.5, (inputs, outputs)).astype(np.float32)
