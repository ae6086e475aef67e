"""Slices and places as the numbers that the recurrent model and the song memory take."""

from functools import cache

import numpy as np

from accompanist.harmony.slices import CELLS, CODES, HELD, REST, MelodySlice, MetricPosition
from accompanist.network.graph import Floats

AHEAD_BEATS = 8
PHRASE_BARS = 16
"""Places that are so many bars apart are alike."""
UNHEARD = CODES
"""Stands for the code of a first cell that has not been heard yet."""
PLACE_FEATURES = 27
RHYTHM_FEATURES = 4 * CELLS
SUMMARY_ROWS = 3
"""A beat's summary has rows of twelve: the note on the beat, each pitch class's share of the beat, and flags."""

SOUNDING = np.concatenate([np.eye(12), np.eye(12), np.zeros((2, 12))]).astype(np.float32)
"""[code, pitch class]"""
HEARD = np.eye(4, dtype=np.float32)[[0] * 12 + [1] * 12 + [2, 3]]
"""[code]: struck, held, rest or unheard."""


def place_features(place: MetricPosition) -> Floats:
    meter = place.meter
    return _place_features(
        place.bar % PHRASE_BARS, min(place.beat, 3), min(max(meter.beats, 2), 5), meter.compound, place.kind
    )


@cache
def _place_features(bar: int, beat: int, beats: int, compound: bool, kind: int) -> Floats:
    features = np.zeros(PLACE_FEATURES, np.float32)
    features[kind] = 1
    if kind:
        features[[8 + bar % 8, 16 + beat, 18 + beats]] = 1
        features[24:] = compound, bar >= 8, bar % 4 == 3
    return features


def rhythm_features(heard: MelodySlice) -> list[float]:
    """For each cell: struck, silent, and how far up or down its note was reached."""
    return [
        feature
        for code, step in zip(heard.codes, heard.steps, strict=True)
        for feature in (code < HELD, code == REST, min(max(step, 0), 7) / 4, min(max(-step, 0), 7) / 4)
    ]


def summarise(heard: MelodySlice) -> Floats:
    """The flags say which cells are struck, and last that the beat is known at all."""
    rows = np.zeros((SUMMARY_ROWS, 12), np.float32)
    for cell, code in enumerate(heard.codes):
        if code != REST:
            rows[1, code % 12] += 1 / CELLS
        rows[2, cell] = code < HELD
    rows[0] = SOUNDING[heard.codes[0]]
    rows[2, CELLS] = 1
    return rows
