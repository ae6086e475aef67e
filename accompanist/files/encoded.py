"""Encoded music and its files: arrays in an `.npz`, or tokens as text, each with a JSON header.

The header holds what the encodings leave out and a listener needs: tempos, meters, the key, and the parts' names.
"""

import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any, Literal, get_args

import numpy as np

from accompanist.files.limits import (
    MAX_NOTES,
    MAX_QUARTERS,
    MAX_ROLL_CELLS,
    MAX_TRACKS,
    FormatError,
    check_count,
    check_length,
)
from accompanist.files.timelines import make_timeline, usable_meter
from accompanist.music.encodings import arrays
from accompanist.music.encodings.arrays import Array
from accompanist.music.encodings.steps import STEPS_PER_QUARTER, StepNote, from_steps, last_step, to_steps
from accompanist.music.encodings.tokens import from_tokens, to_tokens
from accompanist.music.keys import parse_key
from accompanist.music.score import Part, Score

Encoding = Literal["events", "roll", "relative", "text"]
ENCODINGS: tuple[Encoding, ...] = get_args(Encoding)
FORMAT_VERSION = 1
MAX_STEPS_PER_QUARTER = 960
NEXT_PART = "part"
"""The token between one part's tokens and the next's."""
_TOKENS_PER_LINE = 16
_MAX_HEADER_BYTES = 10_000_000


@dataclass(frozen=True)
class Encoded:
    header: Mapping[str, Any]
    parts: Sequence[Array | list[str]]
    """An array for each part or, in the text encoding, its tokens."""

    @property
    def encoding(self) -> str:
        return str(self.header.get("encoding", "text"))


def encode_score(score: Score, encoding: Encoding, steps_per_quarter: int = STEPS_PER_QUARTER) -> Encoded:
    notes = [to_steps(part.notes, steps_per_quarter) for part in score.parts]
    entries = [{"name": part.name, "program": part.program, "channel": part.channel} for part in score.parts]
    header = {
        "format_version": FORMAT_VERSION,
        "encoding": encoding,
        "steps_per_quarter": steps_per_quarter,
        "title": score.title,
        "key": score.key and str(score.key),
        "tempos": score.timeline.tempos,
        "meters": [(position, meter.numerator, meter.denominator) for position, meter in score.timeline.meters],
        "parts": entries,
    }
    check_count(count_values(notes, encoding), MAX_ROLL_CELLS, "cells as a roll")
    if encoding == "text":
        return Encoded(header, [to_tokens(part) for part in notes])
    if encoding == "relative":
        rolls = [arrays.to_relative(part) for part in notes]
        for entry, (_, first_pitch) in zip(entries, rolls, strict=True):
            entry["first_pitch"] = first_pitch
        return Encoded(header, [roll for roll, _ in rolls])
    return Encoded(header, [arrays.to_roll(part) if encoding == "roll" else arrays.to_events(part) for part in notes])


def count_values(parts: Sequence[Sequence[StepNote]], encoding: Encoding) -> int:
    """How many numbers or tokens the parts take, without building them."""
    if encoding == "events":
        return 3 * sum(map(len, parts))
    if encoding == "text":
        return sum(len(part) + len({note.start for note in part} - {0}) for part in parts)
    return (arrays.ROLL_ROWS if encoding == "roll" else arrays.RELATIVE_ROWS) * sum(map(last_step, parts))


def decode_score(encoded: Encoded) -> Score:
    try:
        score = _decode(encoded)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        advice = "" if ". " in str(error) else ". Mend it, or encode the music again"
        raise FormatError(f"cannot be decoded: {error}{advice}.") from error
    if not any(part.notes for part in score.parts):
        raise FormatError("has no notes. Choose a file made by `accompanist encode`.")
    check_length(score.timeline, score.end)
    return score


def encoded_bytes(encoded: Encoded) -> bytes:
    header = json.dumps(encoded.header)
    if encoded.encoding == "text":
        lines = [f"# {header}"]
        for number, part in enumerate(encoded.parts):
            tokens = [str(token) for token in part]
            lines += [NEXT_PART] * bool(number)
            lines += (" ".join(tokens[at : at + _TOKENS_PER_LINE]) for at in range(0, len(tokens), _TOKENS_PER_LINE))
        return "\n".join([*lines, ""]).encode()
    members: dict[str, Any] = {f"part{number}": part for number, part in enumerate(encoded.parts)}
    file = BytesIO()
    np.savez_compressed(file, header=np.frombuffer(header.encode(), np.uint8), **members)
    return file.getvalue()


def read_encoded(data: bytes) -> Encoded:
    try:
        return _read_arrays(data) if data.startswith(b"PK") else _read_text(data.decode("utf-8-sig"))
    except FormatError:
        raise
    # A damaged archive can fail in zipfile, zlib, numpy or the parsers of either header, each in several ways.
    except Exception as error:
        raise FormatError("is not UTF-8 tokens or a whole .npz from `accompanist encode`. Encode it again.") from error


def _read_arrays(data: bytes) -> Encoded:
    check_count(data.count(b"PK\x01\x02"), MAX_TRACKS + 1, "parts")
    members = zipfile.ZipFile(BytesIO(data)).infolist()
    check_count(sum(member.file_size for member in members), MAX_ROLL_CELLS + _MAX_HEADER_BYTES, "bytes when unpacked")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("an unknown compression")
    with np.lib.npyio.NpzFile(BytesIO(data), allow_pickle=False) as archive:
        header = archive["header"]
        check_count(header.nbytes, _MAX_HEADER_BYTES, "bytes in its header")
        parts = [archive[f"part{number}"] for number in range(len(archive.files) - 1)]
        return Encoded(dict(json.loads(header.tobytes())), parts)


def _read_text(text: str) -> Encoded:
    """Bare tokens, as a model writes them, need no header."""
    check_count(text.count(":"), 2 * MAX_NOTES, "notes")
    check_count(text.count("\n"), 2 * MAX_NOTES, "lines")
    lines = [line.strip() for line in text.strip().splitlines()]
    header = dict(json.loads(lines[0][1:])) if lines and lines[0].lstrip("# ").startswith("{") else {}
    tokens = " ".join(line.partition("#")[0] for line in lines).split(maxsplit=2 * MAX_NOTES + MAX_TRACKS)
    check_count(len(tokens), 2 * MAX_NOTES + MAX_TRACKS, "tokens")
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == NEXT_PART:
            parts.append([])
        else:
            parts[-1].append(token)
    return Encoded(header | {"encoding": "text"}, parts)


def _decode(encoded: Encoded) -> Score:
    header = encoded.header
    if header.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise FormatError("was made by a later release. Upgrade accompanist.")
    check_count(len(encoded.parts), MAX_TRACKS, "parts")
    check_count(sum(_count_notes(part, encoded.encoding) for part in encoded.parts), MAX_NOTES, "notes")
    steps = _within(header.get("steps_per_quarter", STEPS_PER_QUARTER), 1, MAX_STEPS_PER_QUARTER)
    entries = header.get("parts", [])
    parts = []
    for number, values in enumerate(encoded.parts):
        entry = entries[number] if number < len(entries) else {}
        decoders: dict[str, Callable[[Any], list[StepNote]]] = {
            "events": arrays.from_events,
            "roll": arrays.from_roll,
            "relative": partial(arrays.from_relative, first_pitch=_within(entry.get("first_pitch", 60), 0, 127)),
            "text": from_tokens,
        }
        notes = from_steps(decoders[encoded.encoding](values), steps)
        sound = _within(entry.get("program", 0), 0, 127), _within(entry.get("channel", 0), 0, 15)
        parts.append(Part(str(entry.get("name", "")), notes, *sound))
    tempos = [(float(position), float(tempo)) for position, tempo in header.get("tempos", ())]
    meters = [(float(at), usable_meter(int(top), int(bottom))) for at, top, bottom in header.get("meters", ())]
    if not all(0 <= at <= MAX_QUARTERS and value for at, value in (*tempos, *meters)) or not all(
        1 <= tempo <= 60e6 for _, tempo in tempos
    ):
        raise ValueError("a tempo or meter in the header makes no sense")
    timeline = make_timeline(tempos, [(position, meter) for position, meter in meters if meter])
    key = parse_key(header["key"]) if header.get("key") else None
    return Score(tuple(parts), timeline, key=key, title=str(header.get("title", "")))


def _count_notes(values: Array | list[str], encoding: str) -> int:
    if isinstance(values, list):
        return sum(":" in token for token in values)
    if values.dtype.kind not in "iu":
        raise ValueError("an array does not hold whole numbers")
    if encoding == "events" or values.ndim != 2:
        return len(values)
    check_count(len(values), arrays.ROLL_ROWS, "rows")
    rows = values[: arrays.REST_ROW]
    return sum(int(np.count_nonzero((row[1:] == arrays.STRUCK) | ((row[1:] > 0) & (row[:-1] == 0)))) for row in rows)


def _within(value: Any, low: int, high: int) -> int:
    if not isinstance(value, int) or not low <= value <= high:
        raise ValueError(f"{str(value)[:20]} in the header is not a whole number from {low} to {high}")
    return value
