import mir_eval
import pytest
from hypothesis import given, settings

from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode
from accompanist.music.symbols import parse_chord
from tests.chords import CHORDS


@pytest.mark.parametrize("quality", Quality)
def test_mir_eval_reads_our_labels_as_our_tones(quality):
    for root in range(12):
        chord = Chord(root, quality, slash=(root + quality.intervals[1]) % 12)
        found, bitmap, bass = mir_eval.chord.encode(chord.label(), reduce_extended_chords=True)
        assert {(found + step) % 12 for step in bitmap.nonzero()[0]} == set(chord.tones)
        assert (found + bass) % 12 == chord.bass


@settings(max_examples=300)
@given(CHORDS)
def test_mir_eval_reads_colours_too(chord):
    root, bitmap, _ = mir_eval.chord.encode(chord.label(), reduce_extended_chords=True)
    assert {(root + step) % 12 for step in bitmap.nonzero()[0]} == {*chord.tones, chord.bass}


@pytest.mark.parametrize(
    ("chord", "key", "symbol", "numeral"),
    [
        (Chord(1, Quality.MINOR7), Key(9), "C#m7", "iii7"),
        (Chord(1), Key(5), "Db", "bVI"),
        (Chord(11, Quality.HALF_DIMINISHED), Key(9, Mode.MINOR), "Bm7b5", "iiø7"),
        (Chord(2, Quality.DOMINANT7, 6), Key(7), "D7/F#", "V7"),
        (parse_chord("Bm9b5"), Key(9, Mode.MINOR), "Bm9b5", "iiø9"),
        (parse_chord("Dm9"), Key(0), "Dm9", "ii9"),
        (Chord(0), Key(2, Mode.DORIAN), "C", "bVII"),
        (Chord(5), Key(4, Mode.PHRYGIAN), "F", "bII"),
        (Chord(8, Quality.DIMINISHED), Key(4, Mode.PHRYGIAN_DOMINANT), "G#dim", "iii°"),
        (Chord(3, Quality.POWER), Key(0, Mode.BLUES), "Eb5", "bIII5"),
    ],
)
def test_chords_are_spelled_in_the_key(chord, key, symbol, numeral):
    assert (chord.symbol(key), chord.numeral(key)) == (symbol, numeral)
