"""The container of a MIDI file, and the repairs that let symusic read real files rightly.

Left to itself, symusic refuses a RIFF wrapper, loses channel numbers, splits a part wherever its program changes, drops
a note that is never released, and misreads running status after a system-exclusive message. So each track is handed
over alone and tidied, with every channel's program set to the channel's own number.
"""

import re
import struct
from dataclasses import dataclass, field

from accompanist.files.limits import MAX_TRACKS, FormatError, check_count
from accompanist.music.events import NOTE_OFF, PROGRAM_CHANGE

META = 0xFF
TEXT, TRACK_NAME, LYRIC, MARKER, END_OF_TRACK = 0x01, 0x03, 0x05, 0x06, 0x2F
INSTRUMENT_NAME, CHANNEL_PREFIX = 0x04, 0x20
TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x51, 0x58, 0x59
MODE_TEXT = b"@mode "
"""Begins a text that gives the mode, since a key signature knows only major and minor. The @ tells it from lyrics."""
DAMAGED = "is a damaged MIDI file ({}). Export or download it again."
_MAX_OTHER_EVENTS = 100_000
_SYLLABLE_BYTES = 16

_NUMBER = rb"[\x80-\xff]{0,3}[\x00-\x7f]"
# A status byte with its data, and the messages that follow under running status.
_RUN = rb"%b(?:[\x80-\xbf\xe0-\xef]..(?:%b[\x00-\x7f].)*+|[\xd0-\xdf].(?:%b[\x00-\x7f])*+)" % ((_NUMBER,) * 3)
_ONE_RUN = re.compile(_RUN, re.DOTALL)
_RUNS = re.compile(rb"(?:%b)*+" % _RUN, re.DOTALL)
_RUNNING = {
    1: re.compile(rb"[\x00-\x7f](?:%b[\x00-\x7f])*+" % _NUMBER, re.DOTALL),
    2: re.compile(rb"[\x00-\x7f].(?:%b[\x00-\x7f].)*+" % _NUMBER, re.DOTALL),
}
_ONE_NUMBER = re.compile(_NUMBER)
_NOTHING = bytes((META, 0x7F, 1, 0))
_CHANNELS_AS_PROGRAMS = b"".join(bytes((0, PROGRAM_CHANGE | channel, channel)) for channel in range(16))
_RELEASE_ALL = b"".join(bytes((0, NOTE_OFF | channel, pitch, 0)) for channel in range(16) for pitch in range(128))


@dataclass
class TidyTrack:
    midi: bytes = b""
    """A whole file that holds only this track."""
    name: str = ""
    mode: str = ""
    programs: dict[int, int] = field(default_factory=dict)
    """The first program of each channel."""
    system_exclusives: list[bytes] = field(default_factory=list)
    other_events: int = 0


def read_tracks(data: bytes) -> tuple[int, int, list[TidyTrack]]:
    """The file's type, its time division, and its tracks."""
    position = data.find(b"MThd", 0, 4096)
    if position < 0 or len(data) < position + 14:
        raise FormatError(DAMAGED.format("it has no header"))
    size, kind, promised, division = struct.unpack_from(">IHHH", data, position + 4)
    position += 8 + size
    tracks: list[TidyTrack] = []
    chunks = other_events = 0
    while len(tracks) < promised:
        chunks += 1
        check_count(chunks, MAX_TRACKS, "tracks")
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        if end > len(data):
            raise FormatError(DAMAGED.format(f"it is cut short in track {len(tracks) + 1} of {promised}"))
        if data.startswith(b"MTrk", position):
            try:
                tracks.append(_tidy(data[position + 8 : end], other_events))
            except (IndexError, ValueError) as error:
                raise FormatError(DAMAGED.format(f"track {len(tracks) + 1} has a broken message")) from error
            other_events += tracks[-1].other_events
        position = end
    return kind, division, tracks


def chunk(name: bytes, body: bytes | bytearray) -> bytes:
    return name + len(body).to_bytes(4) + body


def _tidy(body: bytes, earlier_events: int) -> TidyTrack:
    track = TidyTrack()
    tidy = bytearray(_CHANNELS_AS_PROGRAMS)
    position = status = 0
    last_runs = (0, 0)
    while True:
        runs = _RUNS.match(body, position)
        if runs and runs.end() > position:
            tidy += runs[0]
            last_runs, position, status = runs.span(), runs.end(), 0
        if position == len(body):
            break
        track.other_events += 1
        check_count(earlier_events + track.other_events, _MAX_OTHER_EVENTS, "text, tempo, program and system messages")
        _, start = _number(body, position)
        tidy += body[position:start]
        first = body[start]
        if first in (META, 0xF0, 0xF7):
            kind = body[start + 1] if first == META else None
            if kind == END_OF_TRACK:
                tidy += _NOTHING
                break
            size, content = _number(body, start + (2 if first == META else 1))
            position = content + size
            if position > len(body):
                raise ValueError("a message runs past the end of its track")
            if kind == TRACK_NAME and not track.name:
                track.name = body[content:position].decode("utf-8", "replace").strip("\0 \t\r\n")
            elif kind == TEXT and not track.mode and body.startswith(MODE_TEXT, content, position):
                track.mode = body[content + len(MODE_TEXT) : position][:40].decode("utf-8", "replace")
            elif kind is None:
                track.system_exclusives.append(body[content:position])
            tidy += _meta(kind, body[content:position])
            continue
        if first >= 0x80:
            status, start = first, start + 1
        elif not status:
            for run in _ONE_RUN.finditer(body, *last_runs):
                status = body[_number(body, run.start())[1]]
        if status & 0xF0 == PROGRAM_CHANGE:
            track.programs.setdefault(status & 0x0F, body[start] & 0x7F)
            tidy += _NOTHING
            position = start + 1
            continue
        running = _RUNNING[1 if status & 0xF0 == 0xD0 else 2].match(body, start)
        if not running or not 0x80 <= status < 0xF0:
            raise ValueError("data without a status byte")
        tidy += bytes((status,)) + running[0]
        position = running.end()
    tidy += (_RELEASE_ALL if last_runs[1] else b"") + bytes((0, META, END_OF_TRACK, 0))
    track.midi = chunk(b"MThd", struct.pack(">HHH", 1, 1, 480)) + chunk(b"MTrk", tidy)
    return track


def _meta(kind: int | None, content: bytes) -> bytes:
    """The message if we use it and it makes sense, and otherwise one that only keeps its place in time."""
    size = len(content)
    if kind == LYRIC or (kind == TEXT and 0 < size <= _SYLLABLE_BYTES and not content.startswith(b"@")):
        return bytes((META, LYRIC, 1)) + b"-" if content.strip() else _NOTHING
    if kind == TIME_SIGNATURE and size >= 2 and content[0] > 0 and content[1] <= 6:
        return bytes((META, kind, 4, content[0], content[1], 24, 8))
    if (
        (kind == TEMPO and size == 3 and any(content))
        or (kind == KEY_SIGNATURE and size == 2 and (content[0] + 7) % 256 <= 14 and content[1] <= 1)
        or (kind == MARKER and 0 < size < 128)
    ):
        return bytes((META, kind, size)) + content
    return _NOTHING


def _number(body: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and where it ends."""
    match = _ONE_NUMBER.match(body, position)
    if not match:
        raise ValueError("a number is too long")
    value = 0
    for byte in match[0]:
        value = value << 7 | byte & 0x7F
    return value, match.end()
