"""What the song memory expects, once its matches are weighed: the next notes, and the chords that went with them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from accompanist.harmony.features import AHEAD_BEATS, SUMMARY_ROWS
from accompanist.harmony.memory.rehearsal import CELL, PITCH
from accompanist.harmony.memory.song_memory import Matches, SongMemory
from accompanist.harmony.model.recurrent import Weights
from accompanist.harmony.model.structure import MAX_STEP, STEPS
from accompanist.harmony.slices import CELLS
from accompanist.harmony.vocabulary import CHORDS, CHORDS_UP, PITCHES_UP
from accompanist.music.chords import Chord
from accompanist.network.graph import Floats, Ints

_NEGLIGIBLE = 0.03
_MISSED_NOTE = 0.5
"""What is left of a match's weight once the note that it promised has failed to come."""


def perceptron(xp: Any, weights: Weights, name: str, features: Any) -> Any:
    """A network with one hidden layer. `xp` is numpy when playing and jax.numpy when training."""
    hidden = xp.maximum(features @ weights[f"{name}_in"] + weights[f"{name}_bias"], 0)
    return hidden @ weights[f"{name}_out"]


def by_step(steps: Ints, weights: Floats | None = None) -> Any:
    """The weight, or the number, of those intervals at each size from -MAX_STEP to MAX_STEP."""
    return np.bincount(np.minimum(np.maximum(steps + (MAX_STEP + 1), 0), STEPS + 1), weights, STEPS + 2)[1:-1]


def match_weights(xp: Any, weights: Weights, features: Any, present: Any = 1.0) -> Any:
    """[..., match, 2]: the chance that each match gives the next note, and the next bars. The rest goes to none."""
    odds = xp.exp(xp.minimum(perceptron(xp, weights, "match", features), 30)) * present
    return odds / (1 + odds.sum(axis=-2, keepdims=True))


@dataclass(frozen=True, slots=True)
class RecalledBeat:
    """What the memory knows about a beat. Each array is scaled by the trust in it, so zeros mean nothing."""

    ahead: Floats
    """Summaries of this beat and those after it."""
    chords: Floats
    """The smoothed posteriors of the beats that it matches."""
    named: tuple[tuple[Chord, float], ...] = ()
    """What was fingered or written down, with the trust in each."""

    @property
    def trust(self) -> float:
        return self.ahead.item(0, 2, CELLS)

    def trusted_chord(self) -> Chord | None:
        """The chord that was named when this passage came before, if it surely is that passage."""
        return next((chord for chord, trust in self.named if trust > 0.5), None)


NOTHING = RecalledBeat(np.zeros((AHEAD_BEATS, SUMMARY_ROWS, 12), np.float32), np.zeros(len(CHORDS)))


class Recall:
    """The matches of one melody note, which serve until the next."""

    def __init__(self, memory: SongMemory, weights: Weights, matches: Matches, pitch: int, cell: int) -> None:
        self.memory = memory
        self._cell = cell
        self.matches = matches
        self.next_weights, self._passage_weights = match_weights(np, weights, matches.features).T
        self.steps = memory.notes[PITCH].take(matches.notes + 1) + matches.shifts - pitch
        """The interval to the next note that each match suggests."""
        self.origins = memory.notes[CELL].take(matches.notes) + memory.beats_dropped * CELLS
        self.gaps = memory.notes[CELL].take(matches.notes + 1) - memory.notes[CELL].take(matches.notes)
        self._beats_dropped = memory.beats_dropped

    @property
    def trust(self) -> float:
        """That one of the matches is this very passage."""
        return float(self._passage_weights.sum())

    def passage(self, cells: int) -> list[tuple[int, int, float]]:
        """The pitch, cell and probability of the notes that followed the best match, for that many cells."""
        if cells <= 0 or not len(self.steps) or self._beats_dropped != self.memory.beats_dropped:
            return []
        best = int(self._passage_weights.argmax())
        first, shift = int(self.matches.notes[best]), int(self.matches.shifts[best])
        trust = float(self._passage_weights[self.steps == self.steps[best]].sum())
        notes = self.memory.notes[:, first : min(first + cells, self.memory.note_count)]
        origin = int(notes[CELL, 0])
        return [
            (pitch + shift, self._cell + cell - origin, trust)
            for pitch, cell in zip(notes[PITCH, 1:].tolist(), notes[CELL, 1:].tolist(), strict=True)
            if cell - origin <= cells
        ]

    def at(self, beat: int, heard_cell: int) -> RecalledBeat:
        """What is remembered for that beat, when everything up to `heard_cell` has been heard."""
        memory = self.memory
        sources: dict[tuple[int, int], float] = {}
        lead = beat * CELLS - self._cell + CELLS // 2 - memory.beats_dropped * CELLS
        for weight, origin, shift, gap in zip(
            self._passage_weights.tolist(), self.origins.tolist(), self.matches.shifts.tolist(), self.gaps.tolist(),
            strict=True,
        ):  # fmt: skip
            row = (origin + lead) // CELLS
            if weight > _NEGLIGIBLE and 0 <= row < memory.beat_count:
                missed = self._cell + gap <= heard_cell
                sources[row, shift % 12] = sources.get((row, shift % 12), 0) + weight * (_MISSED_NOTE if missed else 1)
        if not sources:
            return NOTHING
        ahead, chords = NOTHING.ahead.copy(), NOTHING.chords.copy()
        named: dict[Chord, float] = {}
        for (row, shift), weight in sources.items():
            summaries = memory.summaries[row : row + AHEAD_BEATS] * weight
            remembered = memory.chords[row] * weight
            if shift:
                summaries[:, :2] = summaries[:, :2, PITCHES_UP[-shift]]
                remembered = remembered[CHORDS_UP[-shift]]
            ahead += summaries
            chords += remembered
            if chord := memory.named[row]:
                named[chord.transposed(shift)] = named.get(chord.transposed(shift), 0) + weight
        return RecalledBeat(ahead, chords, tuple(named.items()))
