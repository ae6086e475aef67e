"""Random passages of the examples, disturbed as live playing is, in batches of one shape.

The examples lie end to end in a few long arrays, so that drawing a batch is part of the compiled step.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from accompanist.harmony.features import AHEAD_BEATS, PHRASE_BARS, place_features
from accompanist.harmony.model.structure import DEGREES
from accompanist.harmony.slices import CELLS, REST
from accompanist.harmony.vocabulary import CHORDS_UP, PITCHES_DOWN
from accompanist.network.graph import Floats
from accompanist.training.chords.examples import NO_CHORD, Example

Batch = dict[str, Any]

PASSAGE_BEATS = 96
# Shares of the passages.
_FROM_THE_TOP = 0.4
_SUDDEN_KEY_CHANGE = 0.1
_NO_PULSE = 0.03
_NO_PULSE_AT_FIRST = 0.15
_MISCOUNTED_BARS = 0.08
_TOLD_THE_FUTURE = 0.3
_TOLD_NOTHING = 0.03
# Shares of the beats. Leaving things out keeps the recurrent model from learning the songs by heart.
_UNHEARD_NOTE = 0.08
_THINNED_BEAT = 0.2
_SILENCED_BEAT = 0.1
_FORGOTTEN_ROW = 0.2
_STALE_BEATS = 24
"""For so long after a change of key, the history is still in the old one."""
_BYTE = 100
"""The largest arrays are kept as bytes, in so many steps to 1."""


def packed(examples: Sequence[Example], odds: Sequence[float], recalled: Sequence[Floats] | None = None) -> Batch:
    """`recalled` holds what the song memory expected at each beat of each example. The tables need none."""
    places = [place for example in examples for place in example.places]
    numbers: dict[Any, int] = {}
    beats = [numbers.setdefault((place.beat, place.meter), len(numbers)) for place in places]
    table = [
        [
            [replace(places[0], bar=bar, beat=beat, meter=meter, pulse=pulse) for bar in range(PHRASE_BARS)]
            for beat, meter in numbers
        ]
        for pulse in (False, True)
    ]
    lengths = np.array([len(example.codes) for example in examples])
    corpus = {
        "odds": np.cumsum(odds) / np.sum(odds),
        "firsts": np.cumsum(lengths) - lengths,
        "lengths": lengths,
        "idioms": np.array([example.idiom for example in examples]),
        "beats": np.array(beats),
        "bars": np.array([place.bar for place in places]),
        "kinds": np.array([[[place.kind for place in row] for row in rows] for rows in table]),
        "places": np.array([[[place_features(place) for place in row] for row in rows] for rows in table]),
    }
    names = ("codes", "chords", "keys", "modes", *(("rhythms", "history_features") if recalled else ()))
    corpus |= {name: np.concatenate([getattr(example, name) for example in examples]) for name in names}
    if recalled:
        for name, pieces in {
            "recalled": recalled,
            "summaries": [example.summaries for example in examples],
            "history_rows": [example.history_rows for example in examples],
        }.items():
            corpus[name] = np.concatenate(
                [(piece.astype(np.float32) * _BYTE + 0.5).clip(0, 255).astype(np.uint8) for piece in pieces]
            )
    return corpus


def passages(corpus: Batch, seed: Any, count: int) -> Batch:
    """Arrays are [beat, passage, ...]."""
    seeds = iter(jax.random.split(jax.random.key(seed), 24))
    size, steps = (PASSAGE_BEATS, count), jnp.arange(PASSAGE_BEATS)[:, None]

    def luck(*shape: int) -> Any:
        return jax.random.uniform(next(seeds), shape or (count,))

    def below(limit: Any) -> Any:
        return (luck() * limit).astype(jnp.int32)

    pieces = jnp.searchsorted(corpus["odds"][:-1], luck())
    lengths = corpus["lengths"][pieces]
    starts = below(jnp.maximum(lengths - PASSAGE_BEATS, 0) + 1) * (luck() >= _FROM_THE_TOP)
    present, lasts = starts + steps < lengths, corpus["firsts"][pieces] + lengths - 1
    rows = jnp.minimum(corpus["firsts"][pieces] + starts + steps, lasts)
    since_change, semitones = steps - below(PASSAGE_BEATS), (1 + below(11)) * (luck() < _SUDDEN_KEY_CHANGE)
    shifts = semitones * (since_change >= 0)
    pulseless = jnp.where(luck() < _NO_PULSE, PASSAGE_BEATS, (2 + below(8)) * (luck() < _NO_PULSE_AT_FIRST))
    bars = (corpus["bars"][rows] + below(PHRASE_BARS) * (luck() < _MISCOUNTED_BARS)) % PHRASE_BARS
    places = (steps >= pulseless).astype(jnp.int32), corpus["beats"][rows], bars
    chords, codes = corpus["chords"][rows], jnp.asarray(DEGREES)[corpus["codes"][rows], -shifts[..., None]]
    batch = {
        "codes": codes.at[1:, :, 0].set(codes[:-1, :, CELLS]),
        "kinds": corpus["kinds"][places],
        "chords": jnp.where(present & (chords != NO_CHORD), jnp.asarray(CHORDS_UP)[shifts, chords], NO_CHORD),
        "keys": (corpus["keys"][rows] + shifts) % 12,
        "modes": corpus["modes"][rows],
        "idioms": corpus["idioms"][pieces],
        "present": present.astype(jnp.float32),
        "unheard": luck(*size) < _UNHEARD_NOTE,
    }
    if "recalled" not in corpus:
        return batch

    turn = jax.nn.one_hot(jnp.asarray(PITCHES_DOWN)[semitones], 12)

    def moved(values: Any, when: Any) -> Any:
        """`values` is [beat, passage, row, pitch class]."""
        return jnp.where(when[..., None, None], jnp.einsum("bprc,pdc->bprd", values, turn), values)

    def in_key(summaries: Any) -> Any:
        pitches = summaries[..., :2, :]
        return summaries.at[..., :2, :].set(
            moved(pitches.reshape(*size, -1, 12), since_change >= 0).reshape(pitches.shape)
        )

    told, coming = luck(), rows[..., None] + jnp.arange(AHEAD_BEATS)
    future = corpus["summaries"][jnp.minimum(coming, lasts[:, None])] * (coming <= lasts[:, None])[..., None, None]
    ahead = jnp.where((told < _TOLD_THE_FUTURE)[:, None, None, None], future, corpus["recalled"][rows])
    known = (told < 1 - _TOLD_NOTHING) & ~((shifts > 0) & (since_change < 4))
    known = known[..., None] & (luck(*size, AHEAD_BEATS) >= _THINNED_BEAT)
    history = moved(corpus["history_rows"][rows] / _BYTE, since_change >= _STALE_BEATS)
    silenced = luck(*size) < _SILENCED_BEAT
    kept_cells = jnp.where(silenced, 0, jnp.where(luck(*size) < _THINNED_BEAT, 1, CELLS))[..., None]
    rhythms = corpus["rhythms"][rows]
    return batch | {
        "cells": jnp.where(jnp.arange(CELLS) < kept_cells, batch["codes"][..., 1:], REST),
        "rhythms": rhythms * (jnp.arange(rhythms.shape[-1]) < kept_cells * rhythms.shape[-1] // CELLS),
        "unheard": batch["unheard"] | silenced,
        "places": corpus["places"][places],
        "ahead": in_key(ahead / _BYTE) * known[..., None, None],
        "summaries": in_key(corpus["summaries"][rows] / _BYTE),
        "history_rows": history * (luck(*history.shape[:-1], 1) >= _FORGOTTEN_ROW) / (1 - _FORGOTTEN_ROW),
        "history_features": corpus["history_features"][rows].astype(jnp.float32),
        "seed": next(seeds),
    }
