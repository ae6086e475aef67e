from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring, tostring

import music21
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accompanist.errors import AccompanistError
from accompanist.files.musicxml.writer import compressed, musicxml_bytes
from accompanist.files.notation.bars import fermatas
from accompanist.files.read import read_score, read_scores
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Meter
from accompanist.music.score import ChordSpan, Note, Part, Score
from accompanist.music.timeline import Timeline

CHORALE = Path(music21.__file__).parent / "corpus/bach/bwv66.6.mxl"
METERS = st.sampled_from([Meter(*pair) for pair in ((4, 4), (3, 4), (2, 2), (6, 8), (12, 8), (7, 8), (5, 4), (3, 16))])


def solo(*notes, meter=None, **fields):
    return Score(
        (Part("", tuple(sorted(Note(*note) for note in notes))),), Timeline.steady(100, meter or Meter()), **fields
    )


def values(score):
    return " ".join(
        ("r:" if note.find("rest") is not None else "")
        + note.findtext("type", "bar")
        + "." * len(note.findall("dot"))
        + "3" * len(note.findall("time-modification"))
        + "~" * len(note.findall("tie[@type='start']"))
        for note in fromstring(musicxml_bytes(score)).iter("note")
    )


def heard_by_music21(path):
    parts = music21.converter.parse(path, forceSource=True).toSoundingPitch().stripTies()
    notes = (note for note in parts.recurse().notes if note.quarterLength)
    return sorted((pitch.midi, round(float(note.quarterLength), 2)) for note in notes for pitch in note.pitches)


def heard(score):
    return sorted((note.pitch, round(note.end - note.start, 2)) for part in score.parts for note in part.notes)


def test_a_chorale_is_read_and_written_as_music21_has_it(tmp_path):
    score = read_score(CHORALE)
    assert heard(score) == heard_by_music21(CHORALE)
    assert (score.key, score.parts[0].notes[0].start, fermatas(score)[:2]) == (Key(6, Mode.MINOR), 3, (6, 10))
    (tmp_path / "a.mxl").write_bytes(compressed(musicxml_bytes(score)))
    assert read_score(tmp_path / "a.mxl") == score
    ours, his = (music21.converter.parse(path, forceSource=True) for path in (tmp_path / "a.mxl", CHORALE))
    assert [str(p) for p in ours.stripTies().pitches] == [str(p) for p in his.stripTies().pitches]
    assert [type(part.flatten().clef).__name__ for part in ours.parts][1:] == [
        "TrebleClef",
        "Treble8vbClef",
        "BassClef",
    ]


@pytest.mark.parametrize(
    ("score", "written"),
    [
        (solo((0, 1, 60), (1, 3, 60), (3, 5.5, 60)), "quarter half quarter~ quarter. r:eighth r:half"),
        (solo((0, 1.5, 60), (1.5, 2.5, 60), (2.5, 4, 60)), "quarter. eighth~ eighth quarter."),
        (solo((0, 2 / 3, 60), (2 / 3, 2, 60), (8, 12, 60)), "quarter3 eighth3~ quarter r:half r:bar whole"),
        (solo((0, 1, 60), (1, 2, 60), (2, 6, 60), meter=Meter(6, 8)), "quarter eighth~ eighth quarter~ half."),
        (solo((2, 3, 60), (3, 5, 60), meter=Meter(3, 4)), "quarter half"),
        (solo((0.03, 0.91, 60), (0.97, 1.56, 62), (1.53, 1.9, 64), (2.04, 3.7, 65)), "quarter eighth eighth half"),
        (solo((0, 0.3, 60), (0.35, 0.62, 62), (0.69, 0.95, 64), meter=Meter(1, 4)), "eighth3 eighth3 eighth3"),
    ],
)
def test_note_values_show_the_beat(score, written):
    assert values(score) == written


@given(st.dictionaries(st.integers(30, 90), st.tuples(st.integers(0, 50), st.integers(1, 30)), min_size=1), METERS)
def test_any_polyphony_on_sixteenths_comes_back(spans, meter):
    score = solo((0, 1, 91), *((a / 4, (a + length) / 4, pitch) for pitch, (a, length) in spans.items()), meter=meter)
    back = read_score(musicxml_bytes(score))
    assert sorted(note for part in back.parts for note in part.notes) == list(score.parts[0].notes)


@given(st.lists(st.tuples(st.floats(0, 12), st.floats(0.001, 3)), min_size=1, max_size=30), METERS)
def test_any_playing_fills_its_bars_and_loses_no_note(spans, meter):
    score = solo((0, 13, 20), *((a, a + length, 60 + n) for n, (a, length) in enumerate(spans)), meter=meter)
    back = read_score(musicxml_bytes(score))
    starts = {note.pitch: note.start for part in back.parts for note in part.notes}
    assert back.timeline.meters == ((0, meter),)
    assert all(abs(starts[note.pitch] - note.start) <= 0.26 for note in score.parts[0].notes)


def test_chords_drums_and_users_text_come_back():
    chords = tuple(
        ChordSpan(2 * n, 2 * n + 2, Chord(n % 12, quality, (n + 7) % 12)) for n, quality in enumerate(Quality)
    )
    last = ChordSpan(32, 36, Chord(9))
    score = solo((0, 36, 60), chords=(*chords[:3], *chords[4:], last), key=Key(2, Mode.MINOR), title='<b> & "x"\x07')
    score = replace(score, parts=(*score.parts, Part("</a>", (Note(0, 1, 36), Note(1, 2, 42)), channel=9)))
    back = read_score(musicxml_bytes(score))
    assert (back.parts, back.chords, back.title) == (score.parts, score.chords, '<b> & "x"')


def test_format_tests(shared):
    for path in (shared / "corpora/format-tests/musicxml").iterdir():
        if b"<pitch>" not in path.read_bytes() and path.suffix != ".mxl":
            with pytest.raises(AccompanistError, match="has no notes"):
                read_score(path)
        # music21 puts a note with no staff on both staves.
        elif not path.name.startswith("02e"):
            assert heard(read_score(path, repeats=False)) == heard_by_music21(path), path.name


@pytest.mark.parametrize(
    ("name", "bars"),
    [
        ("45a-SimpleRepeat", "111112"),
        ("45b-RepeatWithAlternatives", "12134"),
        ("45c-RepeatMultipleTimes", "123232323234567456745678"),
        ("45d-Repeats-Nested-Alternatives", "121345167891a1bc"),
        ("45e-Repeats-Nested-Alternatives", "12134556768989a"),
    ],
)
def test_repeats(shared, name, bars):
    root = fromstring((shared / f"corpora/format-tests/musicxml/{name}.xml").read_bytes())
    for number, measure in enumerate(root.iter("measure"), 1):
        pitch = f"<pitch><step>C</step><alter>{number}</alter><octave>4</octave></pitch>"
        measure.find("note").insert(0, fromstring(pitch))
    assert "".join(f"{note.pitch - 60:x}" for note in read_score(tostring(root)).parts[0].notes) == bars


def test_a_quartet_comes_apart_into_movements(shared):
    movements = read_scores(shared / "corpora/haydn/string_quartet_in_a_major__hob_iii24__op_9_no_6.mxl")
    assert [len(movement.parts) for movement in movements] == [4] * 4
    assert [str(movement.timeline.meters[0][1]) for movement in movements[:2]] == ["6/8", "3/4"]
