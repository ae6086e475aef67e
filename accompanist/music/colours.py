"""Colours: the tones that a chord has beyond its type, or in place of that type's own, and how symbols show them."""

import re
from enum import Enum
from functools import cache


class Colour(Enum):
    """A degree above the root and its alteration, in the order in which a symbol lists them."""

    FLAT_FIFTH = 5, -1, 6
    SHARP_FIFTH = 5, 1, 8
    FLAT_SEVENTH = 7, -1, 10
    """The sevenths are colours only where no `Quality` has them, as in 7sus2 and maj7#5."""
    MAJOR_SEVENTH = 7, 0, 11
    FLAT_NINTH = 9, -1, 1
    SHARP_NINTH = 9, 1, 3
    SHARP_ELEVENTH = 11, 1, 6
    FLAT_THIRTEENTH = 13, -1, 8
    NINTH = 9, 0, 2
    TENTH = 10, 0, 4
    ELEVENTH = 11, 0, 5
    THIRTEENTH = 13, 0, 9
    NO_THIRD = 3, 0, 4
    """Takes its tone away."""

    def __init__(self, degree: int, alter: int, semitones: int) -> None:
        self.degree = degree
        self.alter = alter
        self.semitones = semitones
        self.label = f"{('', '#', 'b')[alter]}{degree}"
        self.extension = degree > 7


Colours = frozenset[Colour]
PLAIN: Colours = frozenset()
FIFTHS = frozenset((Colour.FLAT_FIFTH, Colour.SHARP_FIFTH))
SEVENTHS = frozenset((Colour.FLAT_SEVENTH, Colour.MAJOR_SEVENTH))
ALTERED_NINTHS = frozenset((Colour.FLAT_NINTH, Colour.SHARP_NINTH))
_ALTERED = FIFTHS | ALTERED_NINTHS
_WITH_SEVENTH = {
    ("sus2", Colour.FLAT_SEVENTH): "7sus2",
    ("sus2", Colour.MAJOR_SEVENTH): "maj7sus2",
    ("sus4", Colour.MAJOR_SEVENTH): "maj7sus4",
    ("aug", Colour.MAJOR_SEVENTH): "maj7#5",
    ("dim", Colour.MAJOR_SEVENTH): "dimMaj7",
}


def in_order(colours: Colours) -> list[Colour]:
    return [colour for colour in Colour if colour in colours]


def stacked(colours: Colours) -> tuple[int, Colours]:
    """The number that a seventh chord with these colours goes by (7, 9, 11 or 13), and the colours that it leaves out.

    An eleventh or thirteenth chord has a ninth, natural unless it says otherwise. A thirteenth has no eleventh.
    """
    if (Colour.NINTH in colours) == bool(colours & ALTERED_NINTHS):
        return 7, colours
    tops = (Colour.THIRTEENTH, Colour.FLAT_THIRTEENTH), (Colour.ELEVENTH, Colour.SHARP_ELEVENTH)
    for top, altered in tops:
        if top in colours and altered not in colours:
            return top.degree, colours - {top, Colour.NINTH}
    return (9 if Colour.NINTH in colours else 7), colours - {Colour.NINTH}


@cache
def coloured_suffix(plain: str, colours: Colours) -> str:
    """What follows the root in a symbol, given what follows it without the colours."""
    if plain == "7" and colours == _ALTERED:
        return "7alt"
    head = next((_WITH_SEVENTH[plain, colour] for colour in colours if (plain, colour) in _WITH_SEVENTH), plain)
    left = colours - SEVENTHS
    if "7" in head and head != "dim7":
        number, left = stacked(left)
        head = head.replace("7", str(number))
    elif head in ("6", "m6") and Colour.NINTH in left and not left & ALTERED_NINTHS:
        head, left = f"{head}/9", left - {Colour.NINTH}
    elif head.startswith("sus") and Colour.THIRTEENTH in left:
        head, left = f"6{head}", left - {Colour.THIRTEENTH}
    altered = "".join(colour.label for colour in in_order(left) if colour.alter)
    added = "".join(f"add{colour.label}" for colour in in_order(left) if colour.extension and not colour.alter)
    # Cb5 would be a power chord on C flat.
    if altered and not re.search(r"\d", head):
        altered = f"({altered.replace('b13', 'b6')})"
    return head + altered + added + "(no3)" * (Colour.NO_THIRD in left)
