"""Telling the melody from what the left hand plays under it, at once, on a keyboard with no split point."""

from bisect import insort
from collections import deque
from collections.abc import Mapping
from math import inf
from operator import attrgetter

from accompanist.engine.input.held import HeldKey, KeyRole
from accompanist.engine.input.left_hand import LeftHand
from accompanist.music.simultaneity import CHORD_SECONDS, HELD_TOGETHER_SECONDS

_LONGEST_LEGATO_SECONDS = 0.2
_TWO_HANDED_SECONDS = 8.0
_STEP = 2
"""Keys this near to one another sound together by a slip or as an ornament, not as harmony."""
_NEAR = 2
_HELD_FALL = 5
_REACH = 9
"""Semitones: a step from the last melody note, a legato fall from it, and how far the melody goes below its mean."""
_MELODY, _LEFT_HAND = KeyRole.MELODY, KeyRole.LEFT_HAND


class Hands:
    """A single line is all melody, whatever it does. Only keys that really sound together show a second hand."""

    def __init__(self, down: Mapping[int, HeldKey]) -> None:
        self.melody: HeldKey | None = None
        """The latest melody note."""
        self._down = down
        self._sustained: dict[int, HeldKey] = {}
        """Keys that have come up under the pedal."""
        self._recent: deque[HeldKey] = deque(maxlen=64)
        self.left = LeftHand(self._recent, down, self._sustained)
        self._two_handed_until = -inf
        self._overlap: tuple[HeldKey, float] | None = None
        self._melody_register = 72.0
        self._left_register = 55.0

    @property
    def sounding(self) -> int | None:
        """The melody note, while a finger or the pedal holds it."""
        key = self.melody
        return key.pitch if key and key in (self._down.get(key.pitch), self._sustained.get(key.pitch)) else None

    def is_two_handed(self, time: float) -> bool:
        return time < self._two_handed_until

    def advance(self, time: float, *just_lifted: HeldKey) -> None:
        """Legato overlaps two keys briefly. Held for longer than that by now, or struck as one, they are two voices."""
        if len(self._down) + len(just_lifted) < 2:
            return
        keys = self._keys()
        for key in just_lifted:
            insort(keys, key, key=attrgetter("serial"))
        for key in keys[1:]:
            first = keys[0]
            needed = HELD_TOGETHER_SECONDS if key.time - first.time < CHORD_SECONDS else _LONGEST_LEGATO_SECONDS
            if time - key.time >= needed and abs(key.pitch - first.pitch) > _STEP:
                # Within one hand's reach, once may be a finger that was slow to lift.
                earlier, seen = self._overlap or (key, -inf)
                again = earlier is not key and time - seen < _TWO_HANDED_SECONDS
                self._overlap = key, time
                if not (again or self.is_two_handed(time) or abs(key.pitch - first.pitch) >= 12):
                    continue
                self._two_handed_until = time + _TWO_HANDED_SECONDS
                lower, upper = (key, first) if key.pitch < first.pitch else (first, key)
                if lower.role is upper.role is _MELODY:
                    lower.role = _LEFT_HAND
                    self.melody = upper if self.melody is lower else self.melody
                return

    def strike(self, key: HeldKey) -> None:
        """Gives the key its role, and the melody note before another if that turns out to be part of the same chord."""
        self.advance(key.time)
        self._sustained.pop(key.pitch, None)
        key.role = _LEFT_HAND
        keys = self._keys()
        if len(keys) >= 3 and key.time - keys[-3].time < CHORD_SECONDS:
            self._two_handed_until = key.time + _TWO_HANDED_SECONDS
        last, two_handed = self.melody, self.is_two_handed(key.time)
        together = last and key.time - last.time < CHORD_SECONDS and any(last.pitch == k.pitch for k in keys)
        rival = last if last and together and (two_handed or abs(last.pitch - key.pitch) > _STEP) else None
        if rival and rival.pitch > key.pitch:
            key.doubling = rival.pitch - key.pitch == 12
        elif not two_handed or self._is_like_melody(key, keys):
            key.role, self.melody = _MELODY, key
            if rival:
                rival.role, rival.doubling = _LEFT_HAND, key.pitch - rival.pitch == 12
        if key.role is _MELODY:
            self._melody_register += 0.2 * (key.pitch - self._melody_register)
        else:
            self._left_register += 0.1 * (key.pitch - self._left_register)
        self._recent.append(key)

    def lift(self, time: float, key: HeldKey, pedal_is_down: bool) -> None:
        if key.role is KeyRole.UNHEARD:
            self.advance(time)
            return
        self.advance(time, key)
        if pedal_is_down:
            self._sustained[key.pitch] = key

    def let_go(self) -> None:
        """The pedal is up."""
        self._sustained.clear()

    def _keys(self) -> list[HeldKey]:
        """Oldest first."""
        return [key for key in self._down.values() if key.role is _MELODY or key.role is _LEFT_HAND]

    def _is_like_melody(self, key: HeldKey, keys: list[HeldKey]) -> bool:
        """With two hands at work: is this key within the melody's reach, and clear of the left hand's?"""
        if self.melody is None:
            return True
        fall = self.melody.pitch - key.pitch
        if self.melody in keys and fall > _HELD_FALL:
            return False
        if fall <= _NEAR and key.pitch == max(k.pitch for k in keys) and key.pitch >= self._melody_register - _REACH:
            return True
        return key.pitch >= max(self._melody_register - _REACH, (self._melody_register + self._left_register) / 2)
