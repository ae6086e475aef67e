"""Fitting the voicing network to what pianists played under given chords."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from accompanist.band.chords.voicing_inference import (
    DEGREES,
    HIGHEST,
    KIND,
    LOWEST,
    PARENTS,
    QUALITIES,
    SHARE_BOUNDS,
    VOICES,
    doubled_degrees,
    voicing_states,
)
from accompanist.network.bridge import fit
from accompanist.network.graph import Floats, Ints, Network, normalised
from accompanist.training.pianists import VoicedChord
from accompanist.training.tables import fit_table, rounded

MAX_COLOURS = 64
_BACKOFF = 200.0


def fit_voicing_network(pieces: Sequence[Sequence[VoicedChord]], metadata: dict[str, Any]) -> Network:
    """Each piece is its chords in order. Two voiced ones must follow each other somewhere."""
    runs = [run for piece in pieces for run in zip(piece, piece[1:], [*piece[2:], *piece[-1:]], strict=False)]
    runs = [run for run in runs if run[0].voices and run[1].voices and run[1].chord.quality in QUALITIES]
    sounded = [frozenset((pitch - now.chord.root) % 12 for pitch in now.voices) for _, now, _ in runs]
    plain = [frozenset(quality.intervals) for quality in QUALITIES]
    colours = list(dict.fromkeys([*plain, *(colour for colour, _ in Counter(sounded).most_common())]))[:MAX_COLOURS]
    numbers = {colour: number for number, colour in enumerate(colours)}
    rows = _rows(runs) | {"colour": np.array([numbers.get(colour, -1) for colour in sounded])}
    rows = {name: column[rows["colour"] >= 0] for name, column in rows.items()}
    states = voicing_states(colours)
    members = np.array([[degree in colour for degree in DEGREES] for colour in colours], np.int64)

    priors: dict[str, float | Floats] = {"root": 1.0, "quality": 1.0, "lead": members + 0.0}
    priors["doubled"] = np.pad(members, ((0, 0), (0, 1)), constant_values=1) + 0.0
    priors["colour"] = 0.001 + 2.0 * np.eye(len(QUALITIES), len(colours))
    for name in ("bass", "next_root"):
        priors[name] = _BACKOFF * fit_table(name, ("quality",), states, rows, 1.0).table[:, None]
    for degree in DEGREES:
        # A colour's own table leans on one that knows only whether the colour has that degree.
        coarse = {**rows, "has": members[rows["colour"], degree]}
        for name in (f"melody_{degree}", f"had_{degree}"):
            overall = fit_table(name, (), states, rows, 1.0).table
            table = fit_table(name, ("quality", "has"), {**states, "has": ("no", "yes")}, coarse, 20 * overall).table
            priors[name] = _BACKOFF * table[:, members[:, degree]]
    pitches = np.arange(LOWEST, HIGHEST + 1)
    leads = (np.arange(12)[:, None, None] + np.arange(12)[:, None]) % 12 == pitches % 12
    priors["top"] = 20 * normalised(leads * (np.bincount(rows["top"], minlength=len(pitches)) + 0.1))
    for name in (*VOICES[:-1], *(f"{voice}_before" for voice in VOICES)):
        priors[name] = _BACKOFF * _by_interval(rows[PARENTS[name][0]], rows[name], len(pitches))
    return Network(KIND, tuple(map(rounded, fit(states, PARENTS, rows, priors))), {}, metadata)


def _rows(runs: Sequence[tuple[VoicedChord, VoicedChord, VoicedChord]]) -> dict[str, Ints]:
    roots = np.array([now.chord.root for _, now, _ in runs])
    before, voices = (np.array([run[side].voices for run in runs]) for side in (0, 1))
    levels = np.searchsorted(SHARE_BOUNDS, np.array([now.shares for _, now, _ in runs]), "right")
    rows = {
        "root": roots,
        "quality": np.array([QUALITIES.index(now.chord.quality) for _, now, _ in runs]),
        "bass": (np.array([now.chord.bass for _, now, _ in runs]) - roots) % 12,
        "next_root": (np.array([after.chord.root for _, _, after in runs]) - roots) % 12,
        "doubled": doubled_degrees(voices, roots),
        "lead": (voices[:, -1] - roots) % 12,
    }
    for degree in DEGREES:
        pitch_class = (roots + degree) % 12
        rows[f"melody_{degree}"] = levels[np.arange(len(runs)), pitch_class]
        rows[f"had_{degree}"] = (before % 12 == pitch_class[:, None]).any(axis=1).astype(np.int64)
    for index, voice in enumerate(VOICES):
        rows |= {voice: voices[:, index] - LOWEST, f"{voice}_before": before[:, index] - LOWEST}
    return rows


def _by_interval(parent: Ints, child: Ints, size: int) -> Floats:
    """P(child | parent) as if only the interval between the two pitches mattered."""
    intervals = np.arange(1 - size, size)
    counts = np.bincount(child - parent + size - 1, minlength=len(intervals)) + 0.7 ** np.abs(intervals)
    return normalised(counts[np.arange(size) - np.arange(size)[:, None] + size - 1])
