import numpy as np

from accompanist.harmony.features import summarise
from accompanist.harmony.model.history import LOOP_BARS, PROFILES, History
from accompanist.harmony.slices import HELD, MelodySlice, MetricPosition
from accompanist.music.meter import Meter


def test_the_fold_of_the_right_length_gathers_each_chords_notes_and_is_trusted_most():
    history, rng, triads = History(), np.random.default_rng(0), ((0, 4, 7), (2, 7, 11), (0, 4, 9), (0, 5, 9))
    for beat in range(4 * 25):
        tone = int(rng.choice(triads[beat // 4 % 4]))
        heard = MelodySlice(0, (tone, *[HELD + tone] * 3), (0,) * 4)
        history.close(heard, summarise(heard)[1], MetricPosition(*divmod(beat, 4), Meter()))
    rows, features = history.at(MetricPosition(25, 0, Meter()))
    four = LOOP_BARS.index(4)
    assert set(np.flatnonzero(rows[PROFILES + 3 * four :][:3].sum(axis=0))) == set(triads[1])
    assert features[four] > features[LOOP_BARS.index(2)]
