"""A lead sheet as arrays with a row for each beat, from that of its first note."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from accompanist.harmony.features import rhythm_features, summarise
from accompanist.harmony.model.history import History
from accompanist.harmony.model.structure import TONIC_DEGREES
from accompanist.harmony.playback import perform
from accompanist.harmony.slices import CELLS, MelodySlice, MetricPosition, Slicer, first_bar, quantise
from accompanist.harmony.vocabulary import chord_number
from accompanist.music.beat_grid import BeatGrid
from accompanist.music.meter import Beat
from accompanist.music.score import LeadSheet
from accompanist.network.graph import Floats, Ints
from accompanist.training.chords.idioms import nearest_idiom
from accompanist.training.chords.keys import local_keys

NO_CHORD = -1


@dataclass(frozen=True)
class Example:
    sheet: LeadSheet
    grid: BeatGrid
    first_beat: int
    codes: Ints
    """[beat, 5]: the cell before the beat, then its own."""
    places: tuple[MetricPosition, ...]
    rhythms: Floats
    summaries: Floats
    chords: Ints
    keys: Ints
    """As the network's `key`."""
    modes: Ints
    idiom: int
    history_rows: Floats
    history_features: Floats


def prepare(sheet: LeadSheet, idiom: int | None = None) -> Example:
    grid = BeatGrid.around(sheet.melody, sheet.timeline)
    opening = quantise(grid.position(sheet.melody[0].start))
    first = opening // CELLS
    collector = _SliceCollector(first)
    for _ in perform(collector, sheet.melody, grid):
        pass
    slices, beats = collector.slices, grid.beats[first:-1]
    origin = first_bar(MetricPosition.of(beats[0], 0), opening)
    summaries = np.array([summarise(heard) for heard in slices])
    chords = written_chords(sheet, grid, [beat.index + 0.4 for beat in beats])
    codes = np.array([(heard.before, *heard.codes) for heard in slices], np.int8)
    idiom = nearest_idiom(codes[:, 1:], summaries[:, 1], chords) if idiom is None else idiom
    tonics, modes = local_keys(summaries[:, 1], chords, sheet.key)
    places = tuple(MetricPosition.of(beat, origin) for beat in beats)
    history, before = History(), []
    for heard, summary, place in zip(slices, summaries, places, strict=True):
        before.append(history.at(place))
        history.close(heard, summary[1], place)
    return Example(
        sheet,
        grid,
        first,
        codes,
        places,
        np.array([rhythm_features(heard) for heard in slices], np.float32),
        summaries,
        chords,
        (tonics - TONIC_DEGREES[modes]) % 12,
        modes,
        idiom,
        *(np.array(column, np.float16) for column in zip(*before, strict=True)),
    )


def written_chords(sheet: LeadSheet, grid: BeatGrid, positions: list[float]) -> Ints:
    """The number of the chord written at each position in beats, or NO_CHORD."""
    starts = [span.start for span in sheet.chords]
    numbers = []
    for quarters in np.interp(positions, range(len(grid.quarters)), grid.quarters).tolist():
        span = sheet.chords[bisect_right(starts, quarters) - 1]
        numbers.append(chord_number(span.chord) if span.start <= quarters < span.end else NO_CHORD)
    return np.array(numbers, np.int16)


class _SliceCollector:
    def __init__(self, first_beat: int) -> None:
        self.slices: list[MelodySlice] = []
        self._first_beat = first_beat
        self._slicer = Slicer()

    def hear(self, pitch: int, position: float) -> None:
        self._slicer.strike(pitch, quantise(position))

    def release(self, position: float) -> None:
        self._slicer.release(position)

    def enter(self, beat: Beat) -> None:
        if beat.index > self._first_beat:
            self.slices.append(self._slicer.close(beat.index - 1))
