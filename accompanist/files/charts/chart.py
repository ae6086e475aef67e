"""Chord charts as plain text. `docs/chords.md` describes the format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from accompanist.errors import AccompanistError
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.music.symbols import is_no_chord, parse_chord
from accompanist.storage import read_text

MAX_CHART_BARS = 10_000
Bar = tuple[Chord | None, ...]
"""Equal shares of a bar. None leaves a share to the band."""

_BARS_PER_LINE = 4
_COMMENT = re.compile(r"(?:^|(?<=[\s|]))#.*")
_SPACE_IN_COLOURS = re.compile(r"(?<=[\d,]) (?=[#b♯♭\d][#b♯♭\d, ]{0,20}\))")
"""As in `C7(b9, #11)`, where it would begin a comment."""
_HEADING = re.compile(r"\s*(?:\[[^\]]*\]|(?i:title|key|tempo|time|meter)\s*:.*|[^\W\d][\w -]*:(?=\s|\||$)(?<!\s:))")
_BAR_NUMBER = re.compile(r"\s*(?i:bar\s*)?(\d{1,9})\s*[:.](?=\s|\||$)")
_SEPARATOR = re.compile(r"[\t;]|,(?![^(]*\))| [-–] (?=[A-Ga-g])")
"""What people put between bars when they leave out bar lines."""
_BAR_LINE = re.compile(r"(:?\|[|\]]*:?(?:\s*\(?[x×]\d{1,9}\)?)?)")


@dataclass(frozen=True)
class Chart:
    bars: tuple[Bar, ...] = ()
    endless: bool = False

    def chord(self, bar: int, beat: int, beats: int) -> Chord | None:
        """On that beat of a bar of `beats` beats. Both count from 0."""
        if bar < 0 or not self.bars or (bar >= len(self.bars) and not self.endless):
            return None
        shares = self.bars[bar % len(self.bars)]
        return shares[min(beat * len(shares) // beats, len(shares) - 1)]


def read_chart(path: Path) -> Chart:
    try:
        return parse_chart(read_text(path))
    except ValueError as error:
        raise AccompanistError(f"{path}: {error}.") from error


def parse_chart(text: str) -> Chart:
    reader = _ChartReader()
    for number, line in enumerate(text.splitlines(), 1):
        try:
            reader.read(_COMMENT.sub("", _SPACE_IN_COLOURS.sub("", line)).strip())
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
    if not any(chord for bar in reader.bars for chord in bar):
        raise ValueError("has no chords. Write bars such as | C | Am | F G7 |")
    return Chart(tuple(reader.bars), reader.endless)


def chart_text(bars: Sequence[Sequence[Chord]], key: Key, title: str = "") -> str:
    """`bars` holds a chord for each beat."""
    lines = [f"# {' '.join(title.split())}"] if title.strip() else []
    lines.append(f"# {key}")
    for first in range(0, len(bars), _BARS_PER_LINE):
        cells = (" ".join(_symbols(bar, key)) for bar in bars[first : first + _BARS_PER_LINE])
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _symbols(bar: Sequence[Chord], key: Key) -> Iterator[str]:
    runs = [(chord.symbol(key), len(list(run))) for chord, run in groupby(bar)]
    even = len({length for _, length in runs}) == 1
    for symbol, length in runs:
        yield symbol + ("" if even else " /" * (length - 1))


class _ChartReader:
    def __init__(self) -> None:
        self.bars: list[Bar] = []
        self.endless = False
        self._repeat_from = 0

    def read(self, line: str) -> None:
        if self.endless and line:
            raise ValueError("nothing can follow `loop`. Move it to the end")
        if line.lower() == "loop":
            self.endless = True
            return
        if numbered := _BAR_NUMBER.match(line):
            if int(numbered[1]) <= len(self.bars):
                raise ValueError(f"bar {numbered[1]} cannot follow bar {len(self.bars)}. Count from 1, with repeats")
            self._add([(None,)], int(numbered[1]) - 1 - len(self.bars))
        if heading := numbered or _HEADING.match(line):
            line = line[heading.end() :].strip()
        if "|" not in line:
            line = _SEPARATOR.sub("|", line) if _SEPARATOR.search(line) else "|".join(_words(line))
        pieces = _BAR_LINE.split(line)
        for index, piece in enumerate(pieces):
            if index % 2:
                self._bar_line(piece)
            elif piece.strip() or 0 < index < len(pieces) - 1:
                self._add([self._bar(_words(piece))], 1)

    def _bar_line(self, sign: str) -> None:
        times = re.search(r"\d+", sign)
        if sign.startswith(":"):
            self._add(self.bars[self._repeat_from :], int(times[0]) - 1 if times else 1)
        elif times:
            raise ValueError(f"{sign!r} has no repeat sign. Write |: C | G :| x{times[0]}")
        if ":" in sign:
            self._repeat_from = len(self.bars)

    def _bar(self, words: list[str]) -> Bar:
        if not self.bars and words[:1] and words[0] in "%/.-":
            raise ValueError(f"{words[0]!r} has no chord before it to repeat. Start with a chord or ?")
        if words == ["%"]:
            return self.bars[-1]
        shares: list[Chord | None] = []
        for word in words:
            if word in "/.-":
                shares.append((shares or self.bars[-1])[-1])
            elif is_no_chord(word):
                raise ValueError(f"{word!r} cannot silence the band. Write ? to leave the chord to it")
            else:
                shares.append(None if word == "?" else parse_chord(word))
        return tuple(shares) or (None,)

    def _add(self, bars: Sequence[Bar], times: int) -> None:
        if len(self.bars) + len(bars) * times > MAX_CHART_BARS:
            raise ValueError(f"the chart is longer than the limit of {MAX_CHART_BARS:,} bars")
        self.bars += list(bars) * times


def _words(text: str) -> list[str]:
    """Strokes may touch their chord and each other, as in `C///`."""
    return re.sub(r"/(?![A-Ga-g#\d])", " / ", re.sub(r",(?![^(]*\))", " ", text)).split()
