from hypothesis import given, settings

from accompanist.cli.screen.glyphs import HEIGHT, large
from accompanist.music.symbols import parse_chord
from tests.chords import CHORDS, KEYS, USUAL_SUFFIXES


@settings(max_examples=200)
@given(CHORDS, KEYS)
def test_any_symbol_can_be_drawn(chord, key):
    lines = large(chord.symbol(key))
    assert len(lines) == HEIGHT and len(set(map(len, lines))) == 1


def test_no_two_usual_symbols_look_alike():
    assert len({tuple(large(parse_chord(f"C{suffix}").symbol())) for suffix in USUAL_SUFFIXES}) == len(USUAL_SUFFIXES)
