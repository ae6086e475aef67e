"""The best four-part setting of a whole tune: Viterbi over voicings, under a network and the rules of part writing."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from accompanist.arrange.chorale.layout import (
    NO_CHORD,
    RANGES,
    VOICES,
    form,
    name_chords,
    opening,
    slice_states,
    voicing_states,
)  # fmt: skip
from accompanist.arrange.chorale.phrases import Role, Site
from accompanist.arrange.counterpoint import FORBIDDEN, awkward, consecutives, hidden
from accompanist.arrange.tables import LogTables, Values
from accompanist.music.keys import Key
from accompanist.music.recognition import TRIADS
from accompanist.network.graph import PREVIOUS, Floats, Ints
from accompanist.network.viterbi import best_arrivals, viterbi

CANDIDATES = 120
BEAM = 32
# A step tells much that the tones or degrees around it have already told, so at full weight the voices hardly move.
WEIGHTS = {"step": 0.5, "register": 0.7}
_STAYING = (0.0, 0.4, 0.4, 1.5)
"""What each voice pays for repeating its note."""


class ChoraleDecoder:
    def __init__(self, tables: LogTables, key: Key, chord_nodes: bool) -> None:
        self._tables = tables
        self._key = key
        self._chord_nodes = chord_nodes
        self._weights = {name: WEIGHTS.get(name.partition(" ")[2].split(" ")[0], 1.0) for name in form(chord_nodes)}
        self._known: dict[tuple[int, int, Role], tuple[Ints, Floats]] = {}
        # Each table with the slice before averaged out, which is enough to shortlist voicings.
        self._alone = {}
        for name in self._weights:
            family = (*tables.layout.parents[name], name)
            past = tuple(axis for axis, member in enumerate(family) if member.endswith(PREVIOUS))
            if "step" not in name:
                present = [member for member in family if not member.endswith(PREVIOUS)]
                self._alone[name] = present, np.log(np.exp(tables.logs[name]).mean(axis=past))

    def decode(self, sites: Sequence[Site], roles: Sequence[Role], beam: int = BEAM) -> Ints:
        """A voicing for each site. Only the `beam` best paths go on from each."""
        beams = [opening(self._key)[None]]

        def advance(totals: Floats, index: int) -> tuple[Floats, Ints]:
            now, costs = self.candidates(sites, roles, index)
            arrived, origins = best_arrivals(totals, self.moves(beams[-1], now, sites, roles, index).T)
            totals = arrived - costs
            kept = np.argsort(-totals, kind="stable")[:beam]
            beams.append(now[kept])
            return totals[kept], origins[kept]

        path = viterbi(np.zeros(1), range(len(sites)), advance)
        return np.array([voicings[state] for voicings, state in zip(beams[1:], path[1:], strict=True)])

    def candidates(self, sites: Sequence[Site], roles: Sequence[Role], index: int) -> tuple[Ints, Floats]:
        """The voicings worth trying at a site, and what the rules charge for each."""
        site = sites[index]
        wanted = site.pitch, min(note.pitch for note in site.notes), roles[index]
        if wanted not in self._known:
            self._known[wanted] = self._shortlist(*wanted)
        voicings, costs = self._known[wanted]
        following = sites[index + 1].pitch if index + 1 < len(sites) else site.notes[-1].pitch
        return voicings, costs + _quick_note_costs(voicings, [*(note.pitch for note in site.notes), following])

    def moves(self, before: Ints, now: Ints, sites: Sequence[Site], roles: Sequence[Role], index: int) -> Floats:
        """The score of going from each voicing to each voicing at a site."""
        states = slice_states(before[:, None], now[None], self._key, roles[index])
        scores = np.zeros((len(before), len(now)))
        for name, weight in self._weights.items():
            scores += weight * self._tables.log(name, states)
        if index:
            scores -= _motion_costs(before[:, None], now[None], sites[index - 1].notes[-1].pitch)
            old, new = np.asarray(states["chord@-1"]), np.asarray(states["chord"])
            # The likeliest setting of all would seldom change chord, which no single chorale does.
            downbeat = sites[index].weight == 2 and roles[index - 1] in (Role.WEAK, Role.STRONG)
            standstill = 6.0 if roles[index] in (Role.CADENCE, Role.LAST) else 1.5 if downbeat else 0.5
            scores -= standstill * (old % 12 == new % 12)
            if roles[index] == Role.LAST:
                scores -= 6.0 * ((np.asarray(states["bass degree@-1"]) != 7) & (new % 12 == 0))
        return scores

    def _shortlist(self, soprano: int, lowest: int, role: Role) -> tuple[Ints, Floats]:
        lower = _lower_voices()
        voicings = np.column_stack([np.full(len(lower), soprano), lower])
        states: Values = {"mode": int(self._key.minor), "role": role, **voicing_states(voicings, self._key)}
        chords = name_chords(voicings, self._key)
        costs = 8.0 * np.maximum(lower[:, 0] - lowest, 0) + 4.0 * np.maximum(soprano - lower[:, 0] - 12, 0)
        costs += 1.0 * (np.diff(voicings) == 0).sum(axis=1)
        for leading_note in {11, *(set(range(12)) - set(self._key.mode.steps))}:
            costs += 4.0 * (((voicings - self._key.tonic) % 12 == leading_note).sum(axis=1) > 1)
        if self._chord_nodes:
            costs += FORBIDDEN * (chords == NO_CHORD)
        if role in (Role.CADENCE, Role.LAST):
            # The major and minor triads come first in CHORDS.
            costs += FORBIDDEN * ((chords >= len(TRIADS)) | (states["bass tone"] != 0))
        if role == Role.LAST and (soprano - self._key.tonic) % 12 in (0, 4 - self._key.minor, 7):
            costs += 8.0 * (chords % 12 != 0)
        promise = -costs
        for family, table in self._alone.values():
            promise = promise + table[tuple(states[member] for member in family)]
        kept = np.argsort(-promise, kind="stable")[:CANDIDATES]
        return voicings[kept], costs[kept]


@cache
def _lower_voices() -> Ints:
    """Every alto, tenor and bass that are in range, in order, and not too far apart."""
    grids = np.meshgrid(*(np.arange(RANGES[voice][0], RANGES[voice][1] + 1) for voice in VOICES[1:]))
    alto, tenor, bass = (grid.ravel() for grid in grids)
    usable = (alto >= tenor) & (tenor >= bass) & (alto - tenor <= 12) & (tenor - bass <= 19)
    return np.column_stack([alto, tenor, bass])[usable]


def _quick_note_costs(voicings: Ints, line: Sequence[int]) -> Floats:
    """Quick notes may pass by step. Those that leap belong in the chord, and none should grate against it."""
    costs = np.zeros(len(voicings))
    for before, pitch, after in zip(line, line[1:], line[2:], strict=False):
        apart = (pitch - voicings) % 12
        leaps = (abs(pitch - before) > 2) + (abs(after - pitch) > 2)
        foreign = ~(apart == 0).any(axis=1)
        grating = ((apart[:, 1:] == 1) | (apart[:, 1:] == 11)) & (apart[:, 1:] != apart[:, :1])
        costs += foreign * ((0.0, 2.0, 3.5)[leaps] + 1.0 * grating.any(axis=1))
    return costs


def _motion_costs(before: Ints, now: Ints, last_soprano: int) -> Floats:
    old, new = [before[..., voice] for voice in range(4)], [now[..., voice] for voice in range(4)]
    barred = np.zeros(np.broadcast_shapes(old[0].shape, new[0].shape), dtype=bool)
    for upper, lower in combinations(range(4), 2):
        barred |= consecutives(old[upper], old[lower], new[upper], new[lower])
    passed = np.full_like(old[0], last_soprano)
    if (passed != old[0]).any():
        for lower in range(1, 4):
            barred |= consecutives(passed, old[lower], new[0], new[lower])
    costs: Floats = FORBIDDEN * barred + 2.0 * hidden(passed, old[3], new[0], new[3])
    for voice in range(1, 4):
        costs += 4.0 * awkward(new[voice] - old[voice]) + _STAYING[voice] * (new[voice] == old[voice])
    for upper, lower in pairwise(range(4)):
        costs += 1.0 * ((new[lower] > old[upper]) | (new[upper] < old[lower]))
    return costs
