"""Spelling notes and chords as a musician would write them.

A spelling is a place on the line of fifths.
"""

from cmath import phase, pi, rect
from collections.abc import Collection, Iterable

from accompanist.music.chords import Chord, Quality
from accompanist.music.fifths import place_from
from accompanist.music.keys import Key, Mode
from accompanist.music.pitch import pitch_name
from accompanist.music.recognition import recognise

_SYMMETRIC = (Quality.DIMINISHED7, Quality.AUGMENTED)
_HOME_PULL = 2.0
"""The key signature counts for this many notes of a passage."""


def spell_chord(chord: Chord, key: Key) -> dict[int, int]:
    """The spelling of each tone and of the bass, with the root's chosen to keep the whole chord near the key."""
    steps = chord.unextended.places(0).values()
    centre = key.sharps + 2 + _sharpward(key) - sum(steps) / len(steps)
    places = chord.places(place_from(chord.root, round(centre - 5.5)))
    return {chord.bass: place_in_key(chord.bass, key), **places}


def spell_note(
    pitch: int, key: Key, chord: Chord | None, sounding: Collection[int], following: int | None, nearby: Iterable[int]
) -> int:
    """By the written chord, or else the key, the chord that is sounding, or the note that it leads to.

    `nearby` has the pitches of the passage around it, which may have left the key.
    """
    tone, plain = pitch % 12, place_in_key(pitch % 12, key)
    if chord and tone in chord.tones and not (chord.quality in _SYMMETRIC and tone in key.ladder):
        return spell_chord(chord, key)[tone]
    if _settled(tone, key):
        return plain
    tones = {other % 12 for other in sounding}
    heard = recognise(sounding) if len(tones) > 2 else None
    if heard and set(heard.tones) == tones and heard.quality not in _SYMMETRIC:
        return spell_chord(heard, key)[tone]
    sharps = key.sharps + _drift(nearby, key)
    lowest = sharps - 3 + _sharpward(key)
    if following is not None and abs(following - pitch) == 1:
        goal = place_in_key(following % 12, key) if following % 12 in key.ladder else place_from(following % 12, lowest)
        leading = goal + 5 * (following - pitch)
        if sharps - 4 <= leading <= sharps + 9 + _sharpward(key):
            return leading
    return plain if tone in key.scale else place_from(tone, lowest)


def note_name(pitch: int, key: Key) -> str:
    """A note on its own, such as `G#4`."""
    tone = pitch % 12
    own = tone in key.scale or _settled(tone, key)
    return pitch_name(pitch, place_in_key(tone, key) if own else place_from(tone, key.sharps - 4))


def _drift(pitches: Iterable[int], key: Key) -> int:
    """How many fifths these pitches lie to the sharp side of the key: their mean direction on the circle of fifths."""
    centre = key.sharps + 1.5 + _sharpward(key)
    pull = _HOME_PULL + sum(rect(1, (7 * pitch - centre) * pi / 6) for pitch in pitches)
    return round(phase(pull) * 6 / pi)


def place_in_key(pitch_class: int, key: Key) -> int:
    lowest = key.sharps - 3 + _sharpward(key)
    if key.mode is Mode.BLUES and pitch_class in key.scale and key.sharps >= 0:
        lowest = key.sharps - 6  # The flat fifth, except where that would be a C flat or worse.
    return place_from(pitch_class, lowest)


def _settled(tone: int, key: Key) -> bool:
    """Whether the key spells it one way, wherever it leads. The blues' flat fifth is a sharp fourth on the way up."""
    step = (tone - key.tonic) % 12
    if key.mode is Mode.BLUES:
        return step in (3, 11) or tone in key.ladder
    return tone in key.scale or (key.mode is Mode.MINOR and step in (9, 11))


def _sharpward(key: Key) -> int:
    """1 for a mode whose usual accidentals are sharps: a leading note, or the raised third of phrygian dominant."""
    return int(key.mode in (Mode.MINOR, Mode.PHRYGIAN, Mode.PHRYGIAN_DOMINANT))
