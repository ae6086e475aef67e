"""Modes and coloured chords, through each format that can hold them."""

import music21
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accompanist.files.charts.chart import chart_text, parse_chart
from accompanist.files.midi.writer import midi_bytes
from accompanist.files.musicxml.writer import musicxml_bytes
from accompanist.files.read import read_score
from accompanist.music.keys import Key, Mode
from accompanist.music.score import ChordSpan, Note, Part, Score
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline
from tests.chords import CHORDS, KEYS


def sheet(chords, key):
    spans = tuple(ChordSpan(4 * bar, 4 * bar + 4, chord) for bar, chord in enumerate(chords))
    return Score((Part("tune", (Note(0, spans[-1].end, 60 + key.tonic),)),), Timeline(), spans, key)


@pytest.mark.parametrize("write", [midi_bytes, musicxml_bytes])
@given(chords=st.lists(CHORDS, min_size=1, max_size=6, unique=True), key=KEYS.filter(lambda key: key != Key(key.tonic)))
def test_a_score_keeps_its_mode_and_its_chords(write, chords, key):
    score = sheet(chords, key)
    back = read_score(write(score))
    assert (back.key, back.chords) == (key, score.chords)


@given(st.lists(CHORDS, min_size=1, max_size=6), KEYS)
def test_a_chart_keeps_its_chords(chords, key):
    assert parse_chart(chart_text([[chord] for chord in chords], key)).bars == tuple((chord,) for chord in chords)


def test_a_space_among_a_chart_s_colours_begins_no_comment():
    chart = parse_chart("| C7(b9, #11) | F6/9 / G5 / | # two bars (1, 2)")
    assert [[chord.symbol() for chord in bar] for bar in chart.bars] == [["C7b9#11"], ["F6/9", "F6/9", "G5", "G5"]]


@pytest.mark.parametrize("mode", [Mode.DORIAN, Mode.PHRYGIAN_DOMINANT, Mode.BLUES])
def test_music21_reads_our_signature_and_colours(mode):
    chords = [parse_chord(symbol) for symbol in ("C5", "Cadd9", "C6/9", "Cm11", "C7b9", "C7#5", "Cmaj9", "C9sus4")]
    theirs = music21.converter.parseData(musicxml_bytes(sheet(chords, Key(2, mode))).decode()).flatten()
    assert theirs.getElementsByClass("KeySignature")[0].sharps == Key(2, mode).sharps
    found = [{pitch.pitchClass for pitch in symbol.pitches} for symbol in theirs.getElementsByClass("ChordSymbol")]
    assert found == [set(chord.tones) for chord in chords]


@pytest.mark.parametrize(
    ("field", "key"),
    [
        ("Ador", "A dorian"), ("D Mixolydian", "D mixolydian"), ("Ephr", "E phrygian"), ("D =c", "D mixolydian"),
        ("Dphr ^f", "D phrygian dominant"), ("D exp _b _e ^f", "D phrygian dominant"), ("Am ^g", "A minor"),
    ],
)  # fmt: skip
def test_abc_modes_and_colours(field, key):
    score = read_score(f'X:1\nL:1/4\nK:{field}\n"Am9"ABcd|"D13"e4|"E7(#9)"d4|"A5"A4|]'.encode())
    assert str(score.key) == key
    assert [span.chord.symbol() for span in score.chords] == ["Am9", "D13", "E7#9", "A5"]
