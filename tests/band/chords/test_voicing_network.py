import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accompanist.band.chords.voicing_inference import LOWEST, QUALITIES, VOICES, VoicingTables
from accompanist.band.chords.voicing_network import LOWEST_TOP, VoicingNetwork
from accompanist.errors import AccompanistError
from accompanist.music.chords import Chord
from accompanist.music.symbols import parse_chord
from accompanist.network.store import bundled_path, load_network

SILENCE = [0.0] * 12
classes = st.integers(0, 11)
chords = st.builds(Chord, classes, st.sampled_from(QUALITIES), st.none() | classes)
shares = st.lists(st.floats(0, 1), min_size=12, max_size=12)


@pytest.fixture(scope="module")
def voicer():
    return VoicingNetwork(None)


def holding(pitch):
    return [float(pitch_class == pitch % 12) for pitch_class in range(12)]


def test_numpy_agrees_with_pgmpy():
    from pgmpy.inference import VariableElimination

    from accompanist.network.bridge import to_pgmpy

    network = load_network("voicing")
    ours, theirs = VoicingTables(network), VariableElimination(to_pgmpy(network))
    melody, had = [2, 0, 1, 0, 0, 0, 0, 3, 0, 0, 0, 0], [1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0]
    evidence = {"quality": "min", "bass": "7", "next_root": "5"}
    for name, states in (("melody", melody), ("had", had)):
        evidence |= {f"{name}_{d}": network[f"{name}_{d}"].states[state] for d, state in enumerate(states)}
    expected = theirs.query(["colour"], evidence, show_progress=False).values
    assert np.abs(ours.colour_posterior(parse_chord("Dm/A"), melody, had, 7) - expected).max() < 1e-9

    before, candidates = np.array([53, 57, 60, 65]), np.array([[50, 57, 62, 65], [50, 53, 57, 62], [50, 62, 65, 69]])
    evidence = {"root": "2", "colour": "0 3 7", "doubled": "0"}
    evidence |= {f"{voice}_before": str(pitch) for voice, pitch in zip(VOICES, before, strict=True)}
    joint = theirs.query(list(VOICES), evidence, show_progress=False)
    expected = joint.values.transpose([joint.variables.index(voice) for voice in VOICES])[tuple(candidates.T - LOWEST)]
    odds = np.exp(ours.spacing(2, ours.colours.index({0, 3, 7}), candidates) + ours.motion(before, candidates))
    assert np.abs(odds / odds.sum() - expected / expected.sum()).max() < 1e-9


@settings(max_examples=200)
@given(chords, shares, st.integers(0, 127), st.lists(st.integers(0, 127), max_size=6), st.none() | chords, shares)
def test_four_voices_state_any_chord(voicer, chord, melody, top, previous, following, later):
    pitches = voicer.choose(chord, melody, top, tuple(previous), following, later)
    assert len(pitches) == 4 and list(pitches) == sorted(set(pitches))
    assert pitches[0] >= LOWEST and pitches[-1] <= max(top, LOWEST_TOP)
    assert set(chord.quality.intervals) - {0, 7} <= {(pitch - chord.root) % 12 for pitch in pitches}


def test_every_chord_fits_under_the_lowest_ceiling(voicer):
    for chord in (Chord(root, quality) for quality in QUALITIES for root in range(12)):
        assert len(voicer.choose(chord, SILENCE, 0, None, chord, SILENCE)) == 4


def test_a_third_moves_out_from_under_a_held_fourth(voicer):
    assert 64 in voicer.choose(Chord(0), SILENCE, 76, (55, 60, 64, 67))
    pitches = voicer.choose(Chord(0), holding(77), 76, (55, 60, 64, 67))
    assert not {64, 76} & set(pitches) and 52 in pitches


def test_voicings_connect(voicer):
    previous = voicer.choose(Chord(0), SILENCE, 71, None)
    for symbol in ["Am", "F", "G7", "Em", "Dm7", "G", "C"]:
        pitches = voicer.choose(parse_chord(symbol), SILENCE, 71, previous)
        assert np.abs(np.subtract(pitches, previous)).mean() <= 3
        previous = pitches


def test_the_next_chord_bears_on_this_one(voicer):
    found = [
        {voicer.choose(Chord(root), SILENCE, 71, None, Chord(after), SILENCE) for after in range(12)}
        for root in range(12)
    ]
    assert any(len(choices) > 1 for choices in found)


def test_another_kind_of_model_is_refused():
    with pytest.raises(AccompanistError, match="is a drums model"):
        VoicingNetwork(bundled_path("drums"))
