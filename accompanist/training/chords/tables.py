"""Refining the network's tables, so that the filtered chord, key, mode and idiom are those of the lead sheets.

Each table is the one that we start from, times small factors that share what is learned between its rows. A small
share of the loss is the likelihood of the melody, which keeps the network a fair model of music to sample from.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from accompanist.harmony.model.structure import ACCENTS, DEGREES
from accompanist.harmony.slices import CELLS, CODES, PLACES
from accompanist.harmony.vocabulary import CHORDS, PITCHES_DOWN, SAME_FAMILY
from accompanist.network.graph import Floats
from accompanist.training.chords.blues_form import melody_owners
from accompanist.training.chords.examples import NO_CHORD
from accompanist.training.chords.passages import Batch
from accompanist.training.descent import Parameters

NAMES = ("key", "idiom@-1", "idiom", "state@-1", "state", "mode", "function", *(f"degree_{n}" for n in range(CELLS)))
_RANK = 8
_MELODY_SHARE = 0.1
_KEY_SHARE = 0.1
_IDIOM_SHARE = 0.05
_MELODY_TABLES = 2 + CELLS - 1
"""The first cell has one table for weak beats and one for strong."""
_TABLE_NUMBERS = np.array([[accent, *range(2, _MELODY_TABLES)] for accent in ACCENTS])
_FLOOR = 1e-4
"""Under the likelihood of a cell, so that single precision does not underflow."""


def neutral_factors(tables: Mapping[str, Floats], rng: np.random.Generator) -> Parameters:
    """Logarithms that change next to nothing yet. Those that are multiplied in pairs cannot learn from zero."""
    idioms, states = tables["state@-1"].shape
    zeros = {
        "key": 12,
        "first_idiom": idioms,
        "idiom": (idioms, idioms),
        "start": (idioms, states),
        "moves": (idioms, states, states),
        "moves_by_place": (len(PLACES), idioms, states, states),
        "functions": (idioms, states, len(CHORDS)),
        "degrees": (idioms, states, CODES),
        "degrees_by_cell": (_MELODY_TABLES, idioms, states, CODES),
        "motion": (_MELODY_TABLES, CODES, idioms, 1, CODES),
    }
    pairs = {
        "leaving": (len(PLACES), idioms, states, _RANK),
        "arriving": (len(PLACES), idioms, _RANK, states),
        "loadings": (idioms, states, _RANK),
        "motion_by_loading": (2, CODES, _RANK, CODES),
    }
    return {name: np.zeros(shape) for name, shape in zeros.items()} | {
        name: rng.normal(0, 0.1, shape) for name, shape in pairs.items()
    }


def tables_of(factors: Mapping[str, Any], start: Mapping[str, Floats], idioms: Sequence[str]) -> dict[str, Any]:
    """The blues keeps the form that was written for it."""
    count = start["state@-1"].shape[-1]
    learned = np.array([idiom != "blues" for idiom in idioms])[:, None]
    owners = np.arange(len(idioms))[:, None], np.where(learned, np.arange(count), melody_owners(count))
    by_state = jnp.einsum("isr,tbrc->tbisc", factors["loadings"][owners], factors["motion_by_loading"])

    def melody(number: int) -> Any:
        degrees = (factors["degrees"] + factors["degrees_by_cell"][number])[owners]
        return degrees + factors["motion"][number] + by_state[int(number > 1)]

    moves = factors["moves"] + factors["moves_by_place"] + factors["leaving"] @ factors["arriving"]
    logits = {
        "key": factors["key"][PITCHES_DOWN],
        "idiom@-1": factors["first_idiom"],
        "idiom": factors["idiom"],
        "state@-1": factors["start"] * learned,
        "state": moves * learned[..., None],
        "function": factors["functions"] * learned[..., None],
        "degree_0": jnp.stack([melody(0), melody(1)]),
        **{f"degree_{cell}": melody(cell + 1) for cell in range(1, CELLS)},
    }
    odds = {name: jnp.exp(value) * start[name] for name, value in logits.items()}
    return {name: value / value.sum(axis=-1, keepdims=True) for name, value in odds.items()} | {"mode": start["mode"]}


def _predicted(tables: Mapping[str, Any], belief: Any, kinds: Any) -> Any:
    """Beliefs are [..., idiom, key, state]."""
    mixed = jnp.einsum("...iks,ij,kl->...jls", belief, tables["idiom"], tables["key"])
    return mixed @ jnp.asarray(tables["state"])[kinds]


def filtered(tables: Mapping[str, Any], batch: Batch) -> tuple[Any, Any]:
    """For each beat: the belief when its chord is due, and the likelihood of its melody."""
    idioms, states = tables["state@-1"].shape
    melody = jnp.concatenate([tables["degree_0"], jnp.stack([tables[f"degree_{cell}"] for cell in range(1, CELLS)])])
    rows = jnp.moveaxis(melody, -1, 2).reshape(-1, idioms, states) + _FLOOR
    degrees = jnp.asarray(DEGREES)[batch["codes"]]
    table_numbers = jnp.asarray(_TABLE_NUMBERS)[batch["kinds"]][..., None]
    likelihoods = rows[(table_numbers * CODES + degrees[:, :, :-1]) * CODES + degrees[:, :, 1:]].swapaxes(-3, -2)
    on_beat, off_beat = likelihoods[:, :, 0], likelihoods[:, :, 1] * likelihoods[:, :, 2] * likelihoods[:, :, 3]

    def step(belief: Any, beat: tuple[Any, Any]) -> tuple[Any, tuple[Any, Any]]:
        prior = _predicted(tables, belief, beat[0])
        joint = prior * beat[1]
        total = joint.sum(axis=(1, 2, 3), keepdims=True)
        return joint / total + _FLOOR**3, (prior, total[:, 0, 0, 0])

    first = (tables["idiom@-1"][:, None] * tables["state@-1"])[:, None] / 12
    start = jnp.broadcast_to(first, (batch["kinds"].shape[1], idioms, 12, states))
    _, (priors, totals) = jax.lax.scan(jax.checkpoint(step), start, (batch["kinds"], on_beat * off_beat))
    beliefs = jnp.where(batch["unheard"][..., None, None, None], priors, priors * on_beat)
    return beliefs / beliefs.sum(axis=(2, 3, 4), keepdims=True), totals


def chords_of(tables: Mapping[str, Any], beliefs: Any) -> Any:
    """The belief in each chord."""
    functions = jnp.einsum("...iks,isf->...kf", beliefs, tables["function"])
    return sum(jnp.roll(functions[..., key, :], key * len(CHORDS) // 12, axis=-1) for key in range(12))


def filter_loss(tables: Mapping[str, Any], batch: Batch) -> Any:
    """Arrays in a batch are [beat, passage, ...]."""
    beliefs, totals = filtered(tables, batch)
    keys = jnp.einsum("...iks,ism->...km", beliefs, tables["mode"])
    idiom = (beliefs.sum(axis=(3, 4)) * jax.nn.one_hot(batch["idioms"], beliefs.shape[2])).sum(axis=-1)
    fit = chord_fit(chords_of(tables, beliefs), batch["chords"]) + _KEY_SHARE * key_fit(keys, batch)
    fit += _IDIOM_SHARE * jnp.log(idiom + 0.01) + _MELODY_SHARE * jnp.log(totals)
    return -(fit * batch["present"]).sum() / batch["present"].sum()


def chord_fit(chords: Any, written: Any) -> Any:
    """The log-probability of the written chord, with most weight on its root and third."""
    exact = (chords * jax.nn.one_hot(written, len(CHORDS))).sum(axis=-1)
    family = (chords * jnp.asarray(SAME_FAMILY, jnp.float32)[written]).sum(axis=-1)
    return (0.3 * jnp.log(exact + 1e-7) + 0.7 * jnp.log(family + 1e-7)) * (written != NO_CHORD)


def key_fit(keys: Any, batch: Batch) -> Any:
    """`keys` is [..., key, mode]. The log-probability of the labelled key, and half that of its mode as well."""
    modes = (keys * jax.nn.one_hot(batch["keys"], 12)[..., None]).sum(axis=-2)
    mode = (modes * jax.nn.one_hot(batch["modes"], keys.shape[-1])).sum(axis=-1)
    return 0.5 * jnp.log(modes.sum(axis=-1) + 1e-4) + 0.5 * jnp.log(mode + 1e-4)
