"""Any chord at all, for property tests."""

from hypothesis import strategies as st

from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode
from accompanist.music.symbols import Steps, chord_of

PITCH_CLASSES = st.integers(0, 11)
_CORES = st.sampled_from([set(quality.intervals) for quality in Quality]) | st.sets(PITCH_CLASSES, max_size=5)
_STEPS = st.builds(Steps, _CORES, st.sets(st.sampled_from((1, 2, 3, 4, 5, 6, 8, 9)), max_size=3))
CHORDS: st.SearchStrategy[Chord] = st.builds(chord_of, PITCH_CLASSES, _STEPS, st.none() | PITCH_CLASSES)
KEYS = st.builds(Key, PITCH_CLASSES, st.sampled_from(Mode))
USUAL_SUFFIXES = (
    "5", "add9", "madd9", "add11", "6/9", "m6/9", "9", "m9", "maj9", "mMaj9", "11", "m11", "13", "m13", "maj13", "7b9",
    "7#9", "7b5", "7#5", "7#11", "7b13", "13b9", "13#11", "7#5#9", "7alt", "maj7#11", "maj7#5", "m9b5", "9sus4",
    "7sus2",
)  # fmt: skip
