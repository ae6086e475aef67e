"""What the player's keys mean: melody notes, left-hand notes and fingered chords."""

from typing import NamedTuple

from accompanist.band.cue import Playing
from accompanist.engine.input.activity import Activity
from accompanist.engine.input.fingering import Fingering
from accompanist.engine.input.hands import Hands
from accompanist.engine.input.held import HeldKey, KeyRole
from accompanist.engine.input.keyboard import Keyboard
from accompanist.engine.input.left_hand import LeftHand
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat


class MelodyNote(NamedTuple):
    pitch: int
    position: float
    """In beats."""


class MelodyRest(NamedTuple):
    """Neither a finger nor the pedal holds the melody's note any more."""


class LeftHandNote(NamedTuple):
    pass


class FingeredChord(NamedTuple):
    chord: Chord | None
    """None when the hand has lifted."""


Heard = MelodyNote | MelodyRest | LeftHandNote | FingeredChord


class Player:
    """It is told of each change of the keyboard, and returns what it heard."""

    def __init__(self, keyboard: Keyboard, split: int | None) -> None:
        self.split = split
        self._keyboard = keyboard
        self._fingering = Fingering(keyboard.down)
        self._melody_sounds = False
        self.forget()

    def forget(self) -> None:
        """How the player has been playing."""
        self._hands = Hands(self._keyboard.down)
        self._activity = Activity()
        self._fingering.forget()

    @property
    def due(self) -> float:
        return self._fingering.due

    def step(self) -> list[Heard]:
        before = self.fingered
        self._fingering.read()
        return self._changes(before)

    def strike(self, key: HeldKey, position: float | None) -> list[Heard]:
        """`position` is None while the clock is not running."""
        before = self.fingered
        if self.split is not None and key.pitch < self.split:
            self._fingering.strike(key)
        elif position is not None:
            key.position = position
            return self._part_hands(key)
        return self._changes(before)

    def lift(self, time: float, key: HeldKey) -> list[Heard]:
        pedal_is_down = self._keyboard.pedal_is_down
        if key.role is not KeyRole.FINGERED:
            self._hands.lift(time, key, pedal_is_down)
            return self._rest()
        before = self.fingered
        self._fingering.lift(time, key)
        if not pedal_is_down:
            self._fingering.let_go()
        return self._changes(before)

    def pedal(self, down: bool) -> list[Heard]:
        before = self.fingered
        if not down:
            self._hands.let_go()
            self._fingering.let_go()
        return self._changes(before)

    def advance(self, time: float) -> None:
        """Keys that are still held may by now show a second hand."""
        self._hands.advance(time)

    @property
    def fingered(self) -> Chord | None:
        return self._fingering.chord

    @property
    def last_melody_pitch(self) -> int | None:
        return self._activity.last_pitch

    @property
    def last_melody_time(self) -> float:
        return self._activity.last_time

    @property
    def left_hand(self) -> LeftHand:
        return self._hands.left

    def playing(self, time: float, beat: Beat) -> Playing:
        return self._activity.playing(time, beat, self._hands.sounding, self._hands.is_two_handed(time))

    def is_two_handed(self, time: float) -> bool:
        return self._hands.is_two_handed(time)

    def _part_hands(self, key: HeldKey) -> list[Heard]:
        before = self._hands.melody
        self._hands.strike(key)
        if key.role is KeyRole.LEFT_HAND:
            self._activity.left_hand(key.time, key.pitch)
            return [LeftHandNote(), *self._rest()]
        heard: list[Heard] = [MelodyNote(key.pitch, key.position)]
        if before and before.role is KeyRole.LEFT_HAND:
            self._activity.retract()
            self._activity.left_hand(before.time, before.pitch)
            heard.insert(0, LeftHandNote())
        self._melody_sounds = True
        self._activity.melody(key.time, key.pitch, key.velocity)
        return heard

    def _changes(self, fingered_before: Chord | None) -> list[Heard]:
        fingered = self.fingered
        return self._rest() if fingered == fingered_before else [FingeredChord(fingered), *self._rest()]

    def _rest(self) -> list[Heard]:
        if not self._melody_sounds or self._hands.sounding is not None:
            return []
        self._melody_sounds = False
        return [MelodyRest()]
