"""The tables that pgmpy counts from the lead sheets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from accompanist.harmony.idioms import IDIOMS
from accompanist.harmony.model.structure import ACCENTS, DEGREES, MAX_APPROACH, MAX_GAP, MAX_STEP, MODES, STEPS
from accompanist.harmony.slices import CELLS, CODES, HELD, PLACES, REST, STRONG_PLACES, quantise
from accompanist.harmony.vocabulary import CHORDS, CHORDS_UP, SAME_FAMILY
from accompanist.network.bridge import fit
from accompanist.network.graph import Floats, Ints, normalised
from accompanist.training.chords.blues_form import with_the_form
from accompanist.training.chords.examples import NO_CHORD, Example

_BEFORE, _AFTER = np.indices((CODES, CODES))
_POSSIBLE = (_AFTER // HELD != 1) | ((_BEFORE != REST) & (_BEFORE % 12 == _AFTER % 12))
"""[code before, code]: only the note that was sounding can be held."""
STATES = 56
"""For each idiom."""
_OTHER_MODE = 0.003
"""A factor on the odds of going to a state of another mode."""


def count_harmony(examples: Sequence[Example], idiom: int, rng: np.random.Generator) -> dict[str, Floats]:
    """One idiom's tables, or those of all the examples if it has none.

    A harmony is a chord in a mode. The common ones get several slightly different states.
    """
    examples = [example for example in examples if example.idiom == idiom] or examples

    def column(of: Callable[[Example], Any]) -> Ints:
        return np.concatenate([of(example) for example in examples]).astype(int)

    keys, chords = column(lambda one: one.keys), column(lambda one: one.chords)
    sizes = (len(MODES), len(CHORDS))
    parts = column(lambda one: one.modes), CHORDS_UP[-keys, chords]
    harmonies = np.ravel_multi_index(parts, sizes)
    use = np.bincount(harmonies[chords != NO_CHORD], minlength=1) + 1e-9
    claims = use[:, None] ** 0.45 / np.arange(0.7, STATES)
    kept, copies = np.unique(np.argsort(-claims.ravel(), kind="stable")[:STATES] // STATES, return_counts=True)
    owners = np.repeat(range(len(kept)), copies)
    modes, functions = np.unravel_index(kept, sizes)

    known = np.isin(harmonies, kept) & (chords != NO_CHORD)
    now, places = kept.searchsorted(harmonies), column(lambda one: [place.kind for place in one.places])
    degrees = DEGREES[column(lambda one: one.codes), keys[:, None]]
    columns = {
        "place": places,
        "accent": ACCENTS[places],
        "before": np.roll(now, 1),
        "changes": (now != np.roll(now, 1)).astype(int),
        "harmony": now,
        "degree_before": degrees[:, 0],
        "on_beat": degrees[:, 1],
        "off_beat": degrees[:, 3],
        "degree_after": degrees[:, 1],
    }
    counts = {"place": len(PLACES), "accent": 2, "before": len(kept), "changes": 2, "harmony": len(kept)}
    parents = {
        "changes": ("place", "before"),
        "harmony": ("changes", "before"),
        "on_beat": ("accent", "harmony"),
        "off_beat": ("harmony",),
        "degree_after": ("degree_before",),
    }
    share = normalised(use[kept])
    usual = share * np.where(modes[:, None] == modes, 1, _OTHER_MODE) + 1e-9
    follows = column(lambda one: np.arange(len(one.keys)) > 0).astype(bool) & known & np.roll(known, 1)
    counted = _count(
        {name: counts.get(name, CODES) for name in columns},
        parents,
        {name: values[follows] for name, values in columns.items()},
        {"harmony": 2 * normalised(usual), "on_beat": np.array(0.3), "off_beat": np.array(0.3)},
    )

    changes = counted["changes"][..., 1:]
    changes[0] = changes[1:].mean(axis=0)
    moves = changes * counted["harmony"][1] + (1 - changes) * np.eye(len(kept))
    moves = moves[:, owners][:, :, owners] / copies[owners]
    over_chord = np.array([*counted["on_beat"], *[counted["off_beat"]] * (CELLS - 1)])[:, owners]
    over_chord = (over_chord / (share @ counted["off_beat"])) ** 0.7 * np.exp(rng.normal(0, 0.3, (STATES, CODES)))
    melody = normalised(over_chord[:, None] * (counted["degree_after"] * _POSSIBLE)[:, None])
    chords_used = normalised(np.bincount(parts[1], minlength=len(CHORDS)) + 1.0)
    family = normalised(SAME_FAMILY[functions] * chords_used)
    return {
        "state@-1": (share / copies)[owners],
        "state": normalised(
            moves * np.exp(rng.normal(0, 0.5, (STATES, STATES))) * (1 + (copies[owners] - 1) * np.eye(STATES))
        ),
        "mode": np.eye(len(MODES))[modes[owners]],
        "function": normalised(np.eye(len(CHORDS))[functions] + 0.3 * family + 0.02 * chords_used)[owners],
        "degree_0": melody[:2],
        **{f"degree_{cell}": melody[cell + 1] for cell in range(1, CELLS)},
    }


def first_tables(examples: Sequence[Example], rng: np.random.Generator) -> dict[str, Floats]:
    """The tables of the harmony, before gradient descent refines them."""
    each = [count_harmony(examples, idiom, rng) for idiom in range(len(IDIOMS))]
    each[IDIOMS.index("blues")] = with_the_form(each[IDIOMS.index("blues")])
    stacked = {name: np.stack([own[name] for own in each], -2 if name == "state@-1" else -3) for name in each[0]}
    return stacked | {
        "key": normalised(np.eye(12) + 2e-4),
        "idiom@-1": normalised(np.ones(len(IDIOMS))),
        "idiom": normalised(np.eye(len(IDIOMS)) + 5e-4),
    }


def count_melody(examples: Sequence[Example], priors: Mapping[str, Floats]) -> dict[str, Floats]:
    """The interval and the wait from a note to the next."""
    rows = []
    for example in examples:
        pitches = np.array([note.pitch for note in example.sheet.melody])
        cells = np.array([quantise(example.grid.position(note.start)) for note in example.sheet.melody])
        keys = example.keys[(cells // CELLS - example.first_beat).clip(0, len(example.keys) - 1)]
        steps, gaps = np.diff(pitches, prepend=pitches[0]), np.diff(cells, prepend=cells[0] - MAX_GAP).clip(0, MAX_GAP)
        last = [steps.clip(-MAX_APPROACH, MAX_APPROACH) + MAX_APPROACH, (pitches - keys) % 12, cells % CELLS, gaps]
        following = [steps.clip(-MAX_STEP, MAX_STEP) + MAX_STEP, gaps]
        rows.append(np.array([*(column[:-1] for column in last), *(column[1:] for column in following)]))
    sizes = {
        "last_step": 2 * MAX_APPROACH + 1,
        "last_degree": 12,
        "last_cell": CELLS,
        "last_gap": MAX_GAP + 1,
        "next_step": STEPS,
        "next_gap": MAX_GAP + 1,
    }
    parents = {"next_step": ("last_step", "last_degree"), "next_gap": ("last_cell", "last_gap")}
    tables = _count(sizes, parents, dict(zip(sizes, np.concatenate(rows, axis=1), strict=True)), priors)
    return {name: tables[name] for name in parents}


def count_paper(examples: Sequence[Example]) -> dict[str, Ints]:
    """The baseline's likeliest degree after two, and chord given the last strong beat's and the degree."""
    notes, chords = [], []
    for example in examples:
        degrees = np.array([note.pitch - example.sheet.key.major_tonic for note in example.sheet.melody]) % 12
        notes.append([degrees[:-2], degrees[1:-1], degrees[2:]])
        strong = [place.kind in STRONG_PLACES for place in example.places] & (example.chords != NO_CHORD)
        functions = CHORDS_UP[-example.keys[strong], example.chords[strong]]
        codes = DEGREES[example.codes[strong, 1], example.keys[strong]][1:]
        chords.append([column[codes != REST] for column in (functions[:-1], codes % 12, functions[1:])])
    tables: dict[str, Ints] = {}
    for name, rows, size in (("paper_note", notes, 12), ("paper_chord", chords, len(CHORDS))):
        sizes = {"before": size, "degree": 12, name: size}
        columns = dict(zip(sizes, np.concatenate(rows, axis=1), strict=True))
        tables[name] = _count(sizes, {name: ("before", "degree")}, columns, {})[name].argmax(axis=-1)
    return tables


def _count(
    sizes: dict[str, int],
    parents: Mapping[str, tuple[str, ...]],
    columns: dict[str, Ints],
    priors: Mapping[str, Floats],
) -> dict[str, Floats]:
    states = {name: [str(state) for state in range(size)] for name, size in sizes.items()}
    variables = fit(states, parents, columns, dict.fromkeys(sizes, 0.05) | dict(priors))
    return {variable.name: variable.table for variable in variables}
