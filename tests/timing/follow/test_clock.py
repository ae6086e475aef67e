import pickle
from itertools import pairwise

import mir_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accompanist.music.meter import Meter, parse_meter
from accompanist.music.timeline import Timeline
from tests.timing.stage import CONTINUE, START, STOP, stage

MARCH = [1, 0.5, 0.5, 1, 1, 1.5, 0.5, 2, 1, 1, 0.5, 0.5, 0.5, 0.5, 3, 1]
WALTZ = [2, 1, 1.5, 0.5, 1, 2, 1, 3]
JIG = np.array([2, 1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 1, 1, 3, 2, 1]) / 3
SYNCOPATED = [1.5, 1, 1, 1.5, 0.5, 1, 1.5, 1.5, 2, 0.5, 4]


def onsets(rhythm, beats, jitter=0.012):
    positions = np.cumsum([0, *np.tile(rhythm, len(beats))])
    positions = positions[positions <= len(beats) - 1]
    return np.interp(positions, range(len(beats)), beats) + np.random.default_rng(1).normal(0, jitter, len(positions))


def follower(tempo=120, meter="4/4"):
    return stage(Timeline.steady(tempo, parse_meter(meter)), source="follow")


def together(band, beats, since=0):
    times = np.array([beat.time for beat in band.beats if beat.pulse])
    start, end = beats[since] - 0.1, beats[-5] + 0.1
    return mir_eval.beat.f_measure(beats[since:-4], times[(times > start) & (times < end)])


@pytest.mark.parametrize("rhythm", [MARCH, SYNCOPATED])
def test_the_band_is_steadier_than_a_steady_player(rhythm):
    band, beats = follower(), 0.5 * np.arange(129)
    band.play(onsets(rhythm, beats, jitter=0.015))
    assert band.places()[:120] == [divmod(index, 4) for index in range(120)]
    assert np.diff(band.times()[16:]).std() < 0.015 * 2**0.5 / 2


@pytest.mark.parametrize(("meter", "rhythm"), [("4/4", MARCH), ("4/4", SYNCOPATED), ("3/4", WALTZ), ("6/8", JIG)])
@pytest.mark.parametrize("last_period", [0.38, 0.68])
def test_it_follows_a_player_who_speeds_up_or_slows_down(meter, rhythm, last_period):
    band, beats = follower(meter=meter), np.cumsum([0, *np.linspace(0.5, last_period, 96)])
    band.play(onsets(rhythm, beats))
    assert together(band, beats) > 0.9
    assert band.places()[90] == divmod(90, parse_meter(meter).beats)


@pytest.mark.parametrize("period", [0.41, 0.62])
def test_it_recovers_from_a_sudden_new_tempo(period):
    band, beats = follower(), np.cumsum([0] + [0.5] * 32 + [period] * 64)
    band.play(onsets(MARCH, beats))
    assert together(band, beats, since=48) > 0.95


@pytest.mark.parametrize(("meter", "rhythm"), [("4/4", MARCH), ("3/4", WALTZ)])
def test_a_late_beat_is_not_followed_at_once_by_the_next(meter, rhythm):
    gaps = []
    for seed in range(4):
        band = follower(meter=meter)
        band.play(onsets(rhythm, np.cumsum([0, *0.5 * np.random.default_rng(seed).lognormal(0, 0.22, 96)])))
        gaps += [(after.time - before.time) / after.period for before, after in pairwise(band.beats)]
    assert min(gaps) > 0.28


def test_it_holds_the_tempo_through_a_rest_and_does_not_wait_there():
    band = follower()
    band.play(onsets(MARCH, 0.5 * np.arange(33)))
    band.until(32)
    assert np.diff(band.times()[34:]) == pytest.approx(0.5, abs=0.005)


def test_it_waits_for_a_free_players_late_note_and_goes_with_an_early_one():
    beats = np.cumsum([0, *0.6 * np.exp(0.16 * np.sin(1.3 * np.arange(64)))])
    band = follower(100)
    band.play(beats)
    errors = np.array(band.times()[12:60]) - beats[12:60]
    assert np.mean(np.abs(errors) < 0.025) > 0.9
    assert errors.max() < 0.025


def test_a_slow_six_eight_is_followed_by_its_eighths_and_played_in_two():
    andante = np.array([1, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 2, 1]) / 3
    band, beats = follower(36, "6/8"), np.cumsum([0, *5 / 3 * np.exp(0.12 * np.sin(1.3 * np.arange(40)))])
    band.play(onsets(andante, beats))
    assert together(band, beats) > 0.9
    nearest = np.abs(np.subtract.outer(beats[:38], band.times())).argmin(axis=1)
    assert sum(band.places()[beat] != divmod(index, 2) for index, beat in enumerate(nearest)) <= 1


def test_chords_and_grace_notes_do_not_throw_it():
    band, beats = follower(), 0.5 * np.arange(65)
    notes = onsets(MARCH, beats)
    band.play(np.sort([*notes, *notes + 0.015, *notes[::3] + 0.03, *notes[5::7] - 0.07]))
    assert together(band, beats) > 0.95


@pytest.mark.parametrize(
    ("meter", "rhythm"), [("7/8", [1, 1, 1, 0.5]), ("5/4", [1, 0.5, 0.5, 1, 2]), ("3/8", [1, 0.5])]
)
def test_other_meters(meter, rhythm):
    band, written = follower(meter=meter), stage(Timeline.steady(116, parse_meter(meter)))
    band.play(onsets(rhythm, 60 / 116 * np.arange(60)))
    written.until(25)
    assert band.places()[: len(written.beats)] == written.places()
    assert band.times()[8 : len(written.beats)] == pytest.approx(written.times()[8:], abs=0.06)


@pytest.mark.parametrize(("pickup", "first"), [(0, (0, 0)), (1, (-1, 3)), (0.5, (0, 0)), (1.5, (-1, 3))])
def test_the_first_note_starts_it_after_a_pickup(pickup, first):
    band = stage(source="follow", tempo=120, pickup_beats=pickup)
    band.play([*np.arange(5 - pickup / 2, 5, 0.25), 5, 5.5, 6])
    assert band.places()[0] == first
    assert band.times()[band.places().index((0, 0))] == pytest.approx(5, abs=0.02)
    assert not any(band.clicked)


def test_a_count_in_and_then_it_follows():
    band = stage(source="follow", tempo=120)
    band.do(1, "start")
    beats = 3 + 0.53 * np.arange(33)
    band.play(onsets(MARCH, beats))
    assert band.clicked[:5] == [True] * 4 + [False] and band.places()[4] == (0, 0)
    assert together(band, beats) > 0.95


def test_four_taps_start_it():
    band = stage()
    for time in (1, 1.6, 2.2, 2.8):
        band.do(time, "tap")
    band.until(4.1)
    assert band.times() == pytest.approx([3.4, 4]) and band.places() == [(0, 0), (0, 1)]


@pytest.mark.parametrize(("meter", "rhythm", "period"), [("4/4", MARCH, 0.55), ("3/4", WALTZ, 0.5), ("6/8", JIG, 0.7)])
def test_with_no_tempo_it_holds_chords_and_then_joins(meter, rhythm, period):
    band, beats, bar = stage(), 7 + period * np.arange(49), parse_meter(meter).beats
    notes = onsets(rhythm, beats)
    band.play(notes)
    assert band.beats[0].time == notes[0] and not band.beats[0].pulse
    assert next(beat.time for beat in band.beats if beat.pulse) < beats[4 * bar]
    assert together(band, beats, since=4 * bar) > 0.95
    last = band.beats[-1]
    assert (str(last.meter), last.place) == (meter, round((last.time - 7) / period) % bar)


def test_after_the_tune_it_listens_afresh():
    band = stage()
    band.play(onsets(MARCH, 1 + 0.5 * np.arange(33)))
    band.do(18, "reset")
    assert band.clock.upcoming() is None and band.clock.running
    beats = 30 + 0.7 * np.arange(33)
    band.play(onsets(MARCH, beats))
    assert together(band, beats, since=16) > 0.95


def test_locked_it_ignores_the_player_and_unlocked_it_follows_again():
    band = follower()
    band.do(0.1, "lock", True)
    band.play(onsets(MARCH, 0.2 + 0.46 * np.arange(17)))
    band.do(7.9, "lock", False)
    assert band.times() == pytest.approx(0.5 * np.arange(16))
    beats = 8 + 0.47 * np.arange(33)
    band.play(onsets(MARCH, beats))
    assert together(band, beats) > 0.95


def test_half_tempo_and_beat_one_stay_put():
    band, notes = follower(), onsets(MARCH, 0.5 * np.arange(65))
    band.play(notes[notes < 7.7])
    band.do(7.7, "scale", 0.5)
    band.play(notes[(notes > 7.7) & (notes < 20.01)])
    assert band.beats[-1].period == pytest.approx(1, abs=0.03)
    band.do(21, "mark_downbeat")
    band.until(22.2)
    assert (band.times()[-1], band.beats[-1].place) == (pytest.approx(22, abs=0.05), 1)


def test_a_daw_takes_over_and_hands_back():
    band = stage()
    band.play([0.5, 1])
    band.receive(1.9, START)
    band.receive(band.ticks(2, 100, beats=4.5), STOP)
    assert band.clock.external and not band.clock.running
    assert band.times()[2:] == pytest.approx(2 + 0.6 * np.arange(5)) and band.places()[-1] == (1, 0)
    band.do(6, "start")
    band.play([7])
    assert not band.clock.external and (band.beats[-1].time, band.beats[-1].pulse) == (7, False)


def test_memory_stops_growing():
    band = follower()
    notes = onsets(MARCH, 0.5 * np.arange(3600))
    band.play(notes[:2800])
    size = len(pickle.dumps(band.clock))
    band.play(notes[2800:])
    assert len(pickle.dumps(band.clock)) < size + 10_000
    assert band.places()[3590] == divmod(3590, 4)


CALLS = st.one_of(
    *[st.tuples(st.just("hear"), st.integers(0, 127), st.integers(1, 127))] * 2,
    st.sampled_from([("start",), ("stop",), ("tap",), ("reset",), ("mark_downbeat",), ("lock", True), ("lock", False)]),
    st.sampled_from([("nudge", 500), ("nudge", -500), ("scale", 2), ("scale", 0.5)]),
    st.tuples(st.just("set_meter"), st.sampled_from([Meter(3, 4), Meter(7, 8), Meter(12, 8), Meter(1, 16)])),
    st.tuples(st.just("receive"), st.sampled_from([START, STOP, CONTINUE, b"\xf8"])),
)


@pytest.mark.parametrize("settings", [{}, {"source": "follow", "tempo": 90, "pickup_beats": 2.5}, {"tempo": 90}])
@given(st.lists(st.tuples(st.floats(0, 1.7), CALLS, st.integers(1, 8)), max_size=25))
def test_any_playing_and_any_controls_keep_the_promises(settings, calls):
    band = stage(**settings)
    for gap, (method, *values), repeats in calls:
        for _ in range(repeats):
            band.do(band.now + gap**3, method, *values)
            if coming := band.clock.upcoming():
                assert band.clock.position(band.now) <= coming.index
    assert len(band.beats) <= 200 * band.now + 8 * len(calls) + 1
