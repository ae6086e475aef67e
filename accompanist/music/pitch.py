"""Pitch names. A pitch is a MIDI note number (60 is C4), and a pitch class is 0 for C up to 11 for B."""

import re

from accompanist.music.fifths import letter_and_alter, place_from

LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
NAME_PATTERN = r"[A-Ga-g](?:##|bb|[#♯b♭])?"


def parse_pitch_class(name: str) -> int:
    """`Bb`, `B♭` or `f#`."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(f"{name!r} is not a note name. Write one such as C, F# or Bb")
    return _semitones(name) % 12


def parse_pitch(text: str) -> int:
    """A MIDI note number, or a name with its octave such as `F#3`."""
    text = text.strip()
    named = re.fullmatch(rf"({NAME_PATTERN})\s*(-?\d)", text)
    pitch = _semitones(named[1]) + 12 * (int(named[2]) + 1) if named else int(text) if text.isdecimal() else -1
    if not 0 <= pitch <= 127:
        raise ValueError(f"{text!r} is not a note. Write a name such as F#3 (C4 is middle C) or a number up to 127")
    return pitch


def pitch_class_name(pitch_class: int, sharps: int = 0) -> str:
    """The spelling nearest to the key signature with that many sharps (negative for flats)."""
    return name_at(place_from(pitch_class, sharps - 4))


def name_at(place: int) -> str:
    """The name of a place on the line of fifths."""
    letter, alter = letter_and_alter(place)
    return letter + ("#" * alter if alter > 0 else "b" * -alter)


def pitch_name(pitch: int, place: int | None = None) -> str:
    """With its octave, and spelled as that place on the line of fifths."""
    name = pitch_class_name(pitch % 12) if place is None else name_at(place)
    return f"{name}{(pitch - _semitones(name)) // 12 - 1}"


def _semitones(name: str) -> int:
    return LETTERS[name[0].upper()] + sum(1 if sign in "#♯" else -1 for sign in name[1:])
