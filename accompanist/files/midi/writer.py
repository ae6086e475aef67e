"""Writing MIDI files: a first track with the title, key, tempos, meters and chord markers, then a track per part."""

import struct
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import ceil
from operator import itemgetter

from accompanist.files.midi.chunks import (
    END_OF_TRACK,
    KEY_SIGNATURE,
    MARKER,
    META,
    MODE_TEXT,
    TEMPO,
    TEXT,
    TIME_SIGNATURE,
    TRACK_NAME,
    chunk,
)
from accompanist.files.timelines import written_meters
from accompanist.music.controls import control_message
from accompanist.music.events import PROGRAM_CHANGE, note_off, note_on
from accompanist.music.meter import Meter
from accompanist.music.score import Part, Score
from accompanist.music.symbols import NO_CHORD
from accompanist.music.timeline import Timeline

_TICKS = 960
_MAX_DRIFT_SECONDS = 0.0001
_Message = tuple[int, bytes]


def midi_bytes(score: Score, max_ticks: int = 0xFFFF) -> bytes:
    """A type 1 file. Every time is within 0.5 ms of the score's, unless `max_ticks` to the quarter note are too few."""
    slowest = min(tempo for _, tempo in score.timeline.tempos)
    ticks = min(max_ticks, _TICKS * min(34, ceil(80 / slowest)))
    tempos = {
        round(position * ticks): max(1, min(0xFFFFFF, round(60e6 / tempo))) for position, tempo in score.timeline.tempos
    }
    tick = _tick_finder(score, Timeline(tuple((at / ticks, 60e6 / micros) for at, micros in tempos.items())), ticks)
    first = [(at, meta(TEMPO, micros.to_bytes(3))) for at, micros in tempos.items()]
    return file_bytes(first + _marks(score, tick), score.parts, ticks, tick)


def file_bytes(first: Iterable[_Message], parts: Iterable[Part], ticks: int, tick: Callable[[float], int]) -> bytes:
    """A track of the `first` messages, each at its tick, and a track per part. `tick` places a position."""
    tracks = [_track(first), *(_track(_part_messages(part, tick)) for part in parts)]
    return chunk(b"MThd", struct.pack(">HHH", 1, len(tracks), ticks)) + b"".join(tracks)


def time_signature(meter: Meter) -> bytes:
    fields = meter.numerator, meter.denominator.bit_length() - 1, round(24 * meter.beat_quarters), 8
    return meta(TIME_SIGNATURE, bytes(fields))


def meta(kind: int, content: bytes) -> bytes:
    return bytes((META, kind)) + variable_length(len(content)) + content


@lru_cache(maxsize=4096)
def variable_length(number: int) -> bytes:
    encoded = [number & 0x7F]
    while number := number >> 7:
        encoded.append(number & 0x7F | 0x80)
    return bytes(reversed(encoded))


def _tick_finder(score: Score, stored: Timeline, ticks: int) -> Callable[[float], int]:
    """A file holds tempos in whole microseconds. Where the rounding would add up, keep the seconds, not the grid."""
    true = score.timeline
    checks = [score.end, *(position for position, _ in true.tempos)]
    if all(abs(stored.seconds(position) - true.seconds(position)) < _MAX_DRIFT_SECONDS for position in checks):
        return lambda position: max(0, round(position * ticks))
    return lambda position: max(0, round(stored.quarters(true.seconds(position)) * ticks))


def _marks(score: Score, tick: Callable[[float], int]) -> list[_Message]:
    messages = [(0, meta(TRACK_NAME, score.title.encode(errors="replace")))] if score.title else []
    if score.key:
        messages.append((0, meta(KEY_SIGNATURE, struct.pack("bB", score.key.sharps, score.key.minor))))
        if score.key != score.key.plain:
            messages.append((0, meta(TEXT, MODE_TEXT + score.key.mode.label.encode())))
    messages += [(tick(position), time_signature(meter)) for position, meter in written_meters(score.timeline)]
    markers = {tick(span.end): NO_CHORD for span in score.chords}
    markers |= {tick(span.start): span.chord.symbol(score.key) for span in score.chords}
    return messages + [(at, meta(MARKER, text.encode())) for at, text in markers.items()]


def _part_messages(part: Part, tick: Callable[[float], int]) -> list[_Message]:
    """At one tick, releases come first, then controls, then new notes."""
    channel = part.channel
    spans = [(start := tick(note.start), max(start + 1, tick(note.end)), note) for note in part.notes]
    messages = [(0, meta(TRACK_NAME, part.name.encode(errors="replace")))] if part.name else []
    messages.append((0, bytes((PROGRAM_CHANGE | channel, part.program))))
    messages += [(end, note_off(channel, note.pitch)) for _, end, note in spans]
    messages += [
        (tick(control.position), control_message(channel, control.number, control.value)) for control in part.controls
    ]
    return messages + [(start, note_on(channel, note.pitch, max(1, note.velocity))) for start, _, note in spans]


def _track(messages: Iterable[_Message]) -> bytes:
    body = bytearray()
    now = 0
    for at, message in sorted(messages, key=itemgetter(0)):
        body += variable_length(at - now)
        body += message
        now = at
    return chunk(b"MTrk", body + b"\0" + meta(END_OF_TRACK, b""))
