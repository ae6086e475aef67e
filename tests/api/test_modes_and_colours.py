import pytest

import accompanist
from accompanist.api.four_part import four_part
from accompanist.errors import UsageError
from accompanist.files.midi.writer import midi_bytes
from accompanist.music.score import Note, Part, Score
from accompanist.music.symbols import parse_chord

DORIAN = b'X:1\nM:4/4\nL:1/4\nK:Ddor\n"Dm9"DFAB|"G13"cBAG|"A5"AcAG|"C6/9"EGEC|"Dm11"DFAB|"G"cBAG|"Cadd9"FEDC|"D5"D4|]'


def test_a_chorale_or_quartet_refuses_a_mode_by_name():
    with pytest.raises(UsageError, match="Give 'D minor'"):
        four_part(DORIAN, key="D dorian")
    with pytest.raises(UsageError, match="Give 'C major'"):
        accompanist.quartet(key="C blues", bars=4)


def test_they_set_a_modal_file_in_the_nearest_key():
    assert str(four_part(DORIAN).key) == "D minor"
    cello = accompanist.quartet(melody=DORIAN, seed=0).instruments[-1]
    assert cello.notes[-1].pitch % 12 == 2


def test_compose_ends_a_modal_tune_on_its_tonic():
    for seed in range(3):
        assert accompanist.compose(DORIAN, bars=8, seed=seed).instruments[0].notes[-1].pitch % 12 == 2


def test_analysis_has_the_stated_mode_and_the_written_colours():
    analysis = accompanist.analyze(DORIAN)
    assert str(analysis.key) == "D dorian"
    assert [beat.chord.numeral(analysis.key) for beat in analysis.beats[:16:4]] == ["i9", "IV13", "V5", "bVII6/9"]


def test_analysis_hears_held_colours_and_not_passing_ones():
    held = [(48, 52, 58, 62), (41, 53, 57, 60), (43, 53, 59, 64), (48, 52, 55, 60)]
    notes = [Note(4 * bar, 4 * bar + 4, pitch) for bar, pitches in enumerate(held) for pitch in pitches]
    score = Score((Part("piano", tuple(sorted([*notes, Note(5, 5.5, 79)]))),))
    chords = [beat.chord for beat in accompanist.analyze(midi_bytes(score)).beats[::4]]
    assert chords == list(map(parse_chord, ("C9", "F", "G13", "C")))


def test_voice_sounds_the_colours():
    chords = next(part for part in accompanist.voice(DORIAN).instruments if part.name == "chords").notes
    bars = [{note.pitch % 12 for note in chords if note.start == start} for start in sorted({n.start for n in chords})]
    assert {5, 0, 4} <= bars[0] and {11, 5, 4} <= bars[1] and bars[2] == {9, 4}
