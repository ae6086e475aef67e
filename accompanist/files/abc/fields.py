"""The values of ABC's fields: keys, meters, lengths, tempos, the order of parts, and chord symbols."""

import re
from typing import NamedTuple

from accompanist.files.timelines import usable_meter
from accompanist.music.chords import Chord
from accompanist.music.fifths import pitch_class_at, place_of, signature_alters
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Meter
from accompanist.music.pitch import LETTERS
from accompanist.music.symbols import parse_chord

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
_MODES = {"maj": 0, "ion": 0, "mix": -1, "dor": -2, "min": -3, "m": -3, "aeo": -3, "phr": -4, "loc": -5, "lyd": 1}
_CLEFS = r"(?i)(treble|bass|baritone|alto|tenor|perc|none|clef|octave|transpose|middle|stafflines)"
_MAX_PARTS = 1000


class KeySignature(NamedTuple):
    key: Key | None
    accidentals: dict[str, int]


def parse_signature(text: str) -> KeySignature | None:
    """None where the field only sets a clef."""
    if text[:2] in ("HP", "Hp"):
        return KeySignature(Key(2), {"F": 1, "C": 1})
    if not text or text.lower() == "none":
        return KeySignature(None, {})
    if re.match(_CLEFS, text):
        return None
    match = re.match(r"([A-Ga-g])([#♯b♭]?)\s*([A-Za-z]*)", text)
    word = match[3].lower() if match else ""
    mode = 0 if not word or word == "exp" or re.match(_CLEFS, word) else _MODES.get(word[:3])
    if not match or mode is None:
        raise ValueError(f"K:{text[:20]} is not a key. Write one such as K:G, K:Em or K:Ador")
    letter, sign = match[1].upper(), {"": 0, "#": 1, "♯": 1}.get(match[2], -1)
    tonic = place_of(letter, sign)
    accidentals = {} if "exp" in text.lower() else signature_alters(tonic + mode)
    for accidental, name in re.findall(r"(?<![a-z]{3})(\^\^?|__?|=)([A-Ga-g])(?![a-z])", text):
        accidentals[name.upper()] = ACCIDENTALS[accidental]
    return KeySignature(Key(pitch_class_at(tonic), _mode(tonic, accidentals) or Mode.plain(mode <= -2)), accidentals)


def _mode(tonic: int, accidentals: dict[str, int]) -> Mode | None:
    """By the notes of the signature, since phrygian dominant can only be written with accidentals: `K:Dphr ^f`."""
    steps = {pitch_class_at(place_of(letter, accidentals.get(letter, 0)) - tonic) for letter in LETTERS}
    return next((mode for mode in Mode if set(mode.steps) == steps), None)


def parse_shift(text: str) -> int | None:
    """The semitones by which a clef, `octave=` or `transpose=` moves what follows, if the field has any of them."""
    clef = re.search(r"(?:treble|bass|alto|tenor)\d?([+-])8", text)
    octave, transpose = (re.search(rf"\b{name}=([+-]?\d\d?)", text) for name in ("octave", "transpose"))
    if not (clef or octave or transpose):
        return None
    octaves = (int(f"{clef[1]}1") if clef else 0) + (int(octave[1]) if octave else 0)
    return 12 * octaves + (int(transpose[1]) if transpose else 0)


def parse_abc_meter(text: str) -> Meter | None:
    plain = re.sub(r"[\s()]", "", text).upper()
    if plain in ("", "NONE"):
        return None
    match = re.fullmatch(r"(\d{1,3}(?:\+\d\d?)*)/(\d\d?)", {"C": "4/4", "C|": "2/2"}.get(plain, plain))
    if not match or not (meter := usable_meter(sum(map(int, match[1].split("+"))), int(match[2]))):
        raise ValueError(f"M:{text[:20]} is not a meter. Write one such as M:3/4 or M:C|")
    return meter


def parse_unit(text: str) -> float:
    """In quarter notes."""
    match = re.fullmatch(r"([1-9]\d?)(?:\s*/\s*([1-9]\d{0,2}))?", text)
    if not match:
        raise ValueError(f"L:{text[:20]} is not a note length. Write one such as L:1/8")
    return 4 * int(match[1]) / int(match[2] or 1)


def parse_tempo(text: str, meter: Meter | None) -> float | None:
    """Quarter notes per minute, or None for a tempo in words. A bare number counts beats."""
    plain = re.sub(r'"[^"]*"', "", text[:200])
    count = re.search(r"(?:=|^)\s*(\d{1,4}(?:\.\d+)?)(?![\d/])", plain.strip())
    beat = sum(4 * int(top) / int(bottom) for top, bottom in re.findall(r"(\d\d?)\s*/\s*([1-9]\d?)", plain))
    tempo = float(count[1]) * (beat or (meter or Meter()).beat_quarters) if count else 0
    return tempo if tempo >= 1 else None


def parse_order(text: str) -> str:
    """`A2(BC)2` is `AABCBC`. Empty where the field is a remark."""
    order = re.sub(r"[\s.]", "", text)
    if not re.fullmatch(r"[A-Z()\d]{0,200}", order):
        return ""
    while match := re.search(r"([A-Z])(\d{1,3})|\(([A-Z]*)\)(\d{0,3})", order):
        repeated = (match[1] or match[3]) * int(match[2] or match[4] or 1)
        order = order[: match.start()] + repeated + order[match.end() :]
        if len(order) > _MAX_PARTS:
            raise ValueError(f"P:{text[:20]} has more than the limit of {_MAX_PARTS:,} parts. Shorten it")
    return order if order.isalpha() else ""


def parse_abc_chord(text: str) -> Chord | None:
    """None for other words. Folk collections write `Cd` for dim, `Ca` for aug, `D/f+` for D/F#, and `G(Em)`."""
    plain = re.sub(r"(?<=.)\([A-G].*\)$|;.*", "", text.strip()[:80]).removeprefix("(")
    plain = re.sub(r"(/[A-Ga-g])\+$", r"\1#", re.sub(r"(/[A-Ga-g])-$", r"\1b", plain))
    plain = re.sub(r"^([A-G][#b]?)([da])(?=7?(?:/|\)|$))", lambda m: m[1] + {"d": "dim", "a": "aug"}[m[2]], plain)
    try:
        return parse_chord(plain) if plain[:1].isupper() else None
    except ValueError:
        return None
