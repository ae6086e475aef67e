from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accompanist.api import tunes
from accompanist.api.four_part import four_part, train_chorale
from accompanist.arrange.chorale.layout import RANGES, VOICES
from accompanist.errors import AccompanistError, UsageError
from accompanist.files.midi.writer import midi_bytes
from accompanist.files.musicxml.writer import musicxml_bytes
from accompanist.files.notation.bars import fermatas
from accompanist.music.keys import Key, Mode
from accompanist.music.score import Note, Part, Score
from accompanist.network.store import load_network, save_network
from accompanist.training.chorale import bach_folder
from benchmarks.part_writing import parallels, sonorities

HYMN = b"X:1\nT:Old Hundredth\nM:4/4\nL:1/4\nK:G\nG|GFED|GAHBB|BBAG|cBHAG|ABAG|EFHGd|BGAc|BAHG|]\n"


def assert_singable(score):
    assert [part.name for part in score.parts] == ["Soprano", "Alto", "Tenor", "Bass"]
    for voice, part in zip(VOICES[1:], score.parts[1:], strict=True):
        assert all(RANGES[voice][0] <= note.pitch <= RANGES[voice][1] for note in part.notes)
    assert (sonorities(score) > 0).all()
    assert parallels(score).tolist() == [0, 0]


@pytest.mark.parametrize("chord_nodes", [True, False])
def test_a_hymn_is_set_note_against_note_with_a_cadence_at_each_fermata(chord_nodes):
    score = four_part(HYMN, chord_nodes=chord_nodes)
    assert_singable(score)
    assert (score.title, score.key) == ("Old Hundredth", Key(7))
    chords = sonorities(score)
    assert chords[:8, 0].tolist() == [67, 67, 66, 64, 62, 67, 69, 71]
    assert [len(part.notes) for part in score.parts] == [32] * 4
    assert (np.diff(chords) <= 0).all()
    closes = sonorities(score, np.array(fermatas(score)))
    assert len(closes) == 4
    assert np.isin((closes - closes[:, 3:]) % 12, (0, 3, 4, 7)).all()
    assert (chords[-2:, 3] % 12).tolist() == [2, 7]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(40, 95), st.sampled_from([0.25, 0.5, 1, 1.5, 4]), st.booleans()), min_size=1))
def test_any_line_gets_parts_in_range_and_no_parallels(steps):
    notes, start = [], 0.0
    for pitch, length, rest in steps:
        notes.append(Note(start, start + length, pitch))
        start += length + rest
    assert_singable(four_part(midi_bytes(Score((Part("", tuple(notes)),)))))


def test_the_counter_of_parallels_finds_them_however_they_would_be_spelled():
    lines = [(63, 65), (56, 58), (44, 46)]
    score = Score(tuple(Part("", (Note(0, 1, first), Note(1, 2, second))) for first, second in lines))
    assert parallels(score).tolist() == [2, 1]


def test_music21_reads_a_minor_setting_with_sharp_leading_notes():
    from music21 import converter

    minor = b"X:1\nM:4/4\nL:1/4\nK:Am\nABcd|e2e2|dcBB|A4|]\n"
    parts = converter.parseData(musicxml_bytes(four_part(minor)).decode()).parts
    names = {pitch.name for part in parts for pitch in part.pitches}
    assert len(parts) == 4
    assert "G#" in names
    assert not names & {"A-", "D-", "G-"}


def test_the_key_may_be_named():
    assert four_part(HYMN, key="e minor").key == four_part(HYMN, key=Key(4, Mode.MINOR)).key == Key(4, Mode.MINOR)
    with pytest.raises(UsageError, match="not a key"):
        four_part(HYMN, key="H")


def test_a_tune_keeps_its_key_unless_asked_to_fit_the_soprano():
    wide = b"X:1\nM:4/4\nL:1/4\nK:G\nDGBd|gbaf|g4|]\n"
    assert four_part(wide).key == Key(7)
    fitted = four_part(wide, transpose=True)
    assert (fitted.key, max(note.pitch for note in fitted.parts[0].notes)) == (Key(5), RANGES["soprano"][1])


def test_too_long_a_tune_is_refused(monkeypatch):
    monkeypatch.setattr(tunes, "MAX_TUNE_NOTES", 31)
    with pytest.raises(AccompanistError, match="limit of 31 melody notes"):
        four_part(HYMN)


def test_a_model_that_lacks_a_table_is_reported(tmp_path):
    network = load_network("chorale")
    save_network(replace(network, variables=network.variables[:-1]), tmp_path / "short.npz")
    with pytest.raises(AccompanistError, match=r"short\.npz: damaged"):
        four_part(HYMN, model=tmp_path / "short.npz")


def test_a_model_learned_from_a_few_files_is_used(tmp_path):
    (tmp_path / "tune.abc").write_bytes(HYMN)
    lines = []
    train_chorale([*sorted(bach_folder().glob("bwv25?.mxl")), tmp_path], tmp_path / "few.npz", report=lines.append)
    assert any("tune.abc: is not in four parts" in line for line in lines)
    assert load_network("chorale", tmp_path / "few.npz").metadata["pieces"] == 10
    score = four_part(HYMN, model=tmp_path / "few.npz")
    assert_singable(score)
    assert score.parts != four_part(HYMN).parts


def test_training_needs_four_parts_and_spares_its_input(tmp_path):
    (tmp_path / "tune.abc").write_bytes(HYMN)
    with pytest.raises(AccompanistError, match="no music in four parts"):
        train_chorale([tmp_path], tmp_path / "model.npz")
    with pytest.raises(UsageError, match="also an input"):
        train_chorale([tmp_path], tmp_path / "tune.abc")
