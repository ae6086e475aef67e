import pytest
from hypothesis import given
from hypothesis import strategies as st

from accompanist.music.chords import Chord, Quality
from accompanist.music.pitch import parse_pitch
from accompanist.music.recognition import best_chord, plain_triad, recognise
from accompanist.music.symbols import parse_chord
from tests.chords import USUAL_SUFFIXES


@pytest.mark.parametrize("quality", [quality for quality in Quality if quality is not Quality.POWER])
@given(octaves=st.lists(st.integers(0, 1), min_size=4, max_size=4), doubled=st.booleans())
def test_every_chord_in_every_key_and_inversion(quality, octaves, doubled):
    for root in range(12):
        chord = Chord(root, quality)
        for bass in chord.tones:
            keys = [36 + bass + (tone - bass) % 12 + 12 * up for tone, up in zip(chord.tones, octaves, strict=False)]
            found = recognise({36 + bass, *keys, *([48 + bass] * doubled)})
            assert set(found.tones) == set(chord.tones)
            assert found.bass == bass
            if bass == root:
                assert found == chord


@pytest.mark.parametrize(
    ("keys", "symbol"),
    [
        ("C3", "C"),
        ("D2 D3", "D"),
        ("A2 C3", "Am"),
        ("G2 C3", "C"),
        ("G2 F3", "G7"),
        ("F2 G2", "G7"),
        ("D2 F2 C3", "Dm7"),
        ("E2 G2 C3", "C/E"),
        ("G2 F3 A3 C4", "F/G"),
        ("C2 G2", "C"),
        ("C2 G2 C3", "C"),
        ("C2 G2 D3 E3", "Cadd9"),
        ("E2 G2 C3 D3", "Cadd9/E"),
        ("D2 F2 C3 E3", "Dm9"),
        ("G2 B2 D3 F3 A3", "G9"),
        ("G2 F3 B3 E4", "G13"),
        ("F3 A3 B3 E4", "G13"),
        ("B2 E3 F3 A3", "G13"),
        ("F3 B3 E4", "G13"),
        ("E2 G#2 D3 G3", "E7#9"),
        ("C2 E2 A2 D3", "C6/9"),
        ("F3 A3 C4 E4", "Fmaj7"),
        ("B1 A2 C3 E3", "Am/B"),
    ],
)
def test_shorthand_slash_chords_and_added_ninths(keys, symbol):
    assert recognise(map(parse_pitch, keys.split())).symbol() == symbol


@pytest.mark.parametrize("suffix", sorted(set(USUAL_SUFFIXES) - {"5", "7alt", "7sus2", "9sus4"}))
def test_a_coloured_chord_over_its_root(suffix):
    for root in range(12):
        chord = parse_chord(f"C{suffix}").transposed(root)
        assert recognise(36 + root + step for step in chord.intervals) == chord


def test_no_keys_and_a_forearm_are_no_chord():
    assert recognise([]) is None
    assert recognise(range(36, 50)) is None


def test_best_chord_ignores_a_passing_note_and_lets_the_bass_decide():
    assert best_chord([3, 0, 0.4, 0, 2, 0, 0, 2, 0, 0, 0, 0], 4) == Chord(0, slash=4)
    c_e_g_a = [1, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0]
    assert best_chord(c_e_g_a, 9) == Chord(9, Quality.MINOR7)
    assert best_chord(c_e_g_a, 0).family == (0, False)
    assert best_chord([0] * 12) is None


@pytest.mark.parametrize(
    ("tones", "bass", "before", "named"),
    [((0, 4, 7), 0, None, "C"), ((9, 0, 4), 9, "C", "Am"), ((0, 7), 0, "Cm", "Cm"), ((0, 7), 0, None, None),
     ((0, 4, 7), 4, "C", None), ((0, 4, 7, 10), 0, "C", None), ((0, 3, 6), 0, None, None)],
)  # fmt: skip
def test_a_plain_triad_is_whole_and_in_root_position_or_still_held(tones, bass, before, named):
    weights = [0.5 * (tone in tones) for tone in range(12)]
    assert plain_triad(weights, bass, before and parse_chord(before)) == (named and parse_chord(named))
