"""The twelve-bar form, written as the states of the blues idiom. Only the melody over it is learned.

Learned moves would fit the tunes that we write, and leak on any other. A state is a bar with its chord, and one of a
few manners of melody, which lasts from bar to bar.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from accompanist.harmony.model.structure import MODES
from accompanist.harmony.slices import PLACES
from accompanist.harmony.vocabulary import CHORDS, SAME_FAMILY, chord_number
from accompanist.music.keys import Mode
from accompanist.music.symbols import parse_chord
from accompanist.network.graph import Floats, Ints, normalised
from accompanist.training.chords.material.blues import FORMS

_BARS, _MANNERS = 12, 3
_OTHER_MANNER = 0.004
_ON_A_DOWNBEAT = {1: 1.0, 0: 0.02, 2: 0.01}
_WITHIN_A_BAR = {0: 1.0, 1: 0.001}
_WITH_NO_PULSE = {0: 1.0, 1: 0.15}
"""The odds of going so many bars on. Any other number has `_LOST`."""
_LOST = 2e-4
_IN_THE_PHRASE = {"phrase": (0,), "odd bar": (1, 3), "even bar": (2,)}
_OUT_OF_THE_PHRASE = 0.4
"""The count of bars is one out wherever the tune begins after its first downbeat, so it is only a hint."""
_FIRST_BARS = {11: 0.7, 0: 0.25}
"""Before the first beat. The last bar leads to the first, or holds a pickup."""


def _states(count: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Each one's bar, chord and manner, and how usual it is in its bar. Any that are left over are never entered."""
    shares: defaultdict[tuple[int, int], float] = defaultdict(float)
    for form, share in FORMS.items():
        for bar, symbol in enumerate(form.split()):
            shares[bar, chord_number(parse_chord(symbol))] += share
    bars, chords = np.resize(list(shares), (count, 2)).T
    rounds = np.arange(count) // len(shares)
    return bars, chords, rounds % _MANNERS, np.resize(list(shares.values()), count) * (rounds < _MANNERS)


def melody_owners(count: int) -> Ints:
    """For each state, the first with its chord and manner. They share one table of melody."""
    _, chords, manners, _ = _states(count)
    _, firsts, groups = np.unique(chords * _MANNERS + manners, return_index=True, return_inverse=True)
    return firsts[groups]


def with_the_form(counted: Mapping[str, Floats]) -> dict[str, Floats]:
    """In place of the counted tables. Each manner starts from the melody of a counted state with its chord."""
    states = len(counted["function"])
    bars, chords, manners, usual = _states(states)

    def moves(place: str) -> Floats:
        odds = _ON_A_DOWNBEAT if place in _IN_THE_PHRASE else _WITH_NO_PULSE if place == PLACES[0] else _WITHIN_A_BAR
        onward = (bars - bars[:, None]) % _BARS
        table = np.array([odds.get(step, _LOST) for step in range(_BARS)])[onward]
        table *= np.where(onward == 0, np.where(chords == chords[:, None], usual > 0, 0.01 * usual), usual)
        table *= np.where(np.isin(bars % 4, _IN_THE_PHRASE.get(place, range(4))), 1, _OUT_OF_THE_PHRASE)
        return normalised(table * np.where(manners == manners[:, None], 1, _OTHER_MANNER))

    sources = np.argsort(-counted["function"], axis=0, kind="stable")[manners, chords]
    return {name: table[..., sources, :] for name, table in counted.items() if name.startswith("degree")} | {
        "state@-1": normalised(usual * [_FIRST_BARS.get(bar, 0.005) for bar in bars]),
        "state": np.array([moves(place) for place in PLACES]),
        "mode": np.eye(len(MODES))[[MODES.index(Mode.BLUES)] * states],
        "function": normalised(np.eye(len(CHORDS))[chords] + 0.01 * SAME_FAMILY[chords] + 1e-4),
    }
