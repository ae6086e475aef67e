import pytest
from music21 import key, pitch

from accompanist.music.fifths import letter_and_alter, pitch_class_at, place_from, place_of, signature_alters
from accompanist.music.keys import Key, Mode


def test_every_spelling_has_one_place():
    for place in range(-15, 20):
        letter, alter = letter_and_alter(place)
        assert place_of(letter, alter) == place
        assert pitch_class_at(place) == pitch.Pitch(step=letter, accidental=alter).pitchClass
        assert place_from(pitch_class_at(place), place) == place_from(pitch_class_at(place), place - 11) == place


@pytest.mark.parametrize("sharps", range(-7, 8))
def test_key_signatures_agree_with_music21(sharps):
    theirs = key.KeySignature(sharps)
    altered = {note.step: note.alter for note in theirs.alteredPitches}
    assert signature_alters(sharps) == dict.fromkeys("ABCDEFG", 0) | altered
    for mode in ("major", "minor"):
        assert Key.of_signature(sharps, Mode[mode.upper()]) == Key(
            theirs.asKey(mode).tonic.pitchClass, Mode.plain(mode == "minor")
        )
