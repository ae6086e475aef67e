"""Learning what a player's own accompaniment says about the chord, from piano parts under known chords."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from accompanist.harmony.model.hands import HAND_ROWS, hand_features, hand_logits
from accompanist.harmony.slices import CELLS, PLACES, quantise
from accompanist.harmony.vocabulary import CHORDS, CHORDS_DOWN, QUALITIES, SAME_FAMILY, TONES
from accompanist.training.chords.examples import Example
from accompanist.training.chords.passages import Batch
from accompanist.training.chords.tables import chord_fit
from accompanist.training.descent import Parameters


def new_hands() -> Parameters:
    """Chord tones speak for a chord and others against it, which also serves a corpus with no piano parts."""
    tones = TONES[: len(QUALITIES)].T
    root = np.eye(12)[:, :1] * np.ones(len(QUALITIES))
    return {"hands": np.concatenate([2 * tones - 2, tones - 1, 2 * root, root]).reshape(HAND_ROWS * 12, -1)}


def stand_in_prior() -> Parameters:
    """What the network would know anyway. It is fitted beside the hands, so that they learn only what they add."""
    return {"usual": np.zeros(len(CHORDS)), "staying": np.zeros(len(PLACES))}


def hand_rows(example: Example) -> Batch:
    """Two rows for each beat: what sounds when its chord is due, and when it is over."""
    count = len(example.chords)
    weights = np.zeros((count, 2, 12))
    lowest = np.full((count, 2), 128)
    for note in example.sheet.accompaniment:
        beat, cell = divmod(quantise(example.grid.position(note.start)) - example.first_beat * CELLS, CELLS)
        last = int(example.grid.position(note.end) - 0.125) - example.first_beat
        held = (slice(max(beat + 1, 0), max(last + 1, 0)), slice(None))
        struck = (slice(max(beat, 0), max(beat + 1, 0)), slice(int(cell > 0), None))
        for where, weight in ((held, 0.5), (struck, 1.0)):
            weights[*where, note.pitch % 12] = np.maximum(weights[*where, note.pitch % 12], weight)
            lowest[where] = np.minimum(lowest[where], note.pitch)
    beats, moments = np.nonzero((lowest < 128) & (example.chords >= 0)[:, None])
    features = [hand_features(weights[at], int(lowest[at])) for at in zip(beats, moments, strict=True)]
    return {
        "features": np.array(features, np.float16).reshape(-1, HAND_ROWS, 12),
        "chords": example.chords[beats],
        "before": example.chords[beats - 1],
        "keys": example.keys[beats],
        "kinds": np.array([place.kind for place in example.places])[beats],
    }


def hands_loss(weights: Mapping[str, Any], rows: Batch) -> Any:
    families = jnp.asarray(SAME_FAMILY)
    usual = weights["usual"][CHORDS_DOWN][rows["keys"]]
    staying = weights["staying"][rows["kinds"]][:, None] * families[rows["before"]]
    chords = jax.nn.softmax(hand_logits(weights["hands"], rows["features"].astype(jnp.float32)) + usual + staying)
    return -chord_fit(chords, rows["chords"]).mean()
