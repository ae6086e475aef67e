"""Putting a chord's third in the bass, where that makes the bass line move by step."""

from accompanist.music.chords import Chord, Quality

_INVERTED = (Quality.MAJOR, Quality.MINOR, Quality.DOMINANT7)
_STEPS = {1: 1, 2: 1, 10: -1, 11: -1}
"""Semitones up, and the direction of that step."""


def may_pass(before: Chord, chord: Chord, melody_pitch: int | None) -> bool:
    """Its third is a step from the last bass note, and is not the melody's note, which it would double."""
    if chord.quality not in _INVERTED or before.slash is not None or before.root == chord.root:
        return False
    third = chord.tones[1]
    doubled = melody_pitch is not None and melody_pitch % 12 == third
    return (third - before.bass) % 12 in _STEPS and not doubled


def passing(before: Chord, chord: Chord, after: Chord) -> Chord:
    """Of a chord that `may_pass`: inverted if the line goes on the same way to the next bass, as in C, G/B, Am."""
    third = chord.tones[1]
    goes_on = _STEPS.get((after.bass - third) % 12) == _STEPS[(third - before.bass) % 12]
    return Chord(chord.root, chord.quality, third) if goes_on else chord
