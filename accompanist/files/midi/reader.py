"""Reading MIDI files: a part for each channel of each track, on the file's own time line."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from typing import Any

import symusic

from accompanist.files.limits import MAX_MIDI_BYTES, MAX_NOTES, FormatError, check_count, check_length
from accompanist.files.melody import SUNG
from accompanist.files.midi.chunks import DAMAGED, read_tracks
from accompanist.files.midi.modes import as_sounding
from accompanist.files.timelines import make_timeline, usable_meter
from accompanist.music.keys import Key, Mode, parse_mode
from accompanist.music.score import PITCH_BEND, ChordSpan, Control, Note, Part, Score
from accompanist.music.symbols import is_no_chord, parse_chord

_SEQUENTIAL = 2
"""The file type whose tracks follow one another."""
_CHORDS_PAST_THE_END_QUARTERS = 64
_MIN_SYLLABLES = 8
_SYLLABLE_QUARTERS = 0.13


def read_midi(data: bytes) -> Score:
    check_count(len(data), MAX_MIDI_BYTES, "bytes of MIDI")
    kind, division, tracks = read_tracks(data)
    try:
        sequences = [symusic.Score.from_midi(track.midi, sanitize_data=True) for track in tracks]
    except (RuntimeError, ValueError) as error:
        raise FormatError(DAMAGED.format(" ".join(str(error).split()))) from error
    check_count(sum(sequence.note_num() for sequence in sequences), MAX_NOTES, "notes")
    # Ticks are counted in 32 bits, and wrap round.
    if any(sequence.start() < 0 for sequence in sequences):
        raise FormatError("is longer than a MIDI file can count. Split it into shorter pieces.")
    if kind == _SEQUENTIAL:
        for before, sequence in pairwise(sequences):
            sequence.shift_time(before.end(), inplace=True)

    def marks(name: str) -> list[Any]:
        return sorted((mark for sequence in sequences for mark in getattr(sequence, name)), key=lambda mark: mark.time)

    ticks, tempos = _time_base(division, [(tempo.time, 60e6 / tempo.mspq) for tempo in marks("tempos")])
    signatures = [(mark.time, usable_meter(mark.numerator, mark.denominator)) for mark in marks("time_signatures")]
    timeline = make_timeline(tempos, [(time / ticks, meter) for time, meter in signatures if meter])
    ends = (voice.end() for sequence in sequences for voice in sequence.tracks if voice.note_num())
    check_length(timeline, max(ends, default=0) / ticks)
    programs = {channel: program for track in reversed(tracks) for channel, program in track.programs.items()}
    parts = []
    syllables: set[int] = set()
    for track, sequence in zip(tracks, sequences, strict=True):
        for voice in sorted(sequence.tracks, key=lambda voice: voice.program):
            syllables.update(lyric.time for lyric in voice.lyrics)
            if voice.note_num():
                program = track.programs.get(voice.program, programs.get(voice.program, 0))
                parts.append(Part(track.name, _notes(voice, ticks), program, voice.program, _controls(voice, ticks)))
    parts = as_sounding(parts, [message for track in tracks for message in track.system_exclusives])
    mode = next((parse_mode(track.mode) for track in tracks if track.mode), None)
    keys = [Key.of_signature(mark.key, mode or Mode.plain(bool(mark.tonality))) for mark in marks("key_signatures")]
    score = Score(
        _mark_sung(parts, sorted(time / ticks for time in syllables)),
        timeline,
        key=keys[0] if keys else None,
        title=tracks[0].name if tracks and not sequences[0].note_num() else "",
    )
    return replace(score, chords=_marked_chords([(mark.time / ticks, mark.text) for mark in marks("markers")], score))


def _time_base(division: int, tempos: list[tuple[int, float]]) -> tuple[float, list[tuple[float, float]]]:
    """Ticks per quarter note, and the tempo map. SMPTE ticks are fixed in seconds, so one tempo lays the beats."""
    ticks = float(division)
    if division & 0x8000:
        frames = 256 - (division >> 8)
        tempos = [(0, tempos[0][1] if tempos else 120.0)]
        ticks = (30_000 / 1001 if frames == 29 else frames) * (division & 0xFF) * 60 / tempos[0][1]
    if not ticks:
        raise FormatError(DAMAGED.format("its time division is 0"))
    return ticks, [(time / ticks, tempo) for time, tempo in tempos]


def _notes(voice: Any, ticks: float) -> tuple[Note, ...]:
    notes = voice.notes.numpy()
    starts = notes["time"].astype(float)
    # Drum machines write hits that take no time.
    ends = starts + notes["duration"].clip(min=1)
    columns = starts / ticks, ends / ticks, notes["pitch"], notes["velocity"]
    return tuple(sorted(map(Note._make, zip(*(column.tolist() for column in columns), strict=True))))


def _controls(voice: Any, ticks: float) -> tuple[Control, ...]:
    changes, bends = voice.controls.numpy(), voice.pitch_bends.numpy()
    controls = [
        *map(Control, (changes["time"] / ticks).tolist(), changes["number"].tolist(), changes["value"].tolist()),
        *map(Control, (bends["time"] / ticks).tolist(), [PITCH_BEND] * len(bends["time"]), bends["value"].tolist()),
    ]
    return tuple(sorted(controls, key=lambda control: control.position))


def _mark_sung(parts: list[Part], syllables: list[float]) -> tuple[Part, ...]:
    """In a karaoke file, add to the name of the part whose notes go with the words."""

    def agreement(part: Part) -> float:
        starts = sorted({note.start for note in part.notes})
        after = (bisect_left(starts, syllable - _SYLLABLE_QUARTERS) for syllable in syllables)
        shared = sum(
            index < len(starts) and starts[index] <= syllable + _SYLLABLE_QUARTERS
            for index, syllable in zip(after, syllables, strict=True)
        )
        return 0.0 if part.drums else 2 * shared / (len(part.notes) + len(syllables))

    if len(syllables) < _MIN_SYLLABLES or len(parts) < 2:
        return tuple(parts)
    sung = max((part for part in parts if 3 * len(part.notes) > len(syllables)), key=agreement, default=None)
    if sung is None or agreement(sung) < 0.6 or SUNG in sung.name:
        return tuple(parts)
    return tuple(replace(part, name=f"{part.name} {SUNG}".strip()) if part is sung else part for part in parts)


def _marked_chords(markers: list[tuple[float, str]], score: Score) -> tuple[ChordSpan, ...]:
    """The markers as chords, unless they are section names or rehearsal letters."""
    if all(len(text.strip(" 0123456789")) <= 1 for _, text in markers):
        return ()
    try:
        chords = [None if is_no_chord(text) else parse_chord(text) for _, text in markers]
    except ValueError:
        return ()
    starts = [start for start, _ in markers]
    limit = score.end + _CHORDS_PAST_THE_END_QUARTERS
    spans = zip(starts, [*starts[1:], score.end], chords, strict=True)
    return tuple(
        ChordSpan(start, min(end, limit), chord) for start, end, chord in spans if chord and min(end, limit) > start
    )
