"""The left hand below the split point, which tells the band its chord."""

from collections.abc import Mapping
from math import inf

from accompanist.engine.input.held import HeldKey, KeyRole
from accompanist.engine.input.left_hand import FULL_CHORD
from accompanist.music.chords import Chord
from accompanist.music.recognition import recognise
from accompanist.music.simultaneity import ROLLED_SECONDS

_OVERLAP_SECONDS = 0.2


class Fingering:
    """Reads a chord when a key goes down, and keeps it while the keys come up one by one or the pedal holds it."""

    def __init__(self, down: Mapping[int, HeldKey]) -> None:
        self.chord: Chord | None = None
        self.due = inf
        """When to call `read`."""
        self._down = down
        self._unread = False
        self._plays_full_chords = False

    def strike(self, key: HeldKey) -> None:
        key.role = KeyRole.FINGERED
        # One key is a chord at once, except from a hand that has been playing whole chords: more keys are coming.
        if len(self._keys()) < FULL_CHORD and self._plays_full_chords:
            self.due, self._unread = key.time + ROLLED_SECONDS, True
        else:
            self.read()

    def lift(self, time: float, key: HeldKey) -> None:
        if self._unread and time - key.time < ROLLED_SECONDS:
            self.read(key)
        keys = self._keys()
        latest = max((other.time for other in keys), default=-inf)
        legato = latest - key.time > _OVERLAP_SECONDS > time - latest
        if legato or len(keys) >= FULL_CHORD:
            self.due = time + ROLLED_SECONDS
        elif not self._unread:
            self.due = inf

    def let_go(self) -> None:
        """The pedal is up, so the chord lasts only while a key does."""
        if not self._keys():
            self.chord = None

    def read(self, *just_lifted: HeldKey) -> None:
        pitches = [key.pitch for key in (*self._keys(), *just_lifted)]
        self.due, self._unread = inf, False
        self._plays_full_chords = len(pitches) >= FULL_CHORD
        self.chord = recognise(pitches) or self.chord

    def forget(self) -> None:
        self._plays_full_chords = False

    def _keys(self) -> list[HeldKey]:
        return [key for key in self._down.values() if key.role is KeyRole.FINGERED]
