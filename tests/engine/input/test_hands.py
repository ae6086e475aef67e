import random

import pytest

from accompanist.engine.input.hands import Hands
from accompanist.engine.input.held import HeldKey
from accompanist.engine.marks import NextNoteMark
from accompanist.harmony.predictor import ChordPredictor
from accompanist.music.meter import Beat, Meter
from accompanist.music.symbols import parse_chord
from tests.engine.stage import TUNE, Stage, keys, line, note, raw


@pytest.fixture
def heard(monkeypatch):
    """The melody as the source of chords is left with it: a note replaces one that came at nearly the same place."""
    notes, hear = [], ChordPredictor.hear

    def spy(self, pitch, position):
        if notes and position - notes[-1][1] < 0.08:
            notes.pop()
        notes.append((pitch, position))
        hear(self, pitch, position)

    monkeypatch.setattr(ChordPredictor, "hear", spy)
    return notes


@pytest.mark.parametrize("overlap", [-0.05, 0.0, 0.1])
def test_every_note_of_a_single_line_is_melody_at_once(monkeypatch, overlap):
    monkeypatch.setattr(ChordPredictor, "suggest", lambda *_: pytest.fail("a single line has no accompaniment"))
    rng, time, script, starts, pitch = random.Random(2), 2.0, [], [], 60
    for _ in range(80):
        pitch = rng.choice([other for other in range(30, 96) if other != pitch])
        length = rng.choice((0.125, 0.25, 0.5, 2))
        starts.append(time + rng.gauss(0, 0.012))
        script += note(starts[-1], pitch, length + overlap) + raw(time, 0xB0, 64, rng.choice((0, 127)))
        time += length
    assert [mark.time for mark in Stage().play(script).marked(NextNoteMark)] == starts


@pytest.mark.parametrize("under", [(-12,), (-4,), (-5, -8), (-12, -17, -24)])
@pytest.mark.parametrize("upwards", [True, False])
def test_octaves_and_chords_under_the_tune_are_not_melody(heard, under, upwards):
    script = []
    for n, pitch in enumerate(TUNE):
        script += keys(2 + n / 2, sorted((pitch, *(pitch + step for step in under)), reverse=not upwards), roll=0.008)
    Stage().play(script)
    assert tuple(pitch for pitch, _ in heard) == TUNE


def test_a_broken_chord_is_not_melody_even_where_the_tune_rests(heard):
    Stage().play(line(2, TUNE[:8]) + line(2.01, (48, 55, 52, 55) * 7, step=0.25))
    assert tuple(pitch for pitch, _ in heard) == TUNE[:8]


@pytest.mark.parametrize("way", ["held", "broken", "pedalled"])
def test_the_band_takes_its_chords_from_the_left_hand(way):
    chords = {"C": (48, 52, 55), "Am": (45, 48, 52), "F": (41, 45, 48), "Dm": (38, 41, 45)}
    script = line(2, (72,) * 32)
    for bar, pitches in enumerate([*chords.values()] * 2):
        start = 2 + 2 * bar
        if way == "broken":
            script += line(start, [pitches[n] for n in (0, 2, 1, 2) * 2], step=0.25)
        else:
            script += keys(start, pitches, 1.9 if way == "held" else 0.2)
        if way == "pedalled":
            script += raw(start + 0.1, 0xB0, 64, 127) + raw(start + 1.95, 0xB0, 64, 0)
    stage = Stage(harmony__colour=0).play(script)
    right = [
        parse_chord(stage.chord_at(10.3 + beat / 2)).family == parse_chord(list(chords)[beat // 4]).family
        for beat in range(16)
    ]
    assert sum(right) >= 14


def test_a_held_triad_is_believed_however_far_from_the_key():
    left = [e for bar in range(3) for e in keys(2 + 2 * bar, (48, 52, 55), 1.9)] + keys(8, (42, 45, 49), 1.9)
    assert parse_chord(Stage().play(line() + left).chord_at(8.1)).family == (6, True)


def test_the_band_thins_the_parts_that_the_player_covers():
    left = [e for n in range(32) for e in keys(2 + n / 2, (36, 55, 60, 64))]
    alone, covered = (Stage().play(line(2, (72, 76, 79, 76) * 8) + hand) for hand in ([], left))
    for part in ("chords", "bass"):
        loudness = [sum(e.data[2] for e in stage.strikes([part], start=8)) for stage in (alone, covered)]
        assert loudness[1] < 0.85 * loudness[0]


def beat(index):
    return Beat(index, index / 2, 0.5, index // 4, index % 4, Meter())


def struck(hands, down, time, position, pitch):
    down[pitch] = HeldKey(time, pitch, 80, serial=len(down), position=position)
    hands.strike(down[pitch])


def test_struck_notes_weigh_1_and_held_ones_half():
    hands = Hands(down := {})
    for time, pitch in ((0, 72), (0, 43), (0, 52), (0.47, 48)):
        struck(hands, down, time, 2 * time, pitch)
    assert hands.left.evidence(beat(0)) == ((0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0), 7)
    assert hands.left.evidence(beat(1)) == ((1, 0, 0, 0, 0.5, 0, 0, 0.5, 0, 0, 0, 0), 7)


def test_the_lower_octave_of_the_tune_is_no_evidence():
    hands = Hands(down := {})
    for pitch in (62, 74):
        struck(hands, down, 0, 0, pitch)
    assert hands.left.evidence(beat(0)) is None


def test_the_pedal_counts_only_while_the_hands_sound_nothing_else():
    hands = Hands(down := {})
    for pitch in (72, 43, 50):
        struck(hands, down, 0, 0, pitch)
    for pitch in (43, 50):
        hands.lift(0.2, down.pop(pitch), pedal_is_down=True)
    assert hands.left.evidence(beat(1)) == ((0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0), 7)
    struck(hands, down, 1, 2, 48)
    assert hands.left.evidence(beat(2)) == ((1, *[0] * 11), 0)


@pytest.mark.parametrize(
    ("third_key", "tones", "bass"), [(52, {0: 0.5, 4: 1, 7: 0.5}, 0), (53, {5: 1}, 5), (43, {7: 1}, 7)]
)
def test_a_broken_chord_is_heard_whole_until_it_has_a_new_bass_or_leaves_the_triad(third_key, tones, bass):
    hands = Hands(down := {})
    struck(hands, down, 0, 0, 72)
    for position, pitch in enumerate((48, 55, third_key)):
        struck(hands, down, position / 2, position, pitch)
        hands.lift(position / 2 + 0.4, down.pop(pitch), pedal_is_down=False)
    assert hands.left.evidence(beat(2)) == (tuple(tones.get(tone, 0) for tone in range(12)), bass)
