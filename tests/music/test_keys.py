import pytest
from hypothesis import given

from accompanist.music.keys import Key, Mode, parse_key
from accompanist.settings import Settings
from tests.chords import KEYS


@pytest.mark.parametrize(
    ("typed", "meant", "sharps"),
    [
        ("Ddor", "D dorian", 0), ("A mixo", "A mixolydian", 2), ("e Aeolian", "E minor", 1),
        ("D freygish", "D phrygian dominant", -2), ("E-Hijaz", "E phrygian dominant", 0), ("Bphr", "B phrygian", 1),
        ("A phrygian-dominant", "A phrygian dominant", -1), ("Eblues", "E blues", 4), ("Bb BLUES", "Bb blues", -2),
        ("Bbblues", "Bb blues", -2), ("G dorian mode", "G dorian", -1), ("A harmonic minor", "A minor", 0),
        ("F ionian", "F major", -1), ("AM", "A major", 3), ("A-", "A minor", 0),
    ],
)  # fmt: skip
def test_keys_as_people_type_them(typed, meant, sharps):
    assert (str(parse_key(typed)), parse_key(typed).sharps) == (meant, sharps)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("F lydian", "nearest that it has is 'F major'"),
        ("A minor blues", "'A minor'"),
        ("C bebop", "modes are major, "),
    ],
)
def test_a_mode_that_we_lack_is_refused_with_a_way_out(typed, said):
    with pytest.raises(ValueError, match=said):
        parse_key(typed)


@given(KEYS)
def test_a_key_comes_back_from_its_name_its_signature_and_the_settings(key):
    assert parse_key(str(key)) == Key.of_signature(key.sharps, key.mode) == key
    stored = Settings().overridden({"harmony.key": key}).model_dump(mode="json")
    assert Settings().overridden({"harmony.key": stored["harmony"]["key"]}).harmony.key == key


@pytest.mark.parametrize("mode", [Mode.MINOR, Mode.DORIAN, Mode.MIXOLYDIAN, Mode.PHRYGIAN])
def test_a_diatonic_mode_has_the_notes_of_its_signature(mode):
    assert set(Key(2, mode).scale) == set(Key(Key(2, mode).major_tonic).scale)
