import numpy as np
import pytest

from accompanist.harmony.idioms import IDIOMS
from accompanist.harmony.model.structure import MODES
from accompanist.music.keys import Key, Mode
from accompanist.music.score import ChordSpan, LeadSheet
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline
from accompanist.training.chords.examples import prepare
from accompanist.training.chords.material import variants
from accompanist.training.chords.material.blues import blues
from accompanist.training.chords.material.loops import looped
from tests.tunes import BLUES, DRUNKEN_SAILOR, FREYGISH, TWINKLE, notes


def sheet(tune, symbols, beats, key):
    spans = (ChordSpan(beats * at, beats * (at + 1), parse_chord(one)) for at, one in enumerate(symbols.split()))
    return LeadSheet(tuple(notes(tune)), tuple(spans), Timeline(), key)


STAR = sheet(TWINKLE, "C C F C F C G C " + "C F C G " * 2 + "C C F C F C G C", 2, Key(0))


@pytest.mark.parametrize("seed", range(20))
def test_a_written_blues_is_one_line_over_the_form(seed):
    tune = blues(np.random.default_rng(seed))
    assert all(a.start < a.end <= b.start for a, b in zip(tune.melody, tune.melody[1:], strict=False))
    example = prepare(tune, IDIOMS.index("blues"))
    roots = (example.chords // 8 - tune.key.tonic) % 12
    bars = (example.first_beat + np.arange(len(roots)) - 4) // 4 % 12
    assert set(roots[np.isin(bars, (4, 5))]) == {5}
    assert set(roots[np.isin(bars, (2, 3, 6, 7))]) == {0}


@pytest.mark.parametrize("mode", variants.MODAL)
def test_a_modal_variant_keeps_to_its_scale_and_leaves_its_tonic(mode):
    tune = variants.in_mode(STAR, mode)
    assert {note.pitch % 12 for note in tune.melody} | {t for s in tune.chords for t in s.chord.tones} <= set(
        mode.steps
    )
    assert len({span.chord for span in tune.chords}) > 1 and tune.chords[-1].chord.root == 0


def test_a_looped_passage_goes_round():
    rng = np.random.default_rng(0)
    for tune in filter(None, (looped(STAR, rng) for _ in range(10))):
        chords = prepare(tune).chords
        assert (chords >= 0).sum() >= 28
        assert all(a == b for a, b in zip(chords, chords[32:], strict=False) if b >= 0)


@pytest.mark.parametrize(
    ("tune", "mode"),
    [
        (STAR, Mode.MAJOR),
        (sheet(DRUNKEN_SAILOR * 2, "Dm Dm C C Dm G C Dm " * 2, 2, Key(2, Mode.MINOR)), Mode.DORIAN),
        (sheet(FREYGISH * 2, "E E E E Am E Dm E " * 2, 2, Key(4)), Mode.PHRYGIAN_DOMINANT),
        (sheet(BLUES, "C C C C F F C C G F C C", 4, Key(0)), Mode.BLUES),
    ],
)
def test_the_mode_is_labelled_from_the_melody_and_chords(tune, mode):
    assert set(prepare(tune).modes) == {MODES.index(mode)}
