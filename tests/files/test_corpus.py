import shutil
from dataclasses import replace

import pytest

from accompanist.errors import AccompanistError
from accompanist.files import walk
from accompanist.files.corpora.corpus import read_corpus
from accompanist.files.corpora.lead_sheets import read_lead_sheet
from accompanist.files.midi.writer import midi_bytes
from accompanist.files.read import read_score
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Meter
from accompanist.music.score import Note, Part, Score

TRIADS = [(45, 48, 52), (50, 53, 57), (40, 44, 47), (45, 48, 52)]


def song(starts):
    """An A minor tune over block chords that change at these places."""
    spans = list(zip(starts, [*starts[1:], starts[-1] + 4], strict=True))
    chords = [Note(*span, pitch) for bar, span in enumerate(spans) for pitch in TRIADS[bar % 4]]
    melody = [Note(*span, TRIADS[bar % 4][0] + 24) for bar, span in enumerate(spans)]
    return midi_bytes(Score((Part("", tuple(chords)), Part("", tuple(melody)))))


def only_sheet(tmp_path, data):
    (tmp_path / "song.mid").write_bytes(data)
    (sheet,) = read_corpus([tmp_path]).sheets
    return sheet


def test_a_chord_track_is_named_and_the_key_found():
    sheet = read_lead_sheet(song(range(0, 16, 4)))
    assert [span.chord.symbol() for span in sheet.chords] == ["Am", "Dm", "E", "Am"]
    assert (sheet.key, sheet.melody[1].pitch) == (Key(9, Mode.MINOR), 74)


def test_bar_lines_are_moved_to_the_chords_and_a_short_bar_is_found(tmp_path):
    true = [*range(0, 36, 4), *range(34, 70, 4)]
    sheet = only_sheet(tmp_path, song([start + 1.5 for start in true]))
    assert [span.start for span in sheet.chords] == [note.start for note in sheet.melody] == true
    assert sheet.timeline.meters == ((0, Meter()), (32, Meter(2, 4)), (34, Meter()))


def test_right_bar_lines_are_left_alone(tmp_path):
    data = song([4, 8, 11.5, 16, 18, 20, 24, 27, 32, 36, 40])
    assert only_sheet(tmp_path, data) == replace(read_lead_sheet(data), title="song")


def test_a_folder_of_everything(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/A.MID").write_bytes(song([0, 4]))
    (tmp_path / "inner/loop").symlink_to(tmp_path)
    (tmp_path / "._A.mid").write_bytes(b"\0")
    (tmp_path / "notes.txt").write_text("not music")
    (tmp_path / "broken.xml").write_text("<score")
    (tmp_path / "book.abc").write_text('X:1\nK:C\n"C"C8|\n\nX:2\nT:Bare\nK:C\nC8|')
    sheets, skipped = read_corpus([tmp_path, tmp_path / "inner"])
    assert [sheet.title for sheet in sheets] == ["book1", "A"]
    assert [(path.name, reason[:20]) for path, reason in skipped] == [
        ("book.abc", "'Bare' has no chords"), ("broken.xml", "is not well-formed X"),
    ]  # fmt: skip
    with pytest.raises(AccompanistError, match="no such file or folder"):
        read_corpus([tmp_path / "missing"])


def test_workers_keep_the_order_and_the_reasons(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "_WORTH_WORKERS_SECONDS", 0)
    monkeypatch.setattr(walk, "_TRIAL_SECONDS", 0)
    for number in range(6):
        (tmp_path / f"{number}.mid").write_bytes(song([number]) if number != 4 else b"")
    scores, skipped = walk.map_files(read_score, walk.find_files([tmp_path]))
    assert [score.end for score in scores] == [4, 5, 6, 7, 9]
    assert skipped == [(tmp_path / "4.mid", "is empty. Choose a file with music in it.")]


def test_pop909_with_and_without_corrections(shared, tmp_path):
    folder = shared / "corpora/lead-sheets/train/pop909"
    shutil.copytree(folder / "003", tmp_path / "003")
    (labelled,) = read_corpus([tmp_path]).sheets
    (tmp_path / "POP909_processed").mkdir()
    shutil.copy(folder / "POP909_processed/003.mid", tmp_path / "POP909_processed/003 .mid")
    (corrected,), skipped = read_corpus([tmp_path])
    assert not skipped and labelled.chords != corrected.chords
    for sheet in (labelled, corrected):
        assert (sheet.title, sheet.key.sharps, len(sheet.accompaniment)) == ("pop003", -2, 1103)
        assert (sheet.chords[0].start % 4, sheet.chords[0].chord.family) == (0, (7, True))
        assert sheet.melody[0].start - sheet.chords[0].start == pytest.approx(32.5, abs=0.05)
