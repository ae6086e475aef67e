"""The rules of the grace and of steadiness, against a source of chords that does as the test says. A beat is 0.5 s."""

import pytest

from accompanist.engine.engine import Engine
from accompanist.engine.marks import ChordMark, GraceMark
from accompanist.harmony.outlook import Outlook
from accompanist.harmony.source import ChordSource
from accompanist.music.keys import Key
from accompanist.music.symbols import parse_chord
from tests.engine.stage import Stage, keys, line, note, order, settings

C, F, G = (48, 52, 55), (41, 45, 48), (43, 47, 50)


class Fickle(ChordSource):
    """It names C at first, and then what it is told to on a beat, or on hearing a melody pitch or a left-hand tone."""

    def __init__(self, beats=None, pitches=None, tones=None, charted=False):
        self.beats, self.pitches, self.tones, self.written = beats or {}, pitches or {}, tones or {}, charted
        self.symbol = "C"

    @property
    def charted(self):
        return self.written

    def enter(self, beat):
        self.symbol = self.beats.get(beat.index, self.symbol)

    def hear(self, pitch, position):
        self.symbol = self.pitches.get(pitch, self.symbol)

    def suggest(self, weights, bass):
        self.symbol = next((symbol for tone, symbol in self.tones.items() if weights[tone]), self.symbol)

    def choose(self):
        return parse_chord(self.symbol)

    def outlook(self):
        return Outlook(Key(0), (), (), ())


def played(script, source, until=7.9, **given):
    stage = Stage()
    stage.engine = Engine(settings(**given), mark=stage.marks.append, source=source)
    return stage.play(script, until=until)


def chords(stage):
    return [(round(mark.time, 3), mark.chord.symbol()) for mark in stage.marked(ChordMark)]


def waited(stage, time):
    return sum(round(mark.waited_seconds, 3) for mark in stage.marked(GraceMark) if mark.time == time)


def two_hands(*left):
    """Two bars over a block chord of C, and then the bar from 6 s, which is beat 12."""
    return line(2, (72,) * 12) + keys(2, C, 1.9) + keys(4, C, 1.9) + [event for part in left for event in part]


@pytest.mark.parametrize("late", [0.01, 0.05, 0.2])
def test_a_melody_note_after_the_chord_is_struck_counts_towards_the_next_beat(late):
    stage = played(line(2, (72,) * 4) + note(4 + late, 74), Fickle(pitches={74: "G"}))
    assert chords(stage) == [(2, "C"), (4.5, "G")]


@pytest.mark.parametrize(("notes", "next_change"), [(6, 4.5), (5, 5)])
def test_a_new_chord_lasts_two_beats_unless_the_player_has_played_on(notes, next_change):
    stage = played(line(2, (72,) * notes), Fickle({8: "G", 9: "F"}))
    assert chords(stage) == [(2, "C"), (4, "G"), (next_change, "F")]


def test_written_chords_change_on_any_beat():
    stage = played(line(2, (72,) * 5), Fickle({8: "G", 9: "F"}, charted=True))
    assert chords(stage) == [(2, "C"), (4, "G"), (4.5, "F")]


def test_a_beat_that_the_clock_brings_forward_does_not_cut_a_chord_short():
    script = line(2, (72,) * 5, seconds=0.1) + note(4.15, 72, 0.05) + order(4.2, "beat_one")
    assert chords(played(script, Fickle({8: "G", 9: "F"}))) == [(2, "C"), (4, "G"), (4.7, "F")]


def test_with_no_pulse_a_chord_lasts_a_second():
    stage = played(line(2, (72,) * 6, step=0.6), Fickle({1: "G"}), until=5.5, clock__source="free")
    assert chords(stage) == [(2.03, "C"), (3.2, "G")]


def test_the_first_chord_waits_for_the_keys_struck_with_the_first():
    script = keys(2, (72, *F), 1, roll=0.01)
    assert chords(played(script, Fickle(), until=2.4, clock__source="free")) == [(2.03, "F")]


@pytest.mark.parametrize(("late", "roll", "struck"), [(0, 0.01, 6.02), (0.06, 0.01, 6.08), (-0.02, 0.05, 6.08)])
def test_on_a_strong_beat_the_band_waits_for_the_whole_left_hand_and_the_drums_do_not(late, roll, struck):
    stage = played(two_hands(keys(6 + late, F, 1.5, roll)), Fickle(tones={9: "F", 5: "Bb"}))
    assert chords(stage) == [(2, "C"), (struck, "F")]
    assert stage.strikes(["bass", "chords"], start=6)[0].time == pytest.approx(struck)
    assert stage.strikes(["drums"], start=6)[0].time == 6


def test_the_wait_for_a_left_hand_that_does_not_come_is_three_graces_on_a_strong_beat_and_one_on_a_weak():
    stage = played(two_hands(), Fickle())
    assert (waited(stage, 6), waited(stage, 6.5)) == (0.09, 0.03)
    assert not played(two_hands(), Fickle(), harmony__grace_ms=0).marked(GraceMark)


def test_a_hand_that_plays_single_keys_is_not_waited_on_for_more():
    stage = played(line(2, (72,) * 12) + line(2.01, (48, 55, 52, 55) * 2 + (41,)), Fickle(tones={5: "F"}))
    assert chords(stage) == [(2, "C"), (6.03, "F")]


def test_no_guess_is_struck_ahead_of_a_late_left_hand():
    assert chords(played(two_hands(keys(6.12, F, 1.5)), Fickle({12: "G"}))) == [(2, "C"), (6.144, "F")]


def test_the_melody_leads_again_when_the_left_hand_has_dropped_out():
    assert chords(played(two_hands(), Fickle({12: "G"}))) == [(2, "C"), (6.53, "G")]


def test_a_chord_just_struck_stands_against_the_left_hand_until_the_next_beat_and_no_longer():
    stage = played(two_hands(keys(6, F, 0.1), keys(6.13, G, 1.5)), Fickle(tones={11: "G", 5: "F"}))
    assert chords(stage) == [(2, "C"), (6, "F"), (6.53, "G")]


def test_a_chord_on_the_off_beat_is_followed_but_a_passing_note_is_not():
    source = {"tones": {2: "G", 4: "C"}}
    assert chords(played(two_hands(keys(6, C, 0.2), keys(6.25, G, 1.5)), Fickle(**source))) == [(2, "C"), (6.274, "G")]
    passing = two_hands(line(6, (48, 50), step=0.25), keys(6.5, C))
    assert chords(played(passing, Fickle(**source))) == [(2, "C")]


def test_the_next_note_of_a_broken_chord_does_not_unseat_a_new_chord():
    stage = played(two_hands(note(6, 41), note(6.5, 48)), Fickle({12: "F", 13: "Ab", 14: "F"}))
    assert chords(stage) == [(2, "C"), (6.06, "F")]


@pytest.mark.parametrize(("guess", "chord"), [("Em", "G"), ("Em7", "Em7")])
def test_an_inverted_triad_overrules_only_a_chord_that_lacks_its_notes(guess, chord):
    assert chords(played(two_hands(keys(6, (47, 50, 55), 1.9)), Fickle({12: guess}))) == [(2, "C"), (6, chord)]


def test_a_fingered_chord_answers_at_once_however_new_the_last():
    script = line(2, (72,) * 8) + note(4.1, 41, 0.05) + note(4.2, 43, 3.6)
    assert chords(played(script, Fickle({8: "Am"}), player__split="C4"))[:4] == [
        (2, "C"),
        (4, "Am"),
        (4.1, "F"),
        (4.2, "G"),
    ]


@pytest.mark.parametrize(
    ("time", "pitches", "wait"), [(6.5, (52,), 0.01), (6.5, (53,), 0.07), (6, (48, 55), 0.01), (6, (52, 55), 0.07)]
)
def test_the_rest_of_a_chord_is_waited_for_only_if_its_first_keys_may_begin_a_new_one(time, pitches, wait):
    assert waited(played(two_hands(keys(time + 0.01, pitches)), Fickle()), time) == wait
