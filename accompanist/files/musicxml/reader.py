"""Reading MusicXML: a part for each staff, at sounding pitch. Grace notes and cue notes are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import isfinite
from xml.etree.ElementTree import Element

from accompanist.files.limits import MAX_BARS, MAX_TRACKS, MAX_WRITTEN_BARS, FormatError, check_count
from accompanist.files.musicxml.chords import read_harmony
from accompanist.files.musicxml.document import open_document
from accompanist.files.notation.bars import WrittenBar, WrittenNote
from accompanist.files.notation.repeats import ending_numbers, playing_order, signs_in
from accompanist.files.notation.unfolding import perform
from accompanist.files.timelines import meter_of_length, usable_meter
from accompanist.music.chords import Chord
from accompanist.music.keys import Key, Mode, parse_mode
from accompanist.music.meter import Meter
from accompanist.music.pitch import LETTERS
from accompanist.music.score import DRUM_CHANNEL, Part, Score

NOTE_TYPES = {"breve": 8.0, "whole": 4.0, "half": 2.0, "quarter": 1.0, "eighth": 0.5, "16th": 0.25, "32nd": 0.125}
_SOUND_SIGNS = {"dacapo": "da capo", "dalsegno": "dal segno", "tocoda": "to coda", "fine": "fine", "segno": "segno"}
_SNARE = 38


def read_musicxml(data: bytes, movements: bool, repeats: bool) -> Iterator[Score]:
    """One score, or with `movements` one for each movement."""
    root = open_document(data)
    descriptions = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    staves = root.findall("part")
    count = max((len(staff) for staff in staves), default=0)
    check_count(len(staves), MAX_TRACKS, "parts")
    check_count(count, MAX_WRITTEN_BARS, "written bars")
    bars = [WrittenBar() for _ in range(count)]
    parts: list[Part] = []
    for staff in staves:
        reader = _PartReader(descriptions.get(staff.get("id"), Element("score-part")), parts)
        for bar, measure in zip(bars, staff.findall("measure"), strict=False):
            try:
                reader.read(measure, bar)
            except (ValueError, KeyError, ArithmeticError) as error:
                place = f"bar {measure.get('number', '?')[:10]!r}"
                raise FormatError(f"has a value that makes no sense in {place} ({error}). Export it again.") from error
    _settle(bars)
    starts = _movement_starts(staves[0].findall("measure")) if staves else [0]
    pieces = [bars[start:end] for start, end in zip(starts, [*starts[1:], count], strict=True)]
    played = (playing_order(piece) if repeats else piece for piece in pieces)
    title = " ".join((root.findtext("work/work-title") or root.findtext("movement-title") or "").split())
    if movements and len(pieces) > 1:
        yield from (perform([piece], parts, f"{title} ({number})".strip()) for number, piece in enumerate(played, 1))
    else:
        whole = []
        for piece in played:
            whole.append(piece)
            count += len(piece)
            check_count(count - len(bars), MAX_BARS, "bars with its repeats played")
        yield perform(whole, parts, title)


@dataclass
class _PartReader:
    description: Element
    parts: list[Part]
    """The score's parts so far. Each staff adds one."""
    staves: dict[tuple[int, bool], int] = field(default_factory=dict)
    divisions: float = 1.0
    transposition: int = 0
    meter: Meter | None = None
    key: Key | None = None

    def read(self, measure: Element, bar: WrittenBar) -> None:
        position = onset = 0.0
        symbols: dict[float, list[Chord | None]] = {}
        for element in measure:
            tag = element.tag
            if tag == "note":
                if element.find("grace") is not None:
                    continue
                length = self._quarters(element)
                if element.find("chord") is None:
                    onset, position = position, position + length
                self._note(element, bar, onset, length)
                bar.length = max(bar.length, position)
            elif tag == "backup":
                position = max(0.0, position - self._quarters(element))
            elif tag == "forward":
                position += self._quarters(element)
                bar.length = max(bar.length, min(position, self.meter.bar_quarters) if self.meter else position)
            elif tag == "harmony":
                offset = max(0.0, position + _number(element.findtext("offset")) / self.divisions)
                chord = read_harmony(element)
                symbols.setdefault(offset, []).append(chord and chord.transposed(self.transposition))
            elif tag == "attributes":
                self._attributes(element)
            elif tag == "barline":
                _barline(element, bar)
            elif tag in ("direction", "sound"):
                _direction(element, bar, position)
        _place_chords(symbols, bar)
        bar.meter = bar.meter or self.meter
        bar.key = bar.key or (self.key and self.key.transposed(self.transposition))

    def _quarters(self, element: Element) -> float:
        return max(0.0, _number(element.findtext("duration"))) / self.divisions

    def _note(self, note: Element, bar: WrittenBar, onset: float, length: float) -> None:
        written = note.find("pitch")
        if not length or note.find("cue") is not None or (written is None and note.find("unpitched") is None):
            return
        if written is None:
            pitch = self._drum(note)
        else:
            step = LETTERS[written.findtext("step", "").strip().upper()]
            octave = int(written.findtext("octave", ""))
            pitch = 12 * (octave + 1) + step + round(_number(written.findtext("alter"))) + self.transposition
        if not 0 <= pitch <= 127:
            raise ValueError("a note is outside the range of MIDI")
        ties = note.findall("tie")
        for notations in note.findall("notations"):
            ties += notations.findall("tied")
            if notations.find("fermata") is not None:
                bar.fermatas.add(onset)
        tied = bool(ties) and any(tie.get("type") in ("start", "continue") for tie in ties)
        part = self._part(int(note.findtext("staff") or 1), drums=written is None)
        bar.notes.append(WrittenNote(part, onset, length, pitch, tied))

    def _part(self, staff: int, drums: bool) -> int:
        if (staff, drums) not in self.staves:
            check_count(len(self.parts) + 1, MAX_TRACKS, "staves")
            name = " ".join(self.description.findtext("part-name", "").split())
            program = round(_number(self.description.findtext("midi-instrument/midi-program"))) - 1
            self.staves[staff, drums] = len(self.parts)
            name = name if staff == 1 else f"{name} staff {staff}".strip()
            self.parts.append(Part(name, (), max(0, min(127, program)), DRUM_CHANNEL if drums else 0))
        return self.staves[staff, drums]

    def _drum(self, note: Element) -> int:
        names = {instrument.get("id") for instrument in note.findall("instrument")}
        for instrument in self.description.findall("midi-instrument")[:128]:
            if (not names or instrument.get("id") in names) and (key := instrument.findtext("midi-unpitched")):
                return int(key) - 1
        return _SNARE

    def _attributes(self, attributes: Element) -> None:
        if divisions := attributes.findtext("divisions"):
            self.divisions = _number(divisions)
            if self.divisions <= 0:
                raise ValueError("a quarter note has no divisions")
        for staff in range(1, int(attributes.findtext("staves") or 0) + 1):
            self._part(staff, drums=False)
        if fifths := attributes.findtext("key/fifths"):
            mode = parse_mode(attributes.findtext("key/mode", "").strip()[:40]) or Mode.MAJOR
            self.key = Key.of_signature(int(fifths), mode)
        if (time := attributes.find("time")) is not None:
            self.meter = _meter(time)
        if (transpose := attributes.find("transpose")) is not None:
            octaves = _number(transpose.findtext("octave-change"))
            self.transposition = round(_number(transpose.findtext("chromatic")) + 12 * octaves)


def _number(text: str | None) -> float:
    number = float(text or 0)
    if not isfinite(number):
        raise ValueError(f"{number} is not a number")
    return number


def _meter(time: Element) -> Meter | None:
    """Added meters such as 3+2/8 and 2/4+3/8 become their sum."""
    pairs = zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    sums = [(sum(map(int, (beats.text or "").split("+"))), int(unit.text or "")) for beats, unit in pairs]
    if len(sums) == 1:
        return usable_meter(*sums[0])
    quarters = float(sum(4 * Fraction(*pair) for pair in sums))
    return meter_of_length(quarters, Meter(1, max((unit for _, unit in sums), default=4)))


def _place_chords(symbols: dict[float, list[Chord | None]], bar: WrittenBar) -> None:
    """Several symbols over one note share, in whole beats, the time up to the next symbol or the bar line."""
    starts = sorted(symbols)
    for start, end in zip(starts, [*starts[1:], bar.length], strict=False):
        for number, chord in enumerate(symbols[start]):
            bar.chords.setdefault(start + number * max(0.0, end - start) // len(symbols[start]), chord)


def _barline(barline: Element, bar: WrittenBar) -> None:
    for repeat in barline.findall("repeat"):
        if repeat.get("direction") == "forward":
            bar.signs.add("repeat after" if barline.get("location", "right") == "right" else "repeat")
        else:
            bar.repeat_times = max(2, int(repeat.get("times") or 2))
    for ending in barline.findall("ending"):
        if ending.get("type") == "start":
            bar.ending = ending_numbers(ending.get("number", "")) or ending_numbers(ending.text or "")
        else:
            bar.closes = True
    bar.signs |= {mark.tag for mark in barline if mark.tag in ("segno", "coda")}


def _direction(direction: Element, bar: WrittenBar, position: float) -> None:
    for mark in direction.iter():
        if mark.tag == "words":
            bar.signs |= signs_in(mark.text or "")
        elif mark.tag in ("segno", "coda"):
            bar.signs.add(mark.tag)
        elif mark.tag == "metronome":
            unit = NOTE_TYPES.get(mark.findtext("beat-unit", ""), 1.0)
            dotted = 1.0 if mark.find("beat-unit-dot") is None else 1.5
            count = mark.findtext("per-minute", "").strip()
            if count.replace(".", "", 1).isdecimal() and _number(count) >= 1:
                bar.tempos.setdefault(position, float(count) * unit * dotted)
        elif mark.tag == "sound":
            bar.signs |= {sign for name, sign in _SOUND_SIGNS.items() if mark.get(name, "no") != "no"}
            bar.signs |= {"coda"} if mark.get("coda") else set()
            if (tempo := _number(mark.get("tempo"))) >= 1:
                bar.tempos[position] = tempo


def _settle(bars: Sequence[WrittenBar]) -> None:
    """What can be decided only when every part has been read."""
    after = False
    for bar in bars:
        # A forward repeat on a right-hand bar line belongs to the next bar.
        bar.repeat_start, after = after or "repeat" in bar.signs, "repeat after" in bar.signs
        bar.length = bar.length or (bar.meter or Meter()).bar_quarters


def _movement_starts(measures: Sequence[Element]) -> list[int]:
    """A movement follows a final bar line, and counts its bars afresh or has a time signature and no repeat before."""
    starts = [0]
    for index in range(1, len(measures)):
        before, measure = measures[index - 1], measures[index]
        if index - starts[-1] < 4 or all(style.text != "light-heavy" for style in before.iter("bar-style")):
            continue
        plain = before.find("barline/repeat") is None and before.find(".//sound[@fine]") is None
        fresh_line = measure.find("print[@new-page]") is not None or measure.find("print[@new-system]") is not None
        titled = any(words.text and not signs_in(words.text) for words in measure.iter("words"))
        if measure.get("number") in ("0", "1") or (
            plain and fresh_line and titled and measure.find("attributes/time") is not None
        ):
            starts.append(index)
    return starts
