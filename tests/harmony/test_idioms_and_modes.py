from itertools import groupby

import numpy as np
import pytest

from accompanist.harmony.predictor import ChordPredictor
from accompanist.music.chords import Quality
from accompanist.music.keys import parse_key
from accompanist.settings.harmony import HarmonySettings
from tests.tunes import BLUES, DRUNKEN_SAILOR, FREYGISH, TWINKLE, accompany, notes

BLUES_ROOTS = [0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0]


def band(tune, idiom=None, **values):
    predictor = ChordPredictor(HarmonySettings(**values))
    predictor.lean_to(idiom)
    return predictor, accompany(predictor, notes(tune))[0]


def noodling(seed, bars=32):
    rng, scale, at, tune = np.random.default_rng(seed), (57, 60, 62, 64, 67, 69, 72, 74, 76, 79), 5, []
    while sum(beats for _, beats in tune) < 4 * bars:
        at = int(np.clip(at + rng.choice([-2, -1, -1, 1, 1, 2]), 0, 9))
        tune.append((scale[at], float(rng.choice([0.5, 0.5, 1, 1, 1.5, 2]))))
    return tune


def test_a_blues_key_gets_the_twelve_bar_form_in_sevenths():
    _, chords = band(BLUES * 2, key="C blues")
    assert [chord.root for chord in chords[1:96:4]] == BLUES_ROOTS * 2
    assert {chord.quality for chord in chords} == {Quality.DOMINANT7}


def test_a_blues_is_found_unasked_and_its_blue_notes_bring_no_flat_chords():
    predictor, chords = band(BLUES * 2)
    assert predictor.outlook().key == parse_key("C blues")
    assert [chord.root for chord in chords[49:96:4]] == BLUES_ROOTS
    assert {chord.root for chord in chords[24:]} == {0, 5, 7}


@pytest.mark.parametrize(("tune", "name"), [(DRUNKEN_SAILOR, "D dorian"), (FREYGISH, "E phrygian dominant")])
def test_a_given_mode_is_kept_and_gives_its_own_chords(tune, name):
    predictor, chords = band(tune * 2, key=name)
    key = parse_key(name)
    assert predictor.outlook().key == key
    assert np.mean([set(chord.tones) <= set(key.scale) for chord in chords]) > 0.9


@pytest.mark.parametrize(
    ("tune", "tonic", "minor"), [(DRUNKEN_SAILOR, 2, True), (FREYGISH, 4, False), (TWINKLE, 0, False)]
)
def test_the_last_note_settles_the_tonic(tune, tonic, minor):
    key = band(tune * 2)[0].key_ending_on(tune[-1][0])
    assert (key.tonic, key.minor) == (tonic, minor)


def test_a_pause_on_the_dominant_does_not_make_it_the_tonic():
    assert band(TWINKLE + TWINKLE[:7])[0].key_ending_on(67) == parse_key("C")


def test_the_idiom_is_inferred_and_a_style_leans_on_it():
    def chance(idiom, tune, style=None):
        return band(tune, style)[0]._tracker.posterior().idioms[idiom]

    assert chance("blues", BLUES) > 0.8 > 0.05 > chance("blues", TWINKLE)
    assert chance("standard", TWINKLE[:14], "standard") > 3 * chance("standard", TWINKLE[:14])


def test_a_standard_gets_more_sevenths():
    def sevenths(idiom):
        return sum(len(chord.tones) > 3 for chord in band(TWINKLE, idiom)[1])

    assert sevenths("standard") > 1.5 * sevenths("pop")


def test_a_player_who_noodles_gets_a_progression_to_lean_on():
    runs = [[chord.family for chord in band(noodling(seed))[1][:128]] for seed in range(4)]
    assert np.mean([len(list(groupby(run))) for run in runs]) < 32
    assert np.mean([np.mean([a == b for a, b in zip(run[48:], run[64:], strict=False)]) for run in runs]) > 0.6


def test_while_the_key_is_open_it_plays_bare_fifths():
    assert band(TWINKLE)[1][0].quality is Quality.POWER
    assert not any(chord.thirdless for chord in band(TWINKLE)[1][4:] + band(TWINKLE, key="C")[1])


@pytest.mark.parametrize("slip", [61, 63, 66, 68, 70])
def test_a_wrong_note_brings_no_chromatic_chord(slip):
    _, chords = band([*TWINKLE, *TWINKLE[:9], (slip, 1), *TWINKLE[10:14]])
    assert all(set(chord.tones) <= set(parse_key("C").scale) for chord in chords[56:])
