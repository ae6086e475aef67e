"""Naming chords: from the keys that a hand holds down, and from how much of each pitch class sounds."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from accompanist.music.chords import Chord, Quality
from accompanist.music.colours import Colour, stacked
from accompanist.music.symbols import parse_chord

_CHORDS = tuple(Chord(root, quality) for quality in Quality if quality is not Quality.POWER for root in range(12))
_TRIAD_QUALITIES = (Quality.MAJOR, Quality.MINOR)
TRIADS = tuple(Chord(root, quality) for quality in _TRIAD_QUALITIES for root in range(12))
TRIAD_TEMPLATES = np.array([[tone in triad.tones for tone in range(12)] for triad in TRIADS]) / 3**0.5
"""A unit vector of pitch classes for each of `TRIADS`."""
# Short ways to finger a chord, as semitones above its root: one key, two keys, and sevenths without a fifth or third.
_SHORTHAND = {
    (0,): Quality.MAJOR,
    (0, 7): Quality.MAJOR,
    (0, 4): Quality.MAJOR,
    (0, 3): Quality.MINOR,
    (0, 6): Quality.DIMINISHED,
    (0, 10): Quality.DOMINANT7,
    (0, 11): Quality.MAJOR7,
    (0, 4, 10): Quality.DOMINANT7,
    (0, 3, 10): Quality.MINOR7,
    (0, 4, 11): Quality.MAJOR7,
    (0, 3, 11): Quality.MINOR_MAJOR7,
    (0, 7, 10): Quality.DOMINANT7,
    (0, 7, 11): Quality.MAJOR7,
}
# The coloured chords that a hand can finger over their root, plainest first.
_COLOURED = (
    "add9 madd9 9 m9 maj9 6/9 m6/9 mMaj9 add11 madd11 7b9 7#9 7#5 7b5 maj7#5 7add11 m7add11 m11 11 13 m13 maj13 "
    "7#11 maj7#11 7b13 9#5 9b5 9#11 maj9#11 9b13 13b9 13#9 13#11 7#5b9 7#5#9 7b5b9 7b5#9 7b9#11 7#9#11 7b9b13 7#9b13 "
    "m9b5 m11b5 9sus4 13sus4"
)
# Dominants with the root left to the bass player: semitones above it, of which the third or the seventh is lowest.
_ROOTLESS = {(4, 9, 10): "13", (2, 4, 9, 10): "13", (1, 4, 9, 10): "13b9"}
# How much better a chord of each type must fit than a plain triad before it is named.
_RARITY = {
    Quality.MAJOR: 0.0,
    Quality.MINOR: 0.0,
    Quality.DOMINANT7: 0.04,
    Quality.MINOR7: 0.04,
    Quality.MAJOR7: 0.05,
    Quality.DIMINISHED: 0.06,
    Quality.HALF_DIMINISHED: 0.07,
    Quality.SUS4: 0.08,
}
_RARE = 0.1
_ROOT_IN_BASS = 0.12
_TONE_IN_BASS = 0.03


def recognise(pitches: Iterable[int]) -> Chord | None:
    """The chord that these keys finger, with the lowest as its bass. None for no keys, or for a cluster.

    Where chords have the same notes, as C6 and Am7 do, the one whose root is lowest wins, and then the commoner.
    """
    keys = sorted(pitches)
    if not keys:
        return None
    return _recognise(frozenset(key % 12 for key in keys), keys[0] % 12, frozenset(key % 12 for key in keys[1:]))


def best_chord(weights: Sequence[float], bass: int | None = None) -> Chord | None:
    """The chord that best explains twelve pitch-class weights of any scale, over a bass note. None for silence."""
    heard = np.asarray(weights, dtype=np.float64)
    if not heard.any():
        return None
    templates, priors = _templates()
    fits = templates @ heard / np.linalg.norm(heard) + priors[12 if bass is None else bass % 12]
    chord = _CHORDS[int(fits.argmax())]
    return chord.over(bass % 12) if bass is not None and bass % 12 in chord.tones else chord


def plain_triad(weights: Sequence[float], bass: int, before: Chord | None = None) -> Chord | None:
    """The major or minor triad in root position that the pitch classes with any weight spell, and nothing else.

    `bass` is a pitch class. The chord `before` stands for as long as it has that root and all of these tones.
    """
    tones = frozenset(tone for tone, weight in enumerate(weights) if weight)
    if before and before.root == bass and tones.issubset(before.tones):
        return before
    spelled = _fingerings()[0].get(tones, ())
    return next((chord for chord in spelled if chord.root == bass and chord.quality in _TRIAD_QUALITIES), None)


@lru_cache(maxsize=4096)
def _recognise(tones: frozenset[int], bass: int, upper: frozenset[int]) -> Chord | None:
    whole, short = _fingerings()
    named = whole.get(tones) or short.get(tones)
    if named:
        chord = next((chord for chord in named if chord.root == bass), named[0])
        # Two keys are a shorthand for a chord, not a wish for its inversion.
        return chord if len(tones) < 3 else chord.over(bass)
    rooted, inverted = _COLOURED_FINGERINGS
    steps = frozenset((tone - bass) % 12 for tone in tones)
    # F over G is a better name than G9sus4, but B half-diminished over G is only G9.
    if steps in rooted and (upper not in whole or steps & {3, 4}):
        return rooted[steps].transposed(bass)
    without_ninth = tones - {(bass + 2) % 12}
    for chord in whole.get(without_ninth) or short.get(without_ninth) or []:
        if chord.root == bass and upper not in whole and len(without_ninth) > 2:
            return Chord(bass, chord.quality, None, frozenset({Colour.NINTH}))
    # A suspended chord over its own third is an inverted add9.
    if upper in whole and not (steps in inverted and whole[upper][0].quality in (Quality.SUS2, Quality.SUS4)):
        return whole[upper][0].over(bass)
    if steps in inverted:
        return inverted[steps].transposed(bass)
    if len(tones) > 6:
        return None
    nearest = best_chord([float(tone in tones) for tone in range(12)], bass)
    return nearest if nearest and len(tones.intersection(nearest.tones)) >= 3 else None


def _coloured_fingerings() -> tuple[dict[frozenset[int], Chord], dict[frozenset[int], Chord]]:
    """Chords by their semitones above a bass of C: those that its bass gives away, and inversions.

    A hand may leave out a perfect fifth, and the ninth of an eleventh or thirteenth, while four tones remain.
    """
    chords = [parse_chord(f"C{suffix}") for suffix in _COLOURED.split()]
    rooted: dict[frozenset[int], Chord] = {}
    inverted: dict[frozenset[int], Chord] = {}
    for left_out in (set[int](), {7}, {2}, {2, 7}):
        for chord in chords:
            steps = frozenset(chord.intervals) - left_out
            if len(steps) > 3 and (2 not in left_out or stacked(chord.colours)[0] > 9):
                rooted.setdefault(steps, chord)
    for shape, suffix in _ROOTLESS.items():
        for lowest in (4, 10):
            rooted[frozenset((step - lowest) % 12 for step in shape)] = parse_chord(f"C{suffix}").transposed(-lowest)
    for chord in chords:
        if chord.colours == {Colour.NINTH}:
            for lowest in chord.quality.intervals[1:]:
                moved = chord.over(lowest).transposed(-lowest)
                inverted.setdefault(frozenset(moved.tones), moved)
    return rooted, inverted


# Built now, so that no player's chord waits for it.
_COLOURED_FINGERINGS = _coloured_fingerings()


@cache
def _fingerings() -> tuple[dict[frozenset[int], list[Chord]], dict[frozenset[int], list[Chord]]]:
    """The chords that each set of pitch classes spells in full, and in short."""
    whole: dict[frozenset[int], list[Chord]] = {}
    short: dict[frozenset[int], list[Chord]] = {}
    for chord in _CHORDS:
        whole.setdefault(frozenset(chord.tones), []).append(chord)
    for steps, quality in _SHORTHAND.items():
        for root in range(12):
            short.setdefault(frozenset((root + step) % 12 for step in steps), []).append(Chord(root, quality))
    return whole, short


@cache
def _templates() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A unit vector for each chord, and each chord's head start over each bass (the last row is for no bass)."""
    templates = np.zeros((len(_CHORDS), 12))
    priors = np.zeros((13, len(_CHORDS)))
    for index, chord in enumerate(_CHORDS):
        templates[index, list(chord.tones)] = len(chord.tones) ** -0.5
        priors[list(chord.tones), index] = _TONE_IN_BASS
        priors[chord.root, index] = _ROOT_IN_BASS
        priors[:, index] -= _RARITY.get(chord.quality, _RARE)
    return templates, priors
