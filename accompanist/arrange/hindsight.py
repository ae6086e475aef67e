"""Chords for a whole melody: the live model, allowed to hear each passage to its end before it decides."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from accompanist.files.charts.chart import Chart, read_chart
from accompanist.harmony.choice import Chooser
from accompanist.harmony.memory.file import read_memory
from accompanist.harmony.memory.rehearsal import joined
from accompanist.harmony.memory.song_memory import SongMemory
from accompanist.harmony.model.evidence import ChordPosterior, remembered
from accompanist.harmony.model.filter import scaled
from accompanist.harmony.model.loading import load_chord_model
from accompanist.harmony.model.tracker import ChordTracker
from accompanist.harmony.playback import perform
from accompanist.harmony.slices import CELLS, MetricPosition, first_bar, quantise
from accompanist.harmony.vocabulary import CHORDS
from accompanist.music.beat_grid import BeatGrid
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat
from accompanist.music.score import ChordSpan, LeadSheet, Note
from accompanist.music.timeline import Timeline
from accompanist.music.tonality import piece_key
from accompanist.settings.harmony import HarmonySettings

_LOOK_AHEAD_BEATS = 32
"""What comes later than this changes next to nothing, and the memory that a long piece needs stays bounded."""


def harmonize_melody(melody: Sequence[Note], timeline: Timeline, settings: HarmonySettings) -> LeadSheet:
    """`melody` is one note at a time. The chords run from the beat of the first note to the beat after the last."""
    grid = BeatGrid.around(melody, timeline)
    chart = read_chart(settings.chart) if settings.chart else Chart()
    memory = SongMemory(joined(read_memory(settings.memory))) if settings.memory else None
    tracker = ChordTracker(load_chord_model(settings.model), memory, settings.key)
    origin = _first_bar(melody, grid)
    beats, named, recalled_chords = [], [], []
    posteriors: list[ChordPosterior] = []
    for beat in perform(tracker, melody, grid):
        if isinstance(beat, Beat):
            tracker.name(chart.chord(beat.bar - origin, beat.place, beat.meter.beats))
            recalled = tracker.recalled()
            beats.append(beat)
            named.append(tracker.named or recalled.trusted_chord())
            recalled_chords.append(recalled.chords)
            if len(tracker.closed) >= 2 * _LOOK_AHEAD_BEATS:
                posteriors += tracker.smooth(_LOOK_AHEAD_BEATS)
    posteriors += tracker.smooth(len(tracker.closed))
    posteriors = [
        replace(o, chords=scaled(o.chords * remembered(r))) for o, r in zip(posteriors, recalled_chords, strict=True)
    ]
    places = [MetricPosition.of(beat, origin).kind for beat in beats]
    numbers = Chooser(settings.changes, settings.colour).best_path(posteriors, places)
    chords = {beat.index: given or CHORDS[number] for beat, given, number in zip(beats, named, numbers, strict=True)}
    runs = [list(indices) for _, indices in groupby(chords, key=chords.get)]
    spans = tuple(ChordSpan(grid.quarters[run[0]], grid.quarters[run[-1] + 1], chords[run[0]]) for run in runs)
    return LeadSheet(tuple(melody), spans, timeline, settings.key or piece_key(melody, spans))


def chords_by_bar(sheet: LeadSheet) -> list[list[Chord]]:
    """The chord of each beat, in the bars that a chart has: whole ones, from the first downbeat of the tune."""
    grid = BeatGrid.through(sheet.timeline, sheet.chords[-1].end)
    origin = _first_bar(sheet.melody, grid)
    starts = [span.start for span in sheet.chords]
    bars = []
    for bar, beats in groupby(grid.beats[:-1], key=lambda beat: beat.bar):
        run = list(beats)
        chords = [sheet.chords[max(0, bisect_right(starts, grid.quarters[beat.index]) - 1)].chord for beat in run]
        if bar >= origin:
            bars.append(chords + chords[-1:] * (run[0].meter.beats - len(chords)))
    return bars


def _first_bar(melody: Sequence[Note], grid: BeatGrid) -> int:
    cell = quantise(grid.position(melody[0].start))
    return first_bar(MetricPosition.of(grid.beats[cell // CELLS], 0), cell)
