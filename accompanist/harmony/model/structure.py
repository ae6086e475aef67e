"""The variables of the chord network's slice, and the tables among them that are definitions rather than learned.

Three variables last from beat to beat: `idiom`, `key` and `state`. Whatever is called a degree, and `function`, is
counted from `key`, so one table serves all twelve. It is the tonic of a major key: the tune's own where that has a
major tonic chord, and otherwise its relative major, since many tunes go between the two. Each idiom has its own states,
and each state its `mode`. The key and the mode give the `tonic`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from accompanist.harmony.slices import CELLS, CODES, HELD, PLACES, REST, STRONG_PLACES
from accompanist.harmony.vocabulary import CHORDS, CHORDS_UP
from accompanist.music.keys import Key, Mode
from accompanist.music.pitch import pitch_class_name
from accompanist.network.graph import Floats, Ints, Variable

KIND = "chords"
FORMAT_VERSION = 3
BASELINE_ARRAYS = ("paper_note", "paper_chord")
"""Stored beside the weights, and used only by `evaluate`."""
MAX_STEP = 19
STEPS = 2 * MAX_STEP + 1
MAX_APPROACH = 8
MAX_GAP = 16
"""In cells."""

MODES = tuple(Mode)
TONIC_DEGREES = np.array([4 if mode is Mode.PHRYGIAN_DOMINANT else 9 * mode.minor_third for mode in MODES])
"""For each mode, the semitones from `key` up to its tonic. Phrygian dominant is the dominant of the relative minor."""

DEGREES = np.array(
    [[code if code == REST else code // HELD * HELD + (code - key) % 12 for key in range(12)] for code in range(CODES)]
)
"""[code, key]: a cell's code as that key sees it."""
ACCENTS = np.array([int(place in STRONG_PLACES) for place in range(len(PLACES))])


def key_states(key: Key) -> tuple[int, int]:
    """The states of `key` and `mode` in that key."""
    mode = MODES.index(key.mode)
    return (key.tonic - int(TONIC_DEGREES[mode])) % 12, mode


def step_number(step: int, limit: int) -> int:
    return max(-limit, min(limit, step)) + limit


def _codes(names: list[str]) -> tuple[str, ...]:
    return (*(f"{name} struck" for name in names), *(f"{name} held" for name in names), "rest")


def _certain(outcomes: Ints, size: int) -> Floats:
    return np.eye(size)[outcomes]


def slice_variables(tables: Mapping[str, Floats], idioms: Sequence[str]) -> tuple[Variable, ...]:
    """The whole slice, given its learned tables."""
    keys = tuple(pitch_class_name(key) for key in range(12))
    notes, degrees = _codes(list(keys)), _codes([f"+{step}" for step in range(12)])
    states = tuple(f"s{state}" for state in range(tables["state@-1"].shape[-1]))
    labels = tuple(chord.label() for chord in CHORDS)
    functions = tuple(chord.numeral(Key(0)) for chord in CHORDS)
    gaps = tuple(f"{cells} cells" for cells in range(MAX_GAP + 1))
    note_of_degree = np.argsort(DEGREES.T, axis=1)

    def learned(name: str, values: tuple[str, ...], *parents: str) -> Variable:
        return Variable(name, values, parents, tables[name])

    def given(name: str, values: tuple[str, ...]) -> Variable:
        return Variable(name, values, (), np.full(len(values), 1 / len(values)))

    variables = [
        given("key@-1", keys),
        learned("idiom@-1", tuple(idioms)),
        learned("state@-1", states, "idiom@-1"),
        given("place", PLACES),
        Variable("accent", ("weak", "strong"), ("place",), _certain(ACCENTS, 2)),
        learned("key", keys, "key@-1"),
        learned("idiom", tuple(idioms), "idiom@-1"),
        learned("state", states, "place", "idiom", "state@-1"),
        learned("mode", tuple(mode.label for mode in MODES), "idiom", "state"),
        Variable("tonic", keys, ("key", "mode"), _certain((np.arange(12)[:, None] + TONIC_DEGREES) % 12, 12)),
        learned("function", functions, "idiom", "state"),
        Variable("chord", labels, ("key", "function"), _certain(CHORDS_UP, len(CHORDS))),
        given("note_before", notes),
        Variable("degree_before", degrees, ("key", "note_before"), _certain(DEGREES.T, CODES)),
    ]
    for cell in range(CELLS):
        context = (f"degree_{cell - 1}",) if cell else ("accent", "degree_before")
        variables += [
            learned(f"degree_{cell}", degrees, *context, "idiom", "state"),
            Variable(f"note_{cell}", notes, ("key", f"degree_{cell}"), _certain(note_of_degree, CODES)),
        ]
    variables += [
        given("last_note", keys),
        Variable("last_degree", degrees[:12], ("key", "last_note"), _certain(DEGREES[:12].T, 12)),
        given("last_step", tuple(f"{step:+}" for step in range(-MAX_APPROACH, MAX_APPROACH + 1))),
        given("last_cell", tuple(f"cell {cell}" for cell in range(CELLS))),
        given("last_gap", gaps),
        learned("next_step", tuple(f"{step:+}" for step in range(-MAX_STEP, MAX_STEP + 1)), "last_step", "last_degree"),
        learned("next_gap", gaps, "last_cell", "last_gap"),
    ]
    return tuple(variables)
