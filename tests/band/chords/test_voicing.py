from itertools import pairwise
from statistics import mean

import pytest
from hypothesis import given

from accompanist.band.chords.voicing import HIGHEST, LOWEST, ceiling, clashing, colours, movement, voice_by_rule
from accompanist.band.chords.voicing_network import VoicingNetwork
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode
from accompanist.music.symbols import parse_chord
from tests.chords import CHORDS, USUAL_SUFFIXES

KINDS = ("triads", "close", "jazz")


def voiced(symbols, kind, top=69):
    voicings = [None]
    for chord in map(parse_chord, symbols.split()):
        added = colours(chord, Key(0)) if kind == "jazz" else ()
        voicings.append(voice_by_rule(chord, kind, added, voicings[-1], top, ()))
    return voicings[1:]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("quality", Quality)
def test_every_chord_keeps_its_defining_tones_and_is_not_muddy(kind, quality):
    for root in range(12):
        for slash in (None, (root + 7) % 12):
            for top in (60, 71):
                chord = Chord(root, quality, slash)
                added = colours(chord, Key(0)) if kind == "jazz" else ()
                voicing = voice_by_rule(chord, kind, added, None, top, ())
                steps = {(pitch - root) % 12 for pitch in voicing}
                assert set(quality.intervals) - ({7} if slash is not None else {0, 7}) <= steps
                assert steps <= {*quality.intervals, *added}
                assert voicing[0] >= LOWEST and voicing[-1] <= min(HIGHEST, top + 6)
                assert all(high > low and (low >= 52 or high - low > 2) for low, high in pairwise(voicing))


@pytest.mark.parametrize("kind", KINDS)
def test_voices_move_little(kind):
    voicings = voiced("C Am F G7 C Em Am D7 G E7 Am Fm C/G G7 C", kind)
    assert mean(movement(a, b) / max(len(a), len(b)) for a, b in pairwise(voicings)) < 1.6


@pytest.fixture(scope="module")
def voicers():
    network = VoicingNetwork(None)
    by_rule = [lambda chord, top, kind=kind: voice_by_rule(chord, kind, (), None, top, ()) for kind in KINDS]
    return [*by_rule, lambda chord, top: network.choose(chord, [0] * 12, top, (52, 55, 60), chord, [0] * 12)]


@pytest.mark.parametrize("suffix", USUAL_SUFFIXES)
def test_colours_are_sounded_and_clear(voicers, suffix):
    spare = {"11": {4}, "m11": {2}, "7alt": {1, 6}}.get(suffix, {2} if "13" in suffix else set())
    for root in range(12):
        chord = parse_chord(f"C{suffix}").transposed(root)
        for voicing in (voicer(chord, top) for voicer in voicers for top in (60, 71)):
            steps = {(pitch - root) % 12 for pitch in voicing}
            assert set(chord.intervals) - {0, 7} - spare <= steps <= set(chord.intervals)
            assert len(steps) >= min(3, len(chord.tones))
            assert all(high > low and (low >= 52 or high - low > 2) for low, high in pairwise(voicing))


@given(chord=CHORDS.filter(lambda chord: chord.colours))
def test_any_coloured_chord_is_voiced_from_its_own_tones(voicers, chord):
    for voicing in (voicer(chord, 64) for voicer in voicers):
        assert len(voicing) >= 3 and {pitch % 12 for pitch in voicing} <= set(chord.tones)


def test_a_two_five_one_is_rootless_with_ninths():
    for symbol, voicing in zip(("Dm7", "G7", "Cmaj7"), voiced("Dm7 G7 Cmaj7", "jazz"), strict=True):
        steps = {(pitch - parse_chord(symbol).root) % 12 for pitch in voicing}
        assert 0 not in steps and 2 in steps


def test_colours_come_from_the_key():
    assert colours(parse_chord("E7"), Key(9, Mode.MINOR)) == (1,)
    assert colours(parse_chord("G7"), Key(0)) == (2, 9)
    assert colours(parse_chord("Em7"), Key(0)) == ()


def test_it_stays_under_the_melody_and_out_of_its_way():
    voicing = voice_by_rule(Chord(0), "triads", (), (64, 67, 72), ceiling(67), (67,))
    assert voicing[-1] <= 67
    assert 64 in voice_by_rule(Chord(0), "triads", (), (55, 59, 62), 64, ())
    assert clashing((77,)).isdisjoint(voice_by_rule(Chord(0), "triads", (), (55, 59, 62), 64, (77,)))


def test_movement_lets_voices_split_and_merge():
    assert movement((60, 64, 67), (59, 62, 67)) == 3
    assert movement((60, 64, 67), (59, 62, 65, 67)) == movement((59, 62, 65, 67), (60, 64, 67)) == 4
