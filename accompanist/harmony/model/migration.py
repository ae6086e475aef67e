"""A stored chord model, brought to this release's network and to the chords that it tells apart."""

from dataclasses import replace

import numpy as np

from accompanist.harmony.model.history import HISTORY_FEATURES, HISTORY_ROWS, PROFILES
from accompanist.harmony.model.recurrent import CHORD_OFFSETS
from accompanist.harmony.model.structure import MODES, slice_variables
from accompanist.harmony.slices import CELLS
from accompanist.harmony.vocabulary import CHORDS, FOREIGN, QUALITIES, chord_number, in_our_chords
from accompanist.music.chords import Chord, closest_quality
from accompanist.music.keys import Mode
from accompanist.music.symbols import parse_chord
from accompanist.network.graph import Network, normalised

_UNSEEN = 1e-9
"""The probability of a chord that the model has never met. It is not 0, so that further training can raise it."""
_MINOR_SIGNS = {"Am": 1.0, "E": 0.5, "C": -1.0, "G": -0.1}
"""Music with no sharps or flats is in minor when Am and its dominant outweigh C and its dominant."""


def up_to_date(network: Network) -> Network:
    return _in_our_vocabulary(network if "profiles" in network.arrays else _from_version_1(network))


def _from_version_1(network: Network) -> Network:
    """It has one idiom, no modes and no history."""
    tables = {variable.name: variable.table for variable in network.variables}
    families = [parse_chord(label).family for label in network["chord"].states]
    weights = {parse_chord(symbol).family: weight for symbol, weight in _MINOR_SIGNS.items()}
    minor = 0.5 + 0.5 * tables["function"] @ [weights.get(family, 0) for family in families]
    tables["mode"] = np.zeros((len(minor), len(MODES)))
    tables["mode"][:, MODES.index(Mode.MAJOR)] = 1 - minor
    tables["mode"][:, MODES.index(Mode.MINOR)] = minor
    for name in ("state@-1", "state", "mode", "function", *(f"degree_{cell}" for cell in range(CELLS))):
        tables[name] = np.expand_dims(tables[name], -2 if name == "state@-1" else -3)
    tables |= {"idiom@-1": np.ones(1), "idiom": np.ones((1, 1))}
    variables = slice_variables(tables, ("any",))
    variables = tuple(network["chord"] if variable.name == "chord" else variable for variable in variables)

    arrays, members = dict(network.arrays), len(network.arrays["echo"])
    for name, more in (("views", 12 * HISTORY_ROWS), ("situation", HISTORY_FEATURES)):
        arrays[name] = np.pad(arrays[name], ((0, 0), (0, more), (0, 0)))
    arrays["tonic"] = arrays["tonic"].repeat(len(MODES), axis=-1)
    arrays["profiles"] = np.zeros((members, 12 * PROFILES, len(MODES)))
    arrays["foreign"] = np.tile(2 * FOREIGN[0], (members, 1))
    return replace(network, variables=variables, arrays=arrays)


def _in_our_vocabulary(network: Network) -> Network:
    theirs = [parse_chord(label) for label in network["chord"].states]
    if tuple(theirs) == CHORDS:
        return network
    qualities = list(dict.fromkeys(chord.quality for chord in theirs))
    likes = {quality: closest_quality(quality, tuple(qualities)) for quality in QUALITIES}
    sources = np.array([theirs.index(Chord(chord.root, likes[chord.quality])) for chord in CHORDS])
    unseen = np.array([chord not in theirs for chord in CHORDS])

    tables = {variable.name: variable.table for variable in network.variables}
    tables["function"] = normalised(in_our_chords(tables["function"], theirs) + _UNSEEN * unseen)

    arrays = dict(network.arrays)
    heads = len(CHORD_OFFSETS)
    others = np.arange(heads * len(theirs), arrays["verdict"].shape[-1])
    columns = np.concatenate([*(sources + head * len(theirs) for head in range(heads)), others])
    arrays["verdict"] = arrays["verdict"][..., columns]
    arrays["verdict_bias"] = arrays["verdict_bias"][..., columns]
    arrays["verdict_bias"][..., : heads * len(CHORDS)] += np.tile(unseen, heads) * np.log(_UNSEEN)
    arrays["hands"] = arrays["hands"][:, [qualities.index(likes[quality]) for quality in QUALITIES]]
    arrays["paper_chord"] = np.array([chord_number(chord) for chord in theirs])[arrays["paper_chord"][sources]]
    return replace(network, variables=slice_variables(tables, network["idiom"].states), arrays=arrays)
