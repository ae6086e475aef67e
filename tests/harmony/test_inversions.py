import pytest

from accompanist.harmony.inversions import may_pass, passing
from accompanist.music.symbols import parse_chord


@pytest.mark.parametrize(
    ("written", "melody", "played"),
    [
        ("C G Am", 74, "G/B"), ("F C Dm", 72, "C/E"), ("Dm C F", 67, "C/E"), ("Am G C", 74, "G/B"), ("C G C", 74, "G"),
        ("C G Am", 71, "G"), ("C Dm Em", 74, "Dm"), ("C/E F C", 72, "F"),
    ],
)  # fmt: skip
def test_the_third_goes_in_the_bass_only_to_pass_by_step(written, melody, played):
    before, chord, after = map(parse_chord, written.split())
    assert (passing(before, chord, after) if may_pass(before, chord, melody) else chord).symbol() == played
