from hypothesis import given
from hypothesis import strategies as st

from accompanist.arrange.quartet.form import Cadence, lay_out
from accompanist.music.keys import Key, Mode


@given(st.integers(4, 200), st.integers(0, 11), st.booleans())
def test_a_form_fills_its_bars_and_closes_at_home_on_the_first_theme(bars, tonic, minor):
    phrases = lay_out(bars, Key(tonic, Mode.plain(minor)))
    assert sum(phrase.bars for phrase in phrases) == bars
    assert (phrases[-1].theme, phrases[-1].key, phrases[-1].cadence) == (
        phrases[0].theme,
        Key(tonic, Mode.plain(minor)),
        Cadence.FULL,
    )


def test_the_second_theme_is_in_the_dominant_or_the_relative_major():
    assert lay_out(32, Key(0))[2].key == Key(7)
    assert lay_out(32, Key(2, Mode.MINOR))[2].key == Key(5)
