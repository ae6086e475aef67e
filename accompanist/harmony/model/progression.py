"""Drawing chord progressions from the network, with no melody."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from accompanist.harmony.model.filter import scaled
from accompanist.harmony.model.structure import key_states
from accompanist.harmony.slices import MetricPosition
from accompanist.harmony.vocabulary import CHORDS, CHORDS_DOWN, SAME_FAMILY, chord_number
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.music.meter import Beat
from accompanist.network.graph import Floats, Network

_OTHER_MODES = 0.01
"""A factor on their states, which may still be needed for a chord that is fixed."""


def sample_progression(
    network: Network,
    beats: Sequence[Beat],
    key: Key,
    rng: np.random.Generator,
    fixed: Mapping[int, Chord],
    allowed: Collection[Chord] | None = None,
    idiom: str | None = None,
) -> list[Chord]:
    """A chord for each beat, through those `fixed` by their place in `beats`, and otherwise among those `allowed`.

    With no `idiom`, or one that the model lacks, it draws that too.
    """
    names = network["idiom"].states
    number = names.index(idiom) if idiom in names else rng.choice(len(names), p=network["idiom@-1"].table)
    home, mode = key_states(key)
    moves, functions = network["state"].table[:, number], network["function"].table[number][:, CHORDS_DOWN[home]]
    functions = functions * (network["mode"].table[number, :, mode, None] + _OTHER_MODES)
    choices = CHORDS if allowed is None else tuple(allowed)
    # An allowed chord stands for its whole family, so that a state for Am7 can give Am.
    likeness = 0.2 * SAME_FAMILY + np.eye(len(CHORDS))
    offered = functions @ likeness[:, [chord_number(chord) for chord in choices]]
    kinds = [MetricPosition.of(beat, beats[0].bar).kind for beat in beats]
    beliefs = [network["state@-1"].table[number]]
    for index, kind in enumerate(kinds):
        fit = functions @ likeness[chord_number(fixed[index])] if index in fixed else offered.sum(axis=1)
        beliefs.append(scaled(beliefs[-1] @ moves[kind] * fit))
    chords = []
    after: Floats = np.ones(len(functions))
    for index in reversed(range(len(beats))):
        state = rng.choice(len(after), p=scaled(beliefs[index + 1] * after))
        chords.append(fixed.get(index) or choices[offered[state].argmax()])
        after = moves[kinds[index], :, state]
    return chords[::-1]
