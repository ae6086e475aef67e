"""Training how far to trust the song memory's matches, and how to combine them with the network for the next note."""

from collections.abc import Iterator, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from accompanist.harmony.features import AHEAD_BEATS, SUMMARY_ROWS
from accompanist.harmony.memory.recall import match_weights, perceptron
from accompanist.harmony.memory.song_memory import MATCH_FEATURES, MATCHES
from accompanist.harmony.model.chord_model import ChordModel
from accompanist.harmony.model.next_note import NOTE_FEATURES
from accompanist.harmony.model.structure import MAX_STEP, STEPS, step_number
from accompanist.harmony.playback import perform
from accompanist.harmony.slices import CELLS, REST
from accompanist.music.score import Note
from accompanist.network.graph import Floats
from accompanist.training.chords.ablations import MemoryAlone, WithoutRecurrent
from accompanist.training.chords.examples import Example
from accompanist.training.chords.passages import Batch
from accompanist.training.descent import Parameters, random_layer

_PASSAGE_CELLS = 4 * CELLS
_SHARPNESS = 7.0
_CHANCE_LIKENESS = 0.5
"""A match is worth having when the bar after it is more like the real one than this."""
_ROWS = 256


def new_recall(rng: np.random.Generator) -> Parameters:
    return {
        "match_in": random_layer(rng, MATCH_FEATURES, 32),
        "match_bias": np.zeros(32),
        "match_out": random_layer(rng, 32, 2, 0.3),
        "note_in": random_layer(rng, NOTE_FEATURES, 32),
        "note_bias": np.zeros(32),
        "note_out": random_layer(rng, 32, 1, 0.3),
        "note_steps": np.zeros(STEPS),
    }


def match_rows(model: ChordModel, example: Example) -> Batch:
    """A row for each note but the last: its matches, and how right each turned out to be."""
    melody, count = example.sheet.melody, len(example.sheet.melody) - 1
    rows: Batch = {
        "features": np.zeros((count, MATCHES, MATCH_FEATURES), np.float16),
        "present": np.zeros((count, MATCHES), bool),
        "right": np.zeros((count, MATCHES), bool),
        "likeness": np.zeros((count, MATCHES), np.float16),
        "otherwise": np.zeros(count, np.float32),
    }
    codes = np.concatenate([example.codes[:, 1:].ravel(), np.full(2 * _PASSAGE_CELLS, REST)]).astype(int)
    sounding = np.where(codes == REST, -1, codes % 12)
    window = np.arange(1, _PASSAGE_CELLS + 1)
    tracker = WithoutRecurrent(model)
    notes = (event for event in perform(tracker, melody, example.grid) if isinstance(event, Note))
    for index, note in zip(range(count), notes, strict=False):
        next_note = tracker.next_note
        assert next_note
        recall, step = next_note.recall, melody[index + 1].pitch - note.pitch
        found = len(recall.steps)
        now = sounding.take(next_note.last.cell - example.first_beat * CELLS + window, mode="clip")
        then = sounding.take(recall.origins[:, None] + window, mode="clip")
        rows["features"][index, :found] = recall.matches.features
        rows["present"][index, :found] = True
        rows["right"][index, :found] = recall.steps == step
        rows["likeness"][index, :found] = (
            np.where(then < 0, -1, (then + recall.matches.shifts[:, None]) % 12) == now
        ).mean(axis=1)
        rows["otherwise"][index] = next_note.network_steps()[step_number(step, MAX_STEP)]
    return rows


def match_loss(weights: Mapping[str, Any], rows: Batch) -> Any:
    shares = match_weights(jnp, weights, rows["features"].astype(jnp.float32), rows["present"][..., None])
    unclaimed = jnp.maximum(1 - shares.sum(axis=1), 1e-6)
    note = (shares[..., 0] * rows["right"]).sum(axis=1) + unclaimed[:, 0] * rows["otherwise"]
    worth = jnp.exp(_SHARPNESS * (rows["likeness"].astype(jnp.float32) - _CHANCE_LIKENESS))
    passage = (shares[..., 1] * worth).sum(axis=1) + unclaimed[:, 1]
    return -(jnp.log(note + 1e-6) + jnp.log(passage)).mean()


def note_rows(model: ChordModel, example: Example) -> Batch:
    """A row for each note but the last: the features of each interval, and the one that was played."""
    tracker = WithoutRecurrent(model)
    features = []
    for event in perform(tracker, example.sheet.melody, example.grid):
        if isinstance(event, Note) and tracker.next_note:
            features.append(tracker.next_note.features())
    steps = np.diff([note.pitch for note in example.sheet.melody]).clip(-MAX_STEP, MAX_STEP) + MAX_STEP
    return {"features": np.array(features, np.float16)[:-1], "steps": steps}


def note_loss(weights: Mapping[str, Any], rows: Batch) -> Any:
    logits = perceptron(jnp, weights, "note", rows["features"].astype(jnp.float32))[..., 0] + weights["note_steps"]
    return -(jax.nn.log_softmax(logits) * jax.nn.one_hot(rows["steps"], STEPS)).sum(axis=1).mean()


PARTS = {"match": (match_rows, match_loss), "note": (note_rows, note_loss)}


def recalled_ahead(model: ChordModel, example: Example) -> Floats:
    """What the memory expected at each beat, for the recurrent model to learn from."""
    tracker = MemoryAlone(model)
    ahead = np.zeros((len(example.codes), AHEAD_BEATS, SUMMARY_ROWS, 12), np.float16)
    for event in perform(tracker, example.sheet.melody, example.grid):
        if not isinstance(event, Note):
            ahead[event.index - example.first_beat] = tracker.recalled().ahead
    return ahead


def shuffled(pieces: list[Batch], rng: np.random.Generator) -> Iterator[Batch]:
    """Random rows of all the pieces, without end."""
    table = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    while True:
        chosen = rng.integers(len(table["features"]), size=_ROWS)
        yield {name: column[chosen] for name, column in table.items()}
