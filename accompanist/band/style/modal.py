"""An intro or ending for a mode that a style has not written one for, made from its major or minor one."""

from accompanist.band.style.notation import Progression
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode

# Where a chord goes that does not belong to the mode, by the semitones from the tonic to its root. A dominant becomes
# the mode's own way home, and a subdominant a chord that leads to that.
_ROOTS = {
    Mode.DORIAN: (0, 10, 2, 3, 3, 5, 5, 10, 3, 3, 10, 10),
    Mode.MIXOLYDIAN: (0, 10, 2, 7, 7, 5, 5, 10, 5, 9, 10, 10),
    Mode.PHRYGIAN: (0, 1, 10, 3, 3, 5, 5, 1, 8, 8, 10, 1),
    Mode.PHRYGIAN_DOMINANT: (0, 1, 10, 5, 5, 5, 5, 1, 5, 5, 10, 1),
    Mode.BLUES: (0, 7, 5, 0, 0, 5, 5, 7, 5, 0, 7, 7),
}
_BY_INTERVALS = {quality.intervals: quality for quality in Quality}
_PHRYGIAN_CADENCES = (1, 10)


def in_mode(progression: Progression, mode: Mode) -> Progression:
    """Both are on C. Chords that belong to the mode stay, and in a blues all become I7, IV7 or V7."""
    chords = [_fitted(chord, mode) for bar in progression for chord in bar]
    away = [index for index, chord in enumerate(chords) if chord.root]
    if away and 1 in mode.steps and chords[away[-1]].root not in _PHRYGIAN_CADENCES:
        chords[away[-1]] = Chord(1)
    following = iter(chords)
    return tuple(tuple(next(following) for _ in bar) for bar in progression)


def _fitted(chord: Chord, mode: Mode) -> Chord:
    root, scale = _ROOTS[mode][chord.root], Key(0, mode).ladder
    if chord.quality is Quality.POWER:
        return Chord(root, Quality.POWER)
    if mode is Mode.BLUES:
        return Chord(root, Quality.DOMINANT7)
    if set(chord.tones) <= set(scale) and 7 in chord.intervals:
        return chord
    steps = tuple((scale[(scale.index(root) + degree) % 7] - root) % 12 for degree in (0, 2, 4, 6))
    # A dominant's seventh was there to lead home, and a new dominant seventh would lead out of the mode.
    rich = len(chord.quality.intervals) > 3 and chord.quality is not Quality.DOMINANT7
    seventh = rich and _BY_INTERVALS.get(steps) in (Quality.MINOR7, Quality.MAJOR7)
    return Chord(root, _BY_INTERVALS[steps if seventh else steps[:3]])
