"""Smoothing: what a beat's chord was, once the beats after it have been heard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accompanist.harmony.features import AHEAD_BEATS, SUMMARY_ROWS
from accompanist.harmony.model.beliefs import Beliefs
from accompanist.harmony.model.chord_model import ChordModel
from accompanist.harmony.model.evidence import ChordPosterior, Evidence
from accompanist.harmony.model.filter import Filter
from accompanist.harmony.model.recurrent import HiddenState
from accompanist.harmony.slices import MelodySlice, MetricPosition
from accompanist.music.chords import Chord
from accompanist.network.graph import Floats

_UNKNOWN = [np.zeros((SUMMARY_ROWS, 12), np.float32)] * AHEAD_BEATS


@dataclass(frozen=True, slots=True)
class ClosedBeat:
    """All that smoothing needs to know of a beat."""

    place: MetricPosition
    priors: Beliefs
    """Before anything of the beat was heard."""
    heard: MelodySlice
    evidence: Evidence
    """What the player, or a chart, said of it."""
    hidden: HiddenState
    summary: Floats
    named: Chord | None
    """Fingered or written down."""
    memory_row: int | None


def smoothed(model: ChordModel, beats: Sequence[ClosedBeat], count: int, thorough: bool) -> list[ChordPosterior]:
    """Posteriors of the first `count` beats, in the light of all of them.

    The later melody comes in as the recurrent model's evidence, since it can be told what is about to be played. If
    `thorough`, later chords that were played or written come back through the network. If not, each output of the
    recurrent model serves two beats, and stands as it is where there was only a melody. That loses little.
    """
    messages = later_chords(model.filter, beats) if thorough else [None] * len(beats)
    summaries = np.array([*(beat.summary for beat in beats), *_UNKNOWN][: count + AHEAD_BEATS - 1])
    posteriors = []
    for index, beat in enumerate(beats[:count]):
        offset = 0 if thorough else index % 2
        if not offset:
            ahead = summaries[index : index + AHEAD_BEATS]
            output = model.recurrent.predict(beat.hidden, beat.heard.codes[0], beat.place, ahead)
        if thorough or beat.evidence or beat.priors.whole is not beat.priors.from_melody:
            posteriors.append(_posterior(model, beat, messages[index], output.chords[offset]))
        else:
            posteriors.append(ChordPosterior(output.chords[offset], beat.summary[1]))
    return posteriors


def later_chords(network: Filter, beats: Sequence[ClosedBeat]) -> list[Floats | None]:
    """For each beat, the likelihood of the chords that were played or written after it, if there are any."""
    messages: list[Floats | None] = [None] * len(beats)
    for index in range(len(beats) - 1, 0, -1):
        later, message = beats[index], messages[index]
        if message is not None or later.evidence.chords is not None:
            said = network.weighed(np.ones_like(network.start) if message is None else message, later.evidence)
            messages[index - 1] = network.backward(said, later.place.kind)
    return messages


def _posterior(model: ChordModel, beat: ClosedBeat, message: Floats | None, recurrent: Floats) -> ChordPosterior:
    network, said = model.filter, beat.evidence
    heard = network.weighed(
        network.melody(beat.heard, beat.place.kind), Evidence(model.key_evidence(beat.hidden), model.usual_idioms)
    )
    beliefs = beat.priors.map(heard.__mul__).told(network, Evidence(said.keys, said.idioms))
    if message is not None:
        beliefs = beliefs._replace(whole=beliefs.whole * message)
    return beliefs.posterior(model, recurrent, said.chords, beat.summary[1])[0]
