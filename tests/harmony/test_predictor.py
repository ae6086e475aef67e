from itertools import islice, pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from accompanist.errors import AccompanistError
from accompanist.harmony.memory.file import add_to_memory
from accompanist.harmony.memory.rehearsal import ROOM
from accompanist.harmony.model.recurrent import RecurrentModel
from accompanist.harmony.predictor import ChordPredictor
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Beat, Meter
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline
from accompanist.settings.harmony import HarmonySettings
from tests.tunes import KOROBEINIKI, ODD_TUNE, TWINKLE, accompany, notes

ODD_CHORD = parse_chord("F#m6/A")


def new_predictor(**values):
    return ChordPredictor(HarmonySettings(**values))


def hits(guesses, melody):
    return [guess == note.pitch for guess, note in zip(guesses, melody[1:], strict=False)]


def test_a_nursery_tune_gets_its_usual_chords():
    chords, _ = accompany(new_predictor(), notes(TWINKLE))
    assert [chords[beat].family for beat in (2, 4, 14, 36, 44, 46)] == [(root, False) for root in (0, 5, 0, 5, 7, 0)]


@pytest.mark.parametrize("shift", [1, 6, -5])
def test_every_key_is_treated_alike(shift):
    plain, _ = accompany(new_predictor(), notes(TWINKLE))
    moved, _ = accompany(new_predictor(), notes(TWINKLE, shift))
    # The first notes fit several keys equally, and such ties fall by pitch class.
    assert moved[4:] == [chord.transposed(shift) for chord in plain[4:]]


@pytest.mark.parametrize(("tune", "key"), [(TWINKLE, Key(3)), (KOROBEINIKI, Key(0, Mode.MINOR))])
def test_it_finds_the_key(tune, key):
    predictor = new_predictor()
    accompany(predictor, notes(tune, 3))
    assert predictor.outlook().key == key


def test_the_tonic_is_expected_after_a_dominant():
    predictor = new_predictor()
    chords, _ = accompany(predictor, notes(TWINKLE[:-1]))
    assert chords[-1].family == (7, False)
    assert predictor.outlook().next_change[0][0].family == (0, False)


@pytest.mark.parametrize("pitch", [60, 62, 64, 65, 67, 69, 71])
def test_a_first_white_key_gets_a_chord_of_a_common_key(pitch):
    [chord], _ = accompany(new_predictor(), notes([(pitch, 1)]))
    assert (pitch - chord.root) % 12 in (0, 4, 7)
    assert chord.root in (0, 2, 5, 7, 9)


def test_a_given_key_decides_the_first_chord():
    opening = notes([(64, 4)])
    assert accompany(new_predictor(key="Am"), opening)[0][0].family == (9, True)
    assert accompany(new_predictor(key="C"), opening)[0][0].family == (0, False)


def test_it_follows_a_sudden_tritone_within_two_bars():
    melody = notes(TWINKLE) + notes(TWINKLE, 6, start=48)
    chords, _ = accompany(new_predictor(), melody)
    assert all(set(chord.tones) <= set(Key(6).scale) for chord in chords[56:64])


@pytest.mark.parametrize("shift", [0, 2])
def test_a_repeat_is_predicted_also_in_a_new_key(shift):
    melody = notes(ODD_TUNE) + notes(ODD_TUNE, shift, start=16)
    right = hits(accompany(new_predictor(), melody)[1], melody)
    assert sum(right[:15]) <= 5
    assert sum(right[20:]) >= 9


def test_the_time_of_the_next_note_is_remembered():
    tune = [(60, 0.75), (67, 1.75), (64, 0.25), (72, 1.25), (65, 2.5), (69, 1.5)]
    predictor = new_predictor()
    accompany(predictor, notes((tune * 3)[:-3]))
    expected = predictor.outlook().melody
    assert (expected[0].pitch, expected[1].pitch, expected[1].position) == (72, 65, 20.0)


@pytest.mark.parametrize("shift", [0, 3])
def test_a_fingered_chord_wins_and_comes_back_with_its_passage(shift):
    predictor = new_predictor()
    melody = notes(ODD_TUNE) + notes(ODD_TUNE, shift, start=16)
    chords, _ = accompany(
        predictor, melody, lambda beat: predictor.finger(ODD_CHORD if beat.index in (12, 13) else None)
    )
    assert chords[12:14] == [ODD_CHORD] * 2
    assert chords[28:30] == [ODD_CHORD.transposed(shift)] * 2
    assert ODD_CHORD.transposed(shift) not in (chords[14], chords[27], chords[31])


def test_a_partial_chart_wins_where_it_speaks(tmp_path):
    chart = tmp_path / "chart.txt"
    chart.write_text("| ? | Db7 Gb | ? |")
    predictor, coming = new_predictor(chart=chart), []
    melody = notes([(55, 1), *TWINKLE], start=3)
    chords, _ = accompany(predictor, melody, lambda _: coming.append(predictor.outlook()))
    assert [chord.symbol() for chord in chords[5:9]] == ["C#7", "C#7", "F#", "F#"]
    assert chords[:5] == accompany(new_predictor(), melody)[0][:5]
    assert coming[4].next_beat == ((parse_chord("Db7"), 1.0),)


def test_the_players_own_chord_is_evidence():
    predictor = new_predictor()
    a_flat = [float(pitch in (8, 0, 3)) for pitch in range(12)]
    chords, _ = accompany(
        predictor, notes([(72, 1)] * 8), lambda beat: beat.index >= 4 and predictor.suggest(a_flat, 8)
    )
    assert chords[0].family != (8, False)
    assert chords[5].family == (8, False)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_rehearsed_song_is_known_from_its_first_note(tmp_path, frozen):
    first, melody = new_predictor(), notes(ODD_TUNE * 2)
    accompany(first, melody, lambda beat: first.finger(ODD_CHORD if beat.index < 2 else None))
    add_to_memory(path := tmp_path / "song.memory", first.hand_over())
    second = new_predictor(memory=path, freeze_memory=frozen)
    chords, guesses = accompany(second, melody)
    assert all(hits(guesses, melody)[:15])
    assert chords[:2] == [ODD_CHORD] * 2
    assert bool(second.hand_over()) != frozen


def test_restart_keeps_the_memory_and_new_song_clears_it():
    predictor, melody = new_predictor(), notes(ODD_TUNE)
    fresh = accompany(predictor, melody)
    predictor.restart()
    assert all(hits(accompany(predictor, melody)[1], melody))
    predictor.new_song()
    assert accompany(predictor, melody) == fresh


def test_the_memory_is_bounded_and_still_works_when_full():
    predictor = new_predictor()
    melody = notes([(pitch, 0.5) for pitch, _ in ODD_TUNE] * 80)
    assert len(melody) > ROOM
    assert all(hits(accompany(predictor, melody)[1], melody)[32:])
    memory = predictor._memory
    assert memory.beats_dropped > 0
    assert memory.note_count <= ROOM and memory.beat_count <= ROOM


def test_a_long_rest_vamps_on_the_last_four_bars():
    predictor = new_predictor()
    loop = [parse_chord(symbol) for symbol in ("Am", "F", "C", "G")]
    melody = notes([(76, 4), (77, 4), (76, 4), (74, 4), (None, 32), (76, 1)])
    chords, _ = accompany(predictor, melody, lambda beat: predictor.finger(loop[beat.bar] if beat.bar < 4 else None))
    assert [chord.family for chord in chords[40:48:4]] == [chord.family for chord in loop[2:]]


def test_settings_move_the_rate_of_change_and_the_colour():
    melody = notes(TWINKLE + KOROBEINIKI)

    def changes(value):
        return sum(a != b for a, b in pairwise(accompany(new_predictor(changes=value), melody)[0]))

    def sevenths(value):
        return sum(len(chord.tones) == 4 for chord in accompany(new_predictor(colour=value), melody)[0])

    assert changes(0) < changes(0.5) <= changes(1)
    assert 0 == sevenths(0) <= sevenths(0.5) < sevenths(1)


def test_it_waits_only_for_a_note_that_may_come():
    predictor, waits = new_predictor(), []
    for _, beat in islice(Timeline().beats(), 30):
        predictor.enter(beat)
        waits.append(predictor.worth_waiting())
        if beat.index < 4:
            predictor.hear(60 + 2 * beat.index, beat.index)
            assert not predictor.worth_waiting()
        predictor.choose()
    assert waits[4]
    assert not any(waits[22:])


def play_waiting(predictor, melody):
    """For each beat that has a note on it: whether the band waited, and whether its root or third then changed."""
    pitches, chord = {note.start: note.pitch for note in melody}, None
    for _, beat in islice(Timeline().beats(), int(melody[-1].end)):
        predictor.enter(beat)
        if waited := predictor.worth_waiting():
            predictor.wait()
        if beat.index in pitches:
            predictor.hear(pitches[beat.index], beat.index)
        before, chord = chord, predictor.choose()
        if before and beat.index in pitches:
            yield waited, chord.family != before.family


def test_it_waits_more_often_where_the_chord_changes_than_where_it_stays():
    beats = list(play_waiting(new_predictor(), notes(TWINKLE)))
    changing = [waited for waited, changed in beats if changed]
    staying = [waited for waited, changed in beats if not changed]
    assert sum(changing) / len(changing) > max(0.5, sum(staying) / len(staying))


def test_waiting_costs_no_second_run_of_the_recurrent_model(monkeypatch):
    """The tune ends before smoothing begins, which runs that model too."""
    calls, predict, melody = [], RecurrentModel.predict, notes(TWINKLE[:7])
    monkeypatch.setattr(RecurrentModel, "predict", lambda *given: calls.append(given) or predict(*given))
    assert any(waited for waited, _ in list(play_waiting(new_predictor(), melody)))
    assert len(calls) == melody[-1].end


def test_asking_for_the_outlook_changes_no_later_answer():
    def answers(ask):
        predictor, said = new_predictor(), []
        accompany(predictor, notes(TWINKLE[:14]))
        for _, beat in islice(Timeline().beats(), 17, 48):
            predictor.frozen = False
            predictor.enter(beat)
            ask(predictor)
            predictor.wait()
            ask(predictor)
            predictor.frozen = beat.index % 2 == 0
            said += [predictor.outlook(), predictor.choose()]
        return said

    assert answers(ChordPredictor.outlook) == answers(lambda predictor: None)


def test_a_model_is_not_a_memory():
    from accompanist.network.store import bundled_path

    with pytest.raises(AccompanistError, match="--save-memory"):
        new_predictor(memory=bundled_path("drums"))


@settings(max_examples=25)
@example([("n", 0, 0.0), ("n", 0, 5.0)])
@given(st.lists(st.tuples(st.sampled_from("nnnrbbbjfsz"), st.integers(0, 127), st.floats(-3, 20)), max_size=60))
def test_any_order_of_calls_gives_a_chord_and_true_probabilities(calls):
    predictor, index = new_predictor(), 0
    for call, number, offset in calls:
        if call == "n":
            predictor.hear(number, index + offset)
        elif call == "r":
            predictor.release(index + offset)
        elif call in "bj":
            index += 1 if call == "b" else number
            meter = Meter(number % 7 + 1, 4)
            predictor.enter(Beat(index, index, 0.5, number - 5, number % meter.beats, meter, pulse=number % 5 > 0))
        elif call == "f":
            predictor.finger(Chord(number % 12, list(Quality)[number % 15]) if offset > 0 else None)
        elif call == "s":
            predictor.suggest([number >> bit & 1 for bit in range(12)], number % 12)
        else:
            predictor.frozen = not predictor.frozen
        predictor.worth_waiting()
        assert isinstance(predictor.choose(), Chord)
        outlook = predictor.outlook()
        assert 0 < sum(chance for _, chance in outlook.next_beat) <= 1 + 1e-6
        assert all(0 <= note.pitch <= 127 for note in outlook.melody)
