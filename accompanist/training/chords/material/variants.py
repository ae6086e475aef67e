"""A real tune as it might otherwise have been: in another mode, with blue notes, or played with another touch."""

from dataclasses import replace

import numpy as np

from accompanist.music.keys import Key, Mode
from accompanist.music.score import LeadSheet, Note
from accompanist.music.symbols import parse_chord
from accompanist.training.playing import can_swing, swing, wrong_keys

_MODAL_CHORDS = {
    Mode.DORIAN: {"Cm": 0.25, "Bb": 0.15, "F": 0.15, "Eb": 0.0, "Gm": -0.05, "Dm": -0.15},
    Mode.MIXOLYDIAN: {"C": 0.25, "Bb": 0.15, "F": 0.1, "Gm": -0.05, "Dm": -0.1, "Am": -0.2},
    Mode.PHRYGIAN: {"Cm": 0.25, "Db": 0.15, "Bbm": 0.1, "Fm": 0.0, "Eb": -0.1, "Ab": -0.1},
    Mode.PHRYGIAN_DOMINANT: {"C": 0.25, "Bbm": 0.1, "Db": 0.1, "Fm": 0.1},
}
"""On the tonic C: the chords of each mode, with how much each is preferred."""
MODAL = tuple(_MODAL_CHORDS)
_LETTERS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)
"""The degree of the scale that each semitone above the tonic is a form of."""
_SAME_DEGREE = 0.3


def in_mode(sheet: LeadSheet, mode: Mode) -> LeadSheet:
    """The chords change where they did, each to the one of the mode that best holds its notes."""
    tonic = sheet.key.tonic

    def moved(pitch: int) -> int:
        step = (pitch - tonic) % 12
        return pitch - step + mode.steps[_LETTERS[step]]

    melody = tuple(note._replace(pitch=moved(note.pitch)) for note in sheet.melody)
    starts, ends, pitches = np.array([note[:3] for note in melody]).T
    choices = {parse_chord(symbol).transposed(tonic): worth for symbol, worth in _MODAL_CHORDS[mode].items()}
    holds = np.array([np.isin(pitches % 12, chord.tones) for chord in choices])
    spans = []
    for span in sheet.chords:
        overlaps = np.maximum(np.minimum(ends, span.end) - np.maximum(starts, span.start), 0)
        same = np.array([chord.root == moved(span.chord.root) % 12 for chord in choices])
        worths = holds @ overlaps / (overlaps.sum() + 1e-6) + list(choices.values()) + _SAME_DEGREE * same
        spans.append(span._replace(chord=list(choices)[int(worths.argmax())]))
    return replace(sheet, melody=melody, chords=tuple(spans), key=Key(tonic, mode))


def with_blue_notes(sheet: LeadSheet, rng: np.random.Generator) -> LeadSheet:
    """Of a tune in major. The chords stay. Notes that are reached and left alike change alike, so repeats survive."""
    pitches = np.array([note.pitch for note in sheet.melody])
    luck = rng.random(997)[(pitches + 37 * np.roll(pitches, 1) + 101 * np.roll(pitches, -1)) % 997]
    steps = (pitches - sheet.key.tonic) % 12
    flat = (steps == 4) & (luck < rng.uniform(0.2, 1)) | (steps == 11) & (luck < rng.uniform(0.5, 1.5))
    melody = tuple(
        note._replace(pitch=pitch) for note, pitch in zip(sheet.melody, (pitches - flat).tolist(), strict=True)
    )
    return replace(sheet, melody=melody)


def with_any_touch(sheet: LeadSheet, rng: np.random.Generator) -> LeadSheet:
    """Each corpus writes note lengths its own way, and a model must not tell the idiom by that."""
    longest, share = rng.uniform(1, 4), rng.uniform(0.6, 1)
    following = [note.start for note in sheet.melody[1:]] + [sheet.melody[-1].end]
    melody = tuple(
        Note(note.start, note.start + min(share * (end - note.start), longest * rng.uniform(0.4, 1.2)), note.pitch)
        for note, end in zip(sheet.melody, following, strict=True)
    )
    return replace(sheet, melody=melody)


def swung(sheet: LeadSheet) -> LeadSheet:
    """Off-beat eighths come on the last third of the beat. A tune in compound time, or in sixteenths, is left alone."""
    starts = np.array([note.start for note in sheet.melody])
    if sheet.timeline.meters[0][1].beat_quarters != 1 or not can_swing(starts):
        return sheet
    times = swing(np.array([note[:2] for note in sheet.melody]), 2 / 3)
    return replace(
        sheet,
        melody=tuple(
            Note(start, end, note.pitch) for (start, end), note in zip(times.tolist(), sheet.melody, strict=True)
        ),
    )


def with_slips(sheet: LeadSheet, share: float, rng: np.random.Generator) -> LeadSheet:
    """That share of the notes is a key or two out."""
    slips = wrong_keys(len(sheet.melody), share, rng).tolist()
    melody = tuple(note._replace(pitch=note.pitch + slip) for note, slip in zip(sheet.melody, slips, strict=True))
    return replace(sheet, melody=melody)
