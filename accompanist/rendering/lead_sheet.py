"""A source of chords that reads a lead sheet, so that the live band can play over chords that are known."""

from bisect import bisect_left, bisect_right

from accompanist.harmony.outlook import ExpectedNote, Outlook
from accompanist.harmony.source import ChordSource
from accompanist.music.beat_grid import BeatGrid
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat
from accompanist.music.score import LeadSheet

_LOOK_AHEAD_BEATS = 5.0
_LONGEST_BAR_QUARTERS = 100


class SheetReader(ChordSource):
    """Each beat has the chord that holds at its middle, and a gap keeps the chord before it."""

    def __init__(self, sheet: LeadSheet) -> None:
        self._key = sheet.key
        limit = max((note.end for note in sheet.melody), default=0.0) + _LONGEST_BAR_QUARTERS
        grid = BeatGrid.until(sheet.timeline, limit)
        starts = [span.start for span in sheet.chords]
        chords = [span.chord for span in sheet.chords] or [Chord(sheet.key.tonic)]
        middles = (grid.quarters[beat.index] + 0.49 * beat.meter.beat_quarters for beat in grid.beats)
        self._chords = [chords[max(0, bisect_right(starts, middle) - 1)] for middle in middles]
        self._changes = [i for i in range(1, len(grid.beats)) if self._chords[i] != self._chords[i - 1]]
        self._notes = [ExpectedNote(note.pitch, grid.position(note.start), 1.0) for note in sheet.melody]
        self._beat = self._notes_heard = 0

    @property
    def charted(self) -> bool:
        return True

    def enter(self, beat: Beat) -> None:
        self._beat = min(beat.index, len(self._chords) - 2)

    def hear(self, pitch: int, position: float) -> None:
        self._notes_heard = bisect_right(self._notes, position + 1e-3, key=lambda note: note.position)

    def choose(self) -> Chord:
        return self._chords[self._beat]

    def expected_pitch(self) -> int | None:
        return self._notes[self._notes_heard].pitch if self._notes_heard < len(self._notes) else None

    def outlook(self) -> Outlook:
        coming = bisect_right(self._changes, self._beat)
        change = tuple((self._chords[index], 1.0) for index in self._changes[coming : coming + 1])
        last = bisect_left(self._notes, self._beat + _LOOK_AHEAD_BEATS, key=lambda note: note.position)
        melody = tuple(self._notes[self._notes_heard : max(last, self._notes_heard + 1)])
        return Outlook(self._key, ((self._chords[self._beat + 1], 1.0),), change, melody)
