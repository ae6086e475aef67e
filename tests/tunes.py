"""Small melodies for tests, as (pitch, beats) pairs."""

from accompanist.harmony.playback import perform
from accompanist.music.beat_grid import BeatGrid
from accompanist.music.meter import Beat
from accompanist.music.score import Note
from accompanist.music.timeline import Timeline

# "Twinkle, twinkle, little star" in C major, and "Korobeiniki" in A minor.
_STAR = [(60, 1), (60, 1), (67, 1), (67, 1), (69, 1), (69, 1), (67, 2)]
_WONDER = [(65, 1), (65, 1), (64, 1), (64, 1), (62, 1), (62, 1), (60, 2)]
_ABOVE = [(67, 1), (67, 1), (65, 1), (65, 1), (64, 1), (64, 1), (62, 2)]
TWINKLE = _STAR + _WONDER + _ABOVE + _ABOVE + _STAR + _WONDER
KOROBEINIKI = [
    (76, 1), (71, 0.5), (72, 0.5), (74, 1), (72, 0.5), (71, 0.5), (69, 1), (69, 0.5), (72, 0.5), (76, 1), (74, 0.5),
    (72, 0.5), (71, 1.5), (72, 0.5), (74, 1), (76, 1), (72, 1), (69, 1), (69, 2), (74, 1.5), (77, 0.5), (81, 1),
    (79, 0.5), (77, 0.5), (76, 1.5), (72, 0.5), (76, 1), (74, 0.5), (72, 0.5), (71, 1.5), (72, 0.5), (74, 1), (76, 1),
    (72, 1), (69, 1), (69, 2),
]  # fmt: skip


def _dotted(*pitches):
    return list(zip(pitches, (1.5, 0.5, 1, 1), strict=False))


# In F and in 4/4, in A minor and in 3/4, each with one beat of pickup; and a waltz in C with none.
_SYNE = [*_dotted(72, 69, 69, 65), *_dotted(67, 65, 67, 69), *_dotted(65, 62, 62, 60), (65, 3)]
AULD_LANG_SYNE = [
    (60, 1), *_dotted(65, 64, 65, 69), *_dotted(67, 65, 67, 69), *_dotted(65, 65, 69, 72), (74, 3), (74, 1), *_SYNE,
    (74, 1), *_dotted(72, 69, 69, 65), *_dotted(67, 65, 67, 74), *_dotted(72, 69, 69, 72), (74, 3), (77, 1), *_SYNE,
]  # fmt: skip
_ALAS = [(69, 1), (72, 2), (74, 1), *_dotted(76, 77, 76), (74, 2), (71, 1), *_dotted(67, 69, 71)]
GREENSLEEVES = [
    *_ALAS, (72, 2), (69, 1), *_dotted(69, 68, 69), (71, 2), (68, 1), (64, 2),
    *_ALAS, *_dotted(72, 71, 69), *_dotted(68, 66, 68), (69, 5),
]  # fmt: skip
_LIEBER = [(79, 1.5), (81, 0.5), (79, 0.5), (77, 0.5), (76, 1), (72, 1), (72, 1), (74, 1), (67, 1), (67, 1)]
_HIN = [(76, 1), (72, 1), (72, 1)]
AUGUSTIN = [*_LIEBER, *_HIN, *_LIEBER, (72, 3), *(_LIEBER[-3:] + _HIN) * 2, *_LIEBER, *_HIN, *_LIEBER, (72, 3)]
_RIFF = [(67, 0.5), (70, 0.5), (72, 1), (72, 0.5), (70, 0.5), (67, 1), (66, 0.5), (65, 0.5), (63, 1), (60, 2)]
BLUES = [
    *_RIFF * 4, (67, 1), (67, 0.5), (70, 0.5), (74, 1), (67, 1), (65, 1), (65, 0.5), (63, 0.5), (65, 1), (63, 1),
    (60, 0.5), (63, 0.5), (60, 0.5), (58, 0.5), (60, 2), (60, 4),
]  # fmt: skip
_WHAT = [0.5, 0.25, 0.25, 0.5, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5]
DRUNKEN_SAILOR = [
    *zip([69] * 7 + [62, 65, 69], _WHAT, strict=True), *zip([67] * 7 + [60, 64, 67], _WHAT, strict=True),
    *zip([69] * 7 + [71, 72, 74], _WHAT, strict=True), (72, 0.5), (69, 0.5), (67, 0.5), (64, 0.5), (62, 1), (62, 1),
]  # fmt: skip
FREYGISH = [
    (64, 1), (65, 0.5), (68, 0.5), (69, 1), (71, 1), (72, 0.5), (71, 0.5), (69, 0.5), (68, 0.5), (71, 2),
    (69, 1), (68, 0.5), (65, 0.5), (68, 1), (64, 1), (65, 0.5), (64, 0.5), (62, 0.5), (65, 0.5), (64, 2),
]  # fmt: skip
# Wide, uneven intervals, so that only a memory could predict it.
ODD_TUNE = [(pitch, 1) for pitch in (60, 67, 64, 72, 65, 69, 62, 71, 67, 74, 64, 69, 60, 65, 71, 62)]


def notes(tune, shift=0, start=0.0):
    result = []
    for pitch, beats in tune:
        if pitch is not None:
            result.append(Note(start, start + beats, pitch + shift))
        start += beats
    return result


def accompany(source, melody, each_beat=lambda beat: None):
    """The chord of each beat, and the pitch that was predicted after each note."""
    chords, guesses = [], []
    for event in perform(source, melody, BeatGrid.around(melody, Timeline())):
        if isinstance(event, Beat):
            each_beat(event)
            chords.append(source.choose())
        else:
            guesses.append(source.expected_pitch())
    return chords, guesses
