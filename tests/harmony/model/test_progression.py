from itertools import islice

import numpy as np

from accompanist.harmony.model.progression import sample_progression
from accompanist.music.keys import Key
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline
from accompanist.network.store import load_network


def test_a_progression_keeps_to_its_chords_and_changes_on_strong_beats():
    beats = [beat for _, beat in islice(Timeline().beats(), 256)]
    allowed = [parse_chord(symbol) for symbol in ("D", "Em", "G", "A", "Bm")]
    fixed = {0: allowed[0], 128: parse_chord("Bb")}
    chords = sample_progression(load_network("chords"), beats, Key(2), np.random.default_rng(0), fixed, allowed, "pop")
    assert {index: chords[index] for index in fixed} == fixed
    assert set(chords[:128] + chords[129:]) == set(allowed)
    changes = [index for index in range(1, 256) if chords[index] != chords[index - 1]]
    assert sum(index % 2 == 0 for index in changes) > 0.8 * len(changes) > 20
