"""A key that is down, and what can happen to the keys and the pedal."""

from dataclasses import dataclass
from enum import Enum, auto


class KeyRole(Enum):
    UNHEARD = auto()
    """It sounds, but the band takes no notice: it is stopped, or the key came in a flood."""
    MELODY = auto()
    LEFT_HAND = auto()
    FINGERED = auto()
    """Below the split point."""


@dataclass(eq=False, slots=True)
class HeldKey:
    time: float
    pitch: int
    velocity: int
    source: str = ""
    channel: int = 0
    serial: int = 0
    """Counts the keys in the order in which they were struck."""
    role: KeyRole = KeyRole.UNHEARD
    position: float = 0.0
    """In beats."""
    doubling: bool = False
    """An octave under the melody's note, so it says nothing more about the chord."""


@dataclass(slots=True)
class KeyDown:
    key: HeldKey


@dataclass(slots=True)
class KeyUp:
    key: HeldKey


@dataclass(slots=True)
class PedalMoved:
    down: bool


KeyChange = KeyDown | KeyUp | PedalMoved
