from itertools import islice

import numpy as np

from accompanist.harmony.model.loading import load_chord_model
from accompanist.harmony.model.tracker import ChordTracker
from accompanist.music.timeline import Timeline
from accompanist.training.chords.ablations import NetworkAlone, WithoutMemory, WithoutRememberedChords
from tests.tunes import ODD_TUNE


def in_a_repeat(tracker_type):
    tracker = tracker_type(load_chord_model())
    for (pitch, _), (_, beat) in zip(ODD_TUNE * 2, islice(Timeline().beats(), 24), strict=False):
        tracker.enter(beat)
        tracker.smooth(len(tracker.closed) // 2)
        tracker.hear(pitch, beat.index)
    return tracker


def test_the_network_alone_gives_the_filters_answers():
    tracker = in_a_repeat(NetworkAlone)
    assert tracker.evidence().chords is tracker.evidence().keys is None
    assert np.array_equal(tracker.next_note.steps, tracker.next_note.network_steps())


def test_each_part_changes_the_posterior():
    kinds = (NetworkAlone, WithoutMemory, WithoutRememberedChords, ChordTracker)
    chords = [in_a_repeat(kind).posterior().chords for kind in kinds]
    assert np.abs(np.diff(chords, axis=0)).max(axis=1).min() > 1e-3
