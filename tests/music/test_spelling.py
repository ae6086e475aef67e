import re
from dataclasses import replace

import pytest

from accompanist.files.musicxml.writer import musicxml_bytes
from accompanist.files.read import read_score
from accompanist.music.fifths import letter_and_alter
from accompanist.music.keys import parse_key
from accompanist.music.spelling import spell_note
from accompanist.music.symbols import parse_chord


@pytest.mark.parametrize(
    ("pitch", "key", "chord", "sounding", "following", "spelled"),
    [
        (68, "Am", None, (), 67, ("G", 1)),
        (65, "F#m", None, (), None, ("E", 1)),
        (67, "G#m", None, (), None, ("F", 2)),
        (68, "C", "E7", (), None, ("G", 1)),
        (68, "C", "Fm", (), None, ("A", -1)),
        (63, "C", None, (59, 63, 66), None, ("D", 1)),
        (63, "C", None, (), 64, ("D", 1)),
        (68, "C", None, (), 67, ("A", -1)),
        (66, "C", None, (), 65, ("F", 1)),
        (63, "C blues", "C7", (), 64, ("E", -1)),
        (66, "C blues", None, (), 65, ("G", -1)),
        (66, "C blues", None, (), 67, ("F", 1)),
        (66, "C blues", None, (), None, ("G", -1)),
        (68, "E hijaz", None, (), None, ("G", 1)),
        (66, "D hijaz", None, (), 63, ("F", 1)),
        (63, "D hijaz", None, (), 66, ("E", -1)),
        (63, "C", "C7#9", (), None, ("D", 1)),
        (61, "C", "C7b9", (), None, ("D", -1)),
    ],
)
def test_spelling(pitch, key, chord, sounding, following, spelled):
    place = spell_note(pitch, parse_key(key), chord and parse_chord(chord), sounding, following, ())
    assert letter_and_alter(place) == spelled


@pytest.mark.parametrize(
    ("tune", "spelled"),
    [
        ("K:C\nF_AG_A F_d_BG|_AGF2 c_AF2|", {"Ab", "Db", "Bb"}),
        ("K:G\nB^ABd ^c^ABF|B^E^F^c d^cB2|", {"A#", "C#", "E#", "F#"}),
    ],
)
def test_a_passage_in_another_key_is_spelled_in_that_key(tune, spelled):
    score = replace(read_score(tune.encode()), key=parse_key(tune[2]))
    altered = re.findall(r"<step>(.)</step><alter>(-?1)", musicxml_bytes(score).decode())
    assert {step + ("#" if alter == "1" else "b") for step, alter in altered} == spelled
