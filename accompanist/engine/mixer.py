"""The way out: channels, levels, mutes and transposition, and the notes that still need a release."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from accompanist.music.events import (
    ALL_NOTES_OFF,
    CLICK,
    DRUMS,
    KEY_PRESSURE,
    MELODY,
    PROGRAM_CHANGE,
    SUSTAIN,
    Event,
    control_change,
    note_off,
    note_on,
)
from accompanist.music.parts import AUDIBLE_PARTS, BAND_PARTS, PERCUSSIVE_PARTS, PITCHED_PARTS
from accompanist.music.score import DRUM_CHANNEL
from accompanist.settings.ports import PortSettings

_MAX_TRANSPOSITION = 24


class Mix(NamedTuple):
    levels: tuple[tuple[str, float], ...] = ()
    """Of the parts that have been turned down, from 0 to 1."""
    muted: tuple[str, ...] = ()
    transposition: int = 0


@dataclass(slots=True)
class _Sounding:
    part: str
    owner: Hashable


class Mixer:
    """Every note leaves through here, so none can be doubled or left on. An owner is whatever may release a note."""

    def __init__(self, ports: PortSettings) -> None:
        self.may_transpose = ports.melody_goes_with_band
        self._home_channels = {part: ports.channel(part) for part in BAND_PARTS} | {CLICK: ports.channel(DRUMS)}
        self._channels = dict(self._home_channels)
        self._melody_channels: set[int] = set()
        self._sounding: dict[tuple[bool, int, int], _Sounding] = {}
        self._slots: dict[Hashable, tuple[bool, int, int]] = {}
        self._programs: dict[tuple[str, int], int] = {}
        self._out: list[Event] = []
        self._levels = dict.fromkeys(AUDIBLE_PARTS, 1.0)
        self._muted: set[str] = set()
        self._transposition = 0
        self._skipped_to = -inf

    @property
    def transposition(self) -> int:
        return self._transposition

    @property
    def mix(self) -> Mix:
        levels = tuple((part, level) for part, level in self._levels.items() if level != 1)
        return Mix(levels, tuple(part for part in AUDIBLE_PARTS if part in self._muted), self._transposition)

    def transpose(self, semitones: int) -> None:
        self._transposition = max(-_MAX_TRANSPOSITION, min(_MAX_TRANSPOSITION, self._transposition + semitones))

    def set_level(self, part: str, amount: float, *, step: bool) -> None:
        self._levels[part] = round(max(0.0, min(1.0, amount + self._levels[part] * step)), 3)

    def skip_to(self, time: float) -> None:
        self._skipped_to = time

    def is_late(self, time: float) -> bool:
        """A note that was due at this time has been missed in a stall."""
        return time < self._skipped_to

    def take(self) -> list[Event]:
        """What has been sent since the last call."""
        events, self._out = self._out, []
        return events

    def send(self, *events: Event) -> None:
        self._out += events

    def start(self, time: float, owner: Hashable, part: str, pitch: int, velocity: int, channel: int = 0) -> None:
        """Strike a note, which takes over one that sounds at its pitch. Only the melody names its channel."""
        level = self._levels[part]
        if part in self._muted or not level or self.is_late(time):
            return
        if self._transposition and part not in PERCUSSIVE_PARTS:
            pitch = self.transposed(pitch)
        channel = self._channels.get(part, channel)
        if part == MELODY:
            self._melody_channels.add(channel)
        slot = (part == MELODY, channel, pitch)
        if owner in self._slots:
            self.stop(time, owner)
        if slot in self._sounding:
            self.stop(time, self._sounding[slot].owner)
        self._sounding[slot], self._slots[owner] = _Sounding(part, owner), slot
        loudness = min(127, round(velocity * level)) or 1
        self._out.append(Event(time, note_on(channel, pitch, loudness), part))

    def stop(self, time: float, owner: Hashable) -> None:
        if slot := self._slots.pop(owner, None):
            self._out.append(Event(time, note_off(slot[1], slot[2]), self._sounding.pop(slot).part))

    def press(self, time: float, owner: Hashable, pressure: int) -> None:
        """Aftertouch for one note."""
        if slot := self._slots.get(owner):
            self.send(Event(time, bytes((KEY_PRESSURE | slot[1], slot[2], pressure)), self._sounding[slot].part))

    def transposed(self, pitch: int) -> int:
        pitch += self._transposition
        return pitch % 12 if pitch < 0 else 127 - (127 - pitch) % 12 if pitch > 127 else pitch

    def all_off(self, time: float) -> None:
        """For a synth that has lost a release on the way. All-notes-off alone would leave its pedal down."""
        parts = {channel: part for part, channel in self._channels.items() if part != CLICK}
        for channel, part in (*parts.items(), *((channel, MELODY) for channel in sorted(self._melody_channels))):
            self.send(*(Event(time, control_change(channel, number, 0), part) for number in (SUSTAIN, ALL_NOTES_OFF)))

    def toggle_mute(self, time: float, part: str) -> None:
        self._muted ^= {part}
        for note in list(self._sounding.values()):
            if note.part in self._muted:
                self.stop(time, note.owner)

    def set_programs(self, time: float, programs: Mapping[str, int]) -> None:
        for part, program in programs.items():
            channel = self._channels.get(part)
            if channel is not None and self._programs.get((part, channel)) != program:
                self._programs[part, channel] = program
                self._out.append(Event(time, bytes((PROGRAM_CHANGE | channel, program)), part))

    def forget_programs(self) -> None:
        """So that they are sent again."""
        self._programs.clear()

    def make_way(self, player_channels: Collection[int]) -> None:
        """A part whose own channel the player uses takes the next free one."""
        taken = {*player_channels, *self._home_channels.values(), DRUM_CHANNEL}
        for part in PITCHED_PARTS:
            channel = self._home_channels[part]
            if channel in player_channels:
                channel = next((free for free in range(channel, 16) if free not in taken), channel)
            self._channels[part] = channel
            taken.add(channel)

    def is_taken(self, channel: int) -> bool:
        return channel == DRUM_CHANNEL or channel in self._channels.values()

    @property
    def free_channel(self) -> int:
        return next(channel for channel in range(16) if not self.is_taken(channel))
