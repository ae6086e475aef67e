"""Four voices for a chord, chosen by the voicing network together with those of the chord after it.

The network ranks voicings. Two things are asked of them outright: that they sound the chord's defining tones, and that
they keep from a minor second or ninth under the melody wherever the chord allows. Its pianists played from plain chord
labels, so a coloured chord or a power chord takes its shapes from the rules, and the network leads the voices.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations
from pathlib import Path

import numpy as np

from accompanist.band.chords.voicing import candidates
from accompanist.band.chords.voicing_inference import (
    DEGREES,
    HIGHEST,
    KIND,
    LOWEST,
    SHARE_BOUNDS,
    VOICES,
    VoicingTables,
)
from accompanist.music.chords import Chord, Quality, closest_quality
from accompanist.network.graph import Floats, Ints
from accompanist.network.store import load_model

LOWEST_TOP = LOWEST + 17
"""Under a lower ceiling than this, four voices do not fit."""
_WIDEST = 24
_COLOURS = 2
_CANDIDATES = 10
_TRUST = 0.5
"""The twelve degrees are not independent witnesses, and taken at face value they overrule the chord too often."""
# The network's terms are weighted in the choice. Pianists leap between broken chords, where held voices must not.
_COLOUR_WEIGHT = 25.0
_MOTION_WEIGHT = 1.3
_NEXT_WEIGHT = 0.5
_CLASH_COSTS = (0.0, 6.0, 25.0, 50.0)
"""For each level of the melody's share of the pitch class that a voice would grate against."""
_CLEAR_BOTTOM = 50
_MUD_COST = 1.8
"""For each semitone that the lowest voice sinks below that, towards the bass player."""
_RULE_WEIGHT = 2.0

Levels = tuple[int, ...]


def defining_degrees(quality: Quality, inverted: bool) -> frozenset[int]:
    """All but a perfect fifth, and the root of a four-note chord that has it in the bass."""
    rootless = len(quality.intervals) > 3 and not inverted
    return frozenset(quality.intervals) - ({0, 7} if rootless else {7})


class VoicingNetwork:
    def __init__(self, path: Path | None) -> None:
        self._tables = load_model(KIND, path, VoicingTables)
        self._allowed = cache(self._allowed_colours)
        self._shapes = cache(self._all_shapes)
        self._candidates = lru_cache(maxsize=2048)(self._best_candidates)
        self._choice = lru_cache(maxsize=2048)(self._choose)

    def choose(
        self,
        chord: Chord,
        melody_shares: Sequence[float],
        top: int,
        previous: tuple[int, ...] | None,
        next_chord: Chord | None = None,
        next_shares: Sequence[float] | None = None,
    ) -> tuple[int, ...]:
        """Four rising pitches, none above `top` (or `LOWEST_TOP`, if that is higher), over which the melody lies.

        A coloured or power chord may have three, and rises above a low `top` rather than turn muddy. Shares are of
        the melody's time on each pitch class, from C.
        """
        following = None if next_chord is None or next_shares is None else _levels(next_shares)
        top = min(HIGHEST, max(LOWEST_TOP, top))
        chord, next_chord = self._known(chord), next_chord and self._known(next_chord)
        return self._choice(chord, _levels(melody_shares), top, previous or None, next_chord, following)

    def _known(self, chord: Chord) -> Chord:
        """The model may be older than some of the chord types."""
        if _by_rule(chord):
            return chord
        quality = closest_quality(chord.quality, self._tables.qualities)
        return chord if quality is chord.quality else replace(chord, quality=quality)

    def _choose(
        self,
        chord: Chord,
        melody: Levels,
        top: int,
        previous: tuple[int, ...] | None,
        next_chord: Chord | None,
        next_melody: Levels | None,
    ) -> tuple[int, ...]:
        had = None if previous is None else frozenset(pitch % 12 for pitch in previous)
        voicings, scores = self._candidates(chord, melody, had, next_chord and next_chord.root, top)
        if previous is not None:
            scores = scores + _MOTION_WEIGHT * self._tables.motion(_four_voices(previous), voicings)
        if next_chord is not None:
            best = np.argsort(-scores)[:_CANDIDATES]
            voicings, scores = voicings[best], scores[best]
            after, after_scores = self._candidates(next_chord, next_melody, None, None, top)
            count = 2 * _CANDIDATES
            joint = after_scores[:count] + _MOTION_WEIGHT * self._tables.motion(voicings[:, None], after[:count])
            scores = scores + _NEXT_WEIGHT * joint.max(axis=1)
        chosen = voicings[scores.argmax()].tolist()
        return tuple(dict.fromkeys(chosen))

    def _best_candidates(
        self, chord: Chord, melody: Levels | None, had: frozenset[int] | None, next_root: int | None, top: int
    ) -> tuple[Ints, Floats]:
        """The voicings of the likeliest colours, best first, and their scores before any motion is counted."""
        grating = np.array([_CLASH_COSTS[level] for level in melody or (0,) * 12])[_SEMITONE_ABOVE]
        if _by_rule(chord):
            return _best(*_rule_shapes(chord, top), grating, top)
        classes = [(chord.root + degree) % 12 for degree in DEGREES]
        posterior = self._tables.colour_posterior(
            chord,
            None if melody is None else [melody[pitch_class] for pitch_class in classes],
            None if had is None else [int(pitch_class in had) for pitch_class in classes],
            next_root,
            _TRUST,
        )
        colours, free, plain = self._allowed(chord.quality, chord.slash is not None)
        merits = _COLOUR_WEIGHT * np.log(posterior[colours] + 1e-30)
        ranked = np.argsort(free @ grating[classes] - merits)[:_COLOURS].tolist()
        if plain not in ranked:
            ranked.append(plain)
        voicings, scores = [], []
        for index in ranked:
            shapes, spacing, counts = self._shapes(chord.root, int(colours[index]))
            voicings.append(shapes[: counts[top]])
            scores.append(spacing[: counts[top]] + merits[index])
        return _best(np.concatenate(voicings), np.concatenate(scores), grating, top)

    def _allowed_colours(self, quality: Quality, inverted: bool) -> tuple[Ints, Floats, int]:
        """The colours that state the chord, the degrees that each adds by choice, and which is the plain chord."""
        needed, colours = defining_degrees(quality, inverted), self._tables.colours
        allowed = [index for index, colour in enumerate(colours) if needed <= colour]
        free = np.array([[degree in colours[index] - needed for degree in DEGREES] for index in allowed], float)
        return np.array(allowed), free, allowed.index(colours.index(frozenset(quality.intervals)))

    def _all_shapes(self, root: int, colour: int) -> tuple[Ints, Floats, list[int]]:
        """Every way to spell a colour, by rising top voice, and how many of them fit under each pitch."""
        degrees = self._tables.colours[colour]
        pitches = np.array([pitch for pitch in range(LOWEST, HIGHEST + 1) if (pitch - root) % 12 in degrees])
        shapes = pitches[_spellings(len(pitches), len(degrees))]
        shapes = shapes[shapes[:, -1] - shapes[:, 0] <= _WIDEST]
        counts = np.searchsorted(shapes[:, -1], np.arange(HIGHEST + 1), "right").tolist()
        mud = _MUD_COST * np.maximum(0, _CLEAR_BOTTOM - shapes[:, 0])
        return shapes, self._tables.spacing(root, colour, shapes) - mud, counts


_SEMITONE_ABOVE = (np.arange(12) + 1) % 12


def _by_rule(chord: Chord) -> bool:
    return bool(chord.colours) or chord.quality is Quality.POWER


def _rule_shapes(chord: Chord, top: int) -> tuple[Ints, Floats]:
    """Those under `top`, or else the lowest that are clear. Of three voices, the middle one is listed twice."""
    found = candidates(chord, "close", (), top)
    ceiling = max(top, min(voicing[-1] for _, voicing in found))
    costs, voicings = zip(*((cost, voicing) for cost, voicing in found if voicing[-1] <= ceiling), strict=True)
    return np.array([_four_voices(voicing) for voicing in voicings]), -_RULE_WEIGHT * np.array(costs)


def _best(pitches: Ints, scores: Floats, grating: Floats, top: int) -> tuple[Ints, Floats]:
    # Two octaves under the melody, a semitone no longer grates.
    totals = scores - (grating[pitches % 12] * (pitches > top - 13)).sum(axis=1)
    best = np.argsort(-totals)[: 4 * _CANDIDATES]
    return pitches[best], totals[best]


def _levels(shares: Sequence[float]) -> Levels:
    return tuple([bisect(SHARE_BOUNDS, share) for share in shares])


def _four_voices(pitches: tuple[int, ...]) -> Ints:
    """Another voicer's chord may have more voices or fewer."""
    rising = sorted(min(HIGHEST, max(LOWEST, pitch)) for pitch in pitches)
    return np.array([rising[round(voice * (len(rising) - 1) / (len(VOICES) - 1))] for voice in range(len(VOICES))])


@cache
def _spellings(pitches: int, degrees: int) -> Ints:
    """The choices of four among rising pitches that take in every degree, as the degrees come round in turn."""
    choices = [
        choice
        for choice in combinations(range(pitches), len(VOICES))
        if choice[-1] - choice[0] <= 2 * degrees and len({index % degrees for index in choice}) == degrees
    ]
    return np.array(sorted(choices, key=lambda choice: choice[-1]), np.int64).reshape(-1, len(VOICES))
