"""The voicing network's structure, and exact inference in it with numpy.

A degree is a pitch class counted from the chord's root, and a colour is the set of degrees that a voicing sounds. The
chord's quality gives the colour. The colour explains the bass, the next root, the melody's share of each degree and the
degrees of the voicing before, and gives the degree that is doubled and the one on top. From there each voice hangs from
the one above, and explains where it was before.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from accompanist.music.chords import Chord, Quality
from accompanist.network.graph import Floats, Ints, Network, normalised

KIND = "voicing"
LOWEST, HIGHEST = 43, 79
VOICES = ("bottom", "tenor", "alto", "top")
QUALITIES = tuple(quality for quality in Quality if quality is not Quality.POWER)
"""Those that a new model learns. A stored one names its own."""
SHARE_BOUNDS = (0.01, 0.2, 0.5)
"""The melody has none, a little, some or most of its time on a degree."""
DEGREES = range(12)
PARENTS = {
    "root": (),
    "quality": (),
    "colour": ("quality",),
    "bass": ("quality", "colour"),
    "next_root": ("quality", "colour"),
    **{f"melody_{degree}": ("quality", "colour") for degree in DEGREES},
    **{f"had_{degree}": ("quality", "colour") for degree in DEGREES},
    "doubled": ("colour",),
    "lead": ("colour",),
    "top": ("root", "lead"),
    "alto": ("top",),
    "tenor": ("alto",),
    "bottom": ("tenor",),
    **{f"{voice}_before": (voice,) for voice in VOICES},
}
_NEVER = 1e-30


def voicing_states(
    colours: Iterable[Iterable[int]], qualities: Iterable[Quality] = QUALITIES
) -> dict[str, tuple[str, ...]]:
    pitches = tuple(map(str, range(LOWEST, HIGHEST + 1)))
    states = dict.fromkeys(VOICES, pitches) | {
        "root": tuple(map(str, DEGREES)),
        "lead": tuple(map(str, DEGREES)),
        "doubled": (*map(str, DEGREES), "none"),
        "bass": tuple(map(str, DEGREES)),
        "next": tuple(map(str, DEGREES)),
        "quality": tuple(quality.label for quality in qualities),
        "colour": tuple(" ".join(map(str, sorted(colour))) for colour in colours),
        "melody": ("none", "little", "some", "most"),
        "had": ("no", "yes"),
    }
    return {name: states[name.partition("_")[0]] for name in PARENTS}


def doubled_degrees(voicings: Ints, roots: Ints | int) -> Ints:
    """For rows of four pitches, the lowest degree that two voices share, or 12."""
    degrees = np.sort((voicings.T - roots) % 12, axis=0)
    result: Ints = np.where(degrees[1:] == degrees[:-1], degrees[1:], len(DEGREES)).min(axis=0)
    return result


class VoicingTables:
    def __init__(self, network: Network) -> None:
        self.colours = tuple(frozenset(map(int, state.split())) for state in network["colour"].states)
        by_label = {quality.label: quality for quality in Quality}
        self.qualities = tuple(by_label[label] for label in network["quality"].states)
        states = voicing_states(self.colours, self.qualities)
        expected = {name: (parents, states[name]) for name, parents in PARENTS.items()}
        if {variable.name: (variable.parents, variable.states) for variable in network.variables} != expected:
            raise ValueError("its variables are not those of a voicing network")
        if not all(frozenset(quality.intervals) in self.colours for quality in self.qualities):
            raise ValueError("it lacks some chords")
        self._logs = {variable.name: np.log(np.maximum(variable.table, _NEVER)) for variable in network.variables}
        # Laid out as (quality, degree, state, colour), so that all twelve degrees are looked up at once.
        self._melody, self._had = (
            np.stack([self._logs[f"{name}_{degree}"] for degree in DEGREES]).transpose(1, 0, 3, 2).copy()
            for name in ("melody", "had")
        )
        self._before = np.stack([self._logs[f"{voice}_before"] for voice in VOICES])
        self._degrees, self._voices = np.arange(len(DEGREES)), np.arange(len(VOICES))

    def colour_posterior(
        self,
        chord: Chord,
        melody: Sequence[int] | None,
        had: Sequence[int] | None,
        next_root: int | None,
        trust: float = 1.0,
    ) -> Floats:
        """P(colour | chord, evidence). `melody` and `had` are a state for each degree. None is unknown.

        The evidence's likelihood is raised to the power `trust`, so at 1 the answer is exact.
        """
        index = self.qualities.index(chord.quality)
        logs = self._logs["bass"][index, :, (chord.bass - chord.root) % 12]
        if next_root is not None:
            logs = logs + self._logs["next_root"][index, :, (next_root - chord.root) % 12]
        for tables, states in ((self._melody, melody), (self._had, had)):
            if states is not None:
                logs = logs + tables[index, self._degrees, np.array(states)].sum(axis=0)
        logs = self._logs["colour"][index] + trust * logs
        return normalised(np.exp(logs - logs.max()))

    def spacing(self, root: int, colour: int, voicings: Ints) -> Floats:
        """log P(voices, their doubling | root, colour), for rows of four rising pitches."""
        bottom, tenor, alto, top = voicings.T - LOWEST
        lead, logs = (voicings[:, -1] - root) % 12, self._logs
        result: Floats = logs["lead"][colour, lead] + logs["top"][root, lead, top]
        result += logs["doubled"][colour, doubled_degrees(voicings, root)]
        result += logs["alto"][top, alto] + logs["tenor"][alto, tenor] + logs["bottom"][tenor, bottom]
        return result

    def motion(self, before: Ints, voicings: Ints) -> Floats:
        """log P(voices before | voices). The last axis of each is the four voices, and the others broadcast."""
        result: Floats = self._before[self._voices, voicings - LOWEST, before - LOWEST].sum(axis=-1)
        return result
