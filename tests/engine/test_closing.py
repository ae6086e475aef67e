import pytest

import accompanist
from accompanist.engine.routing.closing import final_chord
from accompanist.music.keys import parse_key
from accompanist.music.pitch import parse_pitch_class
from accompanist.music.symbols import parse_chord


@pytest.mark.parametrize(
    ("key", "sounding", "note", "last"),
    [
        ("C", "G7", "C", "C"), ("C", "Am", "A", "Am"), ("C", "G", "G", None), ("Am", "A5", "E", "Am"),
        ("D dorian", "C", "D", "Dm"), ("D dorian", "C", "C", None), ("G mixo", "C", "C", None),
        ("E hijaz", "E", "G#", "E"), ("C blues", "F7", "C", "C7"), ("C blues", "C7", "Eb", "C7"),
        ("C blues", "F7", "F", None), ("C blues", "F7", "A", None),
    ],
)  # fmt: skip
def test_the_last_chord(key, sounding, note, last):
    assert final_chord(parse_pitch_class(note), parse_chord(sounding), parse_key(key)) == (last and parse_chord(last))


@pytest.mark.parametrize("key", [None, "C", "C blues"])
def test_a_charted_blues_ends_on_its_tonic(shared, key):
    settings = {"harmony.chart": shared / "cases/charts/blues.txt"}
    music = accompanist.render(shared / "cases/takes/blues-ending.mid", key=key, settings=settings)
    parts = {part.name: part.notes for part in music.instruments}
    assert parts["bass"][-1].pitch % 12 == 0
    assert 4 in {note.pitch % 12 for note in parts["chords"] if note.start > parts["bass"][-1].start - 0.1}
