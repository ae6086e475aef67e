"""Keys, each a tonic and a mode: naming and parsing."""

import re
from dataclasses import dataclass
from enum import Enum

from accompanist.music.fifths import pitch_class_at, place_from
from accompanist.music.pitch import NAME_PATTERN, parse_pitch_class, pitch_class_name

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


class Mode(Enum):
    """Its name, its scale in semitones, and how many fifths its tonic lies above the major tonic of its signature."""

    MAJOR = "major", MAJOR_SCALE, 0
    MINOR = "minor", (0, 2, 3, 5, 7, 8, 10), 3
    DORIAN = "dorian", (0, 2, 3, 5, 7, 9, 10), 2
    MIXOLYDIAN = "mixolydian", (0, 2, 4, 5, 7, 9, 10), 1
    PHRYGIAN = "phrygian", (0, 1, 3, 5, 7, 8, 10), 4
    PHRYGIAN_DOMINANT = "phrygian dominant", (0, 1, 4, 5, 7, 8, 10), 4
    BLUES = "blues", (0, 3, 5, 6, 7, 10), 0

    def __init__(self, label: str, steps: tuple[int, ...], fifths: int) -> None:
        self.label = label
        self.steps = steps
        self.fifths = fifths
        # Of the tonic chord. A blues melody has the minor third, but over a major chord.
        self.minor_third = 3 in steps and label != "blues"

    @classmethod
    def plain(cls, minor_third: bool) -> "Mode":
        """Major or minor."""
        return cls.MINOR if minor_third else cls.MAJOR


_MODE_NAMES = {
    Mode.MAJOR: "maj major ion ionian",
    Mode.MINOR: "m - min minor aeo aeolian naturalminor harmonicminor melodicminor",
    Mode.DORIAN: "dor dorian",
    Mode.MIXOLYDIAN: "mix mixo mixolydian myxolydian mixolidian",
    Mode.PHRYGIAN: "phr phry phryg phrygian",
    Mode.PHRYGIAN_DOMINANT: "phrygiandominant phrygiandom phrygdom phrdom phrygianmajor spanishphrygian freygish "
    "fraigish hijaz hicaz ahavarabbah ahavaraba",
    Mode.BLUES: "blues majorblues",
}
_MODES = {"": Mode.MAJOR} | {name: mode for mode, names in _MODE_NAMES.items() for name in names.split()}
# Modes that we lack, and the nearest that we have.
_NEAREST = {
    "lyd": Mode.MAJOR,
    "lydian": Mode.MAJOR,
    "loc": Mode.PHRYGIAN,
    "locrian": Mode.PHRYGIAN,
    "minorblues": Mode.MINOR,
    "pentatonic": Mode.MAJOR,
    "majorpentatonic": Mode.MAJOR,
    "minorpentatonic": Mode.MINOR,
}


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int
    mode: Mode = Mode.MAJOR

    @classmethod
    def of_signature(cls, sharps: int, mode: Mode) -> "Key":
        """`sharps` is negative for flats."""
        return cls(pitch_class_at(sharps + mode.fifths), mode)

    @property
    def minor(self) -> bool:
        """Whether the tonic chord is minor, as it also is in dorian and phrygian."""
        return self.mode.minor_third

    @property
    def plain(self) -> "Key":
        """The major or minor key with the same tonic chord."""
        return Key(self.tonic, Mode.plain(self.minor))

    @property
    def major_tonic(self) -> int:
        """The tonic of the major key with the same signature."""
        return (self.tonic - 7 * self.mode.fifths) % 12

    @property
    def sharps(self) -> int:
        """The key signature, from -5 (five flats) to 6."""
        return place_from(self.major_tonic, -5)

    @property
    def scale(self) -> tuple[int, ...]:
        return tuple((self.tonic + step) % 12 for step in self.mode.steps)

    @property
    def ladder(self) -> tuple[int, ...]:
        """The seven pitch classes on which the band moves by step: the scale, or under a blues the mixolydian."""
        return Key(self.tonic, Mode.MIXOLYDIAN).scale if self.mode is Mode.BLUES else self.scale

    def transposed(self, semitones: int) -> "Key":
        return Key((self.tonic + semitones) % 12, self.mode)

    def __str__(self) -> str:
        return f"{pitch_class_name(self.tonic, self.sharps)} {self.mode.label}"


def parse_mode(name: str) -> Mode | None:
    """None for a name that we do not know. No name at all is major."""
    return Mode.MAJOR if name.strip(" :_.") == "M" else _MODES.get(_squeezed(name))


def parse_key(text: str) -> Key:
    """`Em`, `f# minor`, `B♭`, `E flat major`, `Eb:maj`, `Ddor` or `C blues`. With no mode, a key is major."""
    plain = re.sub(r"(?i)[\s-]*sharp", "#", re.sub(r"(?i)[\s-]*flat", "b", text.strip()[:60]))
    # The b of `Eblues` is no flat.
    plain = re.sub(r"^([A-G])B", r"\1b", re.sub(r"(?i)blues", " blues", plain))
    match = re.fullmatch(rf"({NAME_PATTERN})(.*)", plain)
    if match and (mode := parse_mode(match[2])):
        return Key(parse_pitch_class(match[1]), mode)
    if match and (nearest := _NEAREST.get(_squeezed(match[2]))):
        instead = Key(parse_pitch_class(match[1]), nearest)
        raise ValueError(f"{text!r} is in a mode that the band lacks. The nearest that it has is '{instead}'")
    modes = ", ".join(mode.label for mode in Mode)
    raise ValueError(f"{text[:60]!r} is not a key. Write one such as G, Bb, Em or 'D dorian'. The modes are {modes}")


def _squeezed(name: str) -> str:
    return re.sub(r"[\s:_.()]|-(?=.)|(?<=.)(mode|scale)$", "", name.lower())
