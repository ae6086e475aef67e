"""New tunes from old ones: pieces are moved to a common key, a Markov model writes on, and the tune ends at home."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, takewhile
from statistics import median

import numpy as np

from accompanist.arrange.markov import START, WAIT, MarkovModel, MarkovSampler, Tokens, tokenise
from accompanist.music.encodings.steps import STEPS_PER_QUARTER, StepNote, from_steps, last_step, to_steps
from accompanist.music.events import MELODY
from accompanist.music.keys import Key
from accompanist.music.meter import Meter
from accompanist.music.score import Part, Score
from accompanist.music.timeline import Timeline
from accompanist.music.tonality import major_or_minor, piece_key
from accompanist.network.graph import Ints

_KEY_NOTES = 1000
"""So many notes from the end of a piece are enough to tell its key."""


@dataclass(frozen=True)
class SourcePiece:
    """A source, moved to the key with no sharps or flats."""

    tokens: Tokens
    phases: Ints
    key: Key
    """As it was."""
    meter: Meter
    quarters_per_minute: float
    program: int


@dataclass(frozen=True)
class ComposeOptions:
    bars: int = 16
    order: int = 4
    max_copy: int = 16
    temperature: float = 1.0


def piece_of(score: Score) -> SourcePiece | None:
    """None for a score with only drums."""
    parts = [part for part in score.parts if part.notes and not part.drums]
    if not parts:
        return None
    notes = sorted(note for part in parts for note in part.notes)
    key = piece_key(notes[-_KEY_NOTES:], score.chords, score.key)
    end = notes[-1].start + 1
    bars = list(takewhile(lambda bar: bar[0] <= end, score.timeline.bars()))
    starts = np.array([round(start * STEPS_PER_QUARTER) for start, _, _ in bars])
    # A piece begins with the bar of its first note, however many empty ones come before.
    steps = np.fromiter(chain.from_iterable(to_steps(notes)), np.int64).reshape(-1, 3)
    starts -= (lead := starts[starts <= steps[0, 0]].max())
    tokens = tokenise(steps - (lead, 0, 0))
    sounding = tokens.symbols < WAIT
    tokens.symbols[sounding] = _within_midi(tokens.symbols[sounding] + _shift(key))
    bar = starts.searchsorted(tokens.times, "right") - 1
    phases = np.array([_phase(meter, 0) for _, _, meter in bars])[bar] + tokens.times - starts[bar]
    meter = Counter(meter for _, _, meter in bars).most_common(1)[0][0]
    tempo = 60 * end / score.timeline.seconds(end)
    return SourcePiece(tokens, phases.astype(np.int32), key, meter, tempo, parts[0].program)


def compose_tune(
    pieces: Sequence[SourcePiece],
    options: ComposeOptions,
    meter: Meter | None,
    opening: SourcePiece | None,
    random: np.random.Generator,
    check_seconds: Callable[[float], None] = lambda seconds: None,
) -> Score:
    """`options.bars` new bars, after the `opening` if there is one. Its key, meter and tempo are then the tune's."""
    meter = meter or Counter(piece.meter for piece in ([opening] if opening else pieces)).most_common(1)[0][0]
    models = [opening] if opening else [piece for piece in pieces if piece.meter == meter] or pieces
    key = Counter(piece.key for piece in models).most_common(1)[0][0]
    timeline = Timeline(((0.0, median(piece.quarters_per_minute for piece in models)),), ((0.0, meter),))
    check_seconds(timeline.seconds(options.bars * meter.bar_quarters))
    model = MarkovModel([piece.tokens for piece in pieces], [piece.phases for piece in pieces])
    sampler = MarkovSampler(model, options.order, options.max_copy, options.temperature, random)
    bar_steps = max(1, round(meter.bar_quarters * STEPS_PER_QUARTER))
    if opening:
        for symbol, length in zip(opening.tokens.symbols.tolist(), opening.tokens.lengths.tolist(), strict=True):
            if symbol != START:
                sampler.add(symbol, length)
        sampler.add(WAIT + last_step(sampler.notes) - sampler.time, 0)
    last_bar = (math.ceil(sampler.time / bar_steps) + options.bars - 1) * bar_steps
    in_meter = _phase(meter, 0) in model.phases
    while sampler.time < last_bar or not sampler.notes:
        symbol, length = sampler.draw(_phase(meter, sampler.time % bar_steps) if in_meter else None)
        if symbol > WAIT:
            # A source may be silent for pages. Whole bars of that are left out.
            steps = symbol - WAIT
            silence = steps - (sampler.notes[-1].length if sampler.notes else 0)
            steps -= max(0, silence - 1) // bar_steps * bar_steps
            symbol = WAIT + min(steps, last_bar - sampler.time)
        sampler.add(symbol, length)
    ending = major_or_minor(from_steps(sampler.notes), (), Key(0)) if key == key.plain else key.transposed(_shift(key))
    _close(sampler, ending.tonic, bar_steps)

    shift = -_shift(key)
    notes = [note._replace(pitch=int(_within_midi(np.array(note.pitch + shift)))) for note in sampler.notes]
    part = Part(MELODY, from_steps(_untangled(notes, last_bar)), models[0].program)
    return Score((part,), timeline, key=ending.transposed(shift))


def _shift(key: Key) -> int:
    return (6 - key.major_tonic) % 12 - 6


def _within_midi(pitches: Ints) -> Ints:
    result: Ints = pitches + 12 * (pitches < 0) - 12 * (pitches >= WAIT)
    return result


def _phase(meter: Meter, step: int) -> int:
    """2/2 and 4/4 share their phases, where 3/4 and 6/8 do not."""
    return (round(meter.bar_quarters * STEPS_PER_QUARTER) * 2 + meter.compound) * 10_000 + step


def _close(sampler: MarkovSampler, tonic: int, bar_steps: int) -> None:
    """The tonic for a whole bar, where the outer voices have lately been. A note that would copy too much gives way."""
    lately = [note for note in sampler.notes[-64:] if note.start > sampler.notes[-1].start - bar_steps // 2]
    chordal = len({note.start for note in lately}) < len(lately)
    voices = [min(note.pitch for note in lately), max(note.pitch for note in lately)] if chordal else [lately[-1].pitch]
    floor = -1
    for voice in voices:
        allowed = set(range(floor + 1, WAIT)) - set(sampler.forbidden().tolist())
        if allowed:
            costs = {tonic: 0, (tonic + 7) % 12: 12}
            floor = min(sorted(allowed), key=lambda pitch: abs(pitch - voice) + costs.get(pitch % 12, 100))
            sampler.add(floor, bar_steps)


def _untangled(notes: Sequence[StepNote], last_bar: int) -> list[StepNote]:
    """A note's length came from one source and what follows it from another, so notes are cut where they would blur.

    A note ends at the last bar, at its own pitch struck again, at a chord that reaches above it, and in a single line
    at the next note.
    """
    strikes = [list(strike) for _, strike in groupby(notes, key=lambda note: note.start)]
    limits = np.full(WAIT, last_step(notes))
    kept = []
    for strike in reversed(strikes):
        start, pitches = strike[0].start, [note.pitch for note in strike]
        kept += [note._replace(length=min(note.length, int(limits[note.pitch]) - start)) for note in strike]
        limits[pitches] = start
        if start == last_bar or len(strikes) == len(notes):
            limits[:] = start
        elif len(strike) >= 3:
            limits[: max(pitches)] = start
    return kept
