"""MusicXML's chord symbols."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from accompanist.music.chords import Chord, Quality
from accompanist.music.colours import ALTERED_NINTHS, Colour, in_order, stacked
from accompanist.music.pitch import LETTERS
from accompanist.music.symbols import Steps, chord_of, suffix_steps

_KINDS = {
    Quality.MAJOR: "major",
    Quality.MINOR: "minor",
    Quality.DOMINANT7: "dominant",
    Quality.MINOR7: "minor-seventh",
    Quality.MAJOR7: "major-seventh",
    Quality.DIMINISHED: "diminished",
    Quality.HALF_DIMINISHED: "half-diminished",
    Quality.SUS4: "suspended-fourth",
    Quality.SUS2: "suspended-second",
    Quality.AUGMENTED: "augmented",
    Quality.DIMINISHED7: "diminished-seventh",
    Quality.MAJOR6: "major-sixth",
    Quality.MINOR6: "minor-sixth",
    Quality.MINOR_MAJOR7: "major-minor",
    Quality.POWER: "power",
}
_STACKS = {Quality.DOMINANT7: "dominant", Quality.MAJOR7: "major", Quality.MINOR7: "minor"}
_TOPS = {7: "seventh", 9: "ninth", 11: "11th", 13: "13th"}
_SUFFIXES = {
    **{kind: quality.symbol for quality, kind in _KINDS.items()},
    **{
        f"{stack}-{top}": quality.symbol.replace("7", str(number))
        for quality, stack in _STACKS.items()
        for number, top in _TOPS.items()
    },
    **dict.fromkeys(("Italian", "German"), "7"),
    **dict.fromkeys(("Tristan", "half-diminished-seventh"), "m7b5"),
    "French": "7b5",
    "Neapolitan": "",
    "pedal": "5",
    "augmented-seventh": "7#5",
    "augmented-ninth": "9#5",
    "minor-major": "mMaj7",
    "suspended-fourth-seventh": "7sus4",
}


class Degree(NamedTuple):
    value: int
    alter: int
    """An added seventh is counted from the dominant seventh, and all else from the major scale."""
    action: str


def kind_and_degrees(chord: Chord) -> tuple[str, list[Degree]]:
    quality, colours = chord.quality, chord.colours
    suspension = []
    # Readers differ on whether a seventh added to a suspended chord is flat, but agree on this.
    if quality is Quality.DOMINANT7_SUS4:
        quality, suspension = Quality.DOMINANT7, [Degree(3, 0, "subtract"), Degree(4, 0, "add")]
    kind = _KINDS[quality]
    if quality in _STACKS and Colour.NINTH in colours and not colours & ALTERED_NINTHS:
        number, colours = stacked(colours)
        kind = f"{_STACKS[quality]}-{_TOPS[number]}"
    degrees: list[Degree] = []
    for colour in in_order(colours):
        first_fifth = colour.degree == 5 and not degrees
        action = "subtract" if colour is Colour.NO_THIRD else "alter" if first_fifth else "add"
        degrees.append(Degree(colour.degree, colour.alter + (colour.degree == 7), action))
    return kind, suspension + degrees


def read_harmony(harmony: Element) -> Chord | None:
    """None for "no chord", and for a Roman numeral with no root."""
    root = _pitch_class(harmony, "root")
    kind = harmony.find("kind")
    name, shown = ("", "") if kind is None else ((kind.text or "").strip(), kind.get("text", ""))
    if root is None or name == "none":
        return None
    # Programs also write a symbol's suffix where its kind belongs, or nothing at all.
    suffixes = [_SUFFIXES[name]] if name in _SUFFIXES else filter(None, (name, shown))
    steps = next(filter(None, map(suffix_steps, suffixes)), Steps({4, 7}))
    for degree in harmony.findall("degree"):
        number, action = int(degree.findtext("degree-value", "0")), degree.findtext("degree-type", "").strip()
        if 2 <= number <= 13:
            if action != "add":
                for alter in {3: (-1, 0), 5: (-1, 0, 1), 7: (-1, 0)}.get(number, (0,)):
                    steps.remove(number, alter)
            if action != "subtract":
                steps.add(number, round(float(degree.findtext("degree-alter") or 0)) - (number == 7))
    return chord_of(root, steps, _pitch_class(harmony, "bass"))


def _pitch_class(harmony: Element, name: str) -> int | None:
    step = harmony.findtext(f"{name}/{name}-step", "").strip().upper()
    alter = round(float(harmony.findtext(f"{name}/{name}-alter") or 0))
    return (LETTERS[step] + alter) % 12 if step in LETTERS else None
