"""The chords of a phrase: drawn from the harmony network, held to classical grammar, and closed with a cadence."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from accompanist.arrange.quartet.form import Cadence, Phrase
from accompanist.arrange.quartet.plan import BeatHarmony
from accompanist.harmony.model.progression import sample_progression
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key
from accompanist.music.meter import Beat
from accompanist.network.graph import Network

DRAWS = 40
_MAJOR, _MINOR, _SEVENTH = Quality.MAJOR, Quality.MINOR, Quality.DOMINANT7
# By numeral as in major, whatever the mode: the chord in major, the chord in minor, and what may follow.
_GRAMMAR = {
    "I": (Chord(0), Chord(0, _MINOR), "ii7 IV V7 vi I7 II7"),
    "I7": (Chord(0, _SEVENTH), Chord(0, _SEVENTH), "IV"),
    "ii": (Chord(2, _MINOR), Chord(2, Quality.DIMINISHED), ""),
    "ii7": (Chord(2, Quality.MINOR7), Chord(2, Quality.HALF_DIMINISHED), "V7 II7"),
    "IV": (Chord(5), Chord(5, _MINOR), "I ii7 V7 II7"),
    "V": (Chord(7), Chord(7), ""),
    "V7": (Chord(7, _SEVENTH), Chord(7, _SEVENTH), "I vi"),
    "vi": (Chord(9, _MINOR), Chord(8), "ii7 IV V7 II7"),
    "II7": (Chord(2, _SEVENTH), Chord(2, _SEVENTH), "V7"),
}
_CADENTIAL = {
    "ii6": (Chord(2, _MINOR, 5), Chord(2, Quality.DIMINISHED, 5)),
    "ii65": (Chord(2, Quality.MINOR7, 5), Chord(2, Quality.HALF_DIMINISHED, 5)),
    "I64": (Chord(0, _MAJOR, 7), Chord(0, _MINOR, 7)),
}
_WITH_SEVENTH = {"V": "V7", "ii": "ii7"}
"""Songs use the plain triad where a quartet would add the seventh."""
_APPLIED = ("I7", "II7")


def phrase_harmony(
    network: Network,
    phrase: Phrase,
    bars: Sequence[Sequence[Beat]],
    opening: Sequence[BeatHarmony],
    rng: np.random.Generator,
) -> list[BeatHarmony]:
    """A harmony for each beat. `opening` is whole bars that are given, because the phrase repeats them."""
    key = phrase.key
    beats = [beat for bar in bars for beat in bar]
    numerals = {_chord(numeral, key): numeral for numeral in _GRAMMAR}
    free = len(beats) - len(bars[-1]) - (len(bars[-2]) if phrase.cadence is Cadence.FULL else 0)
    first = "IV" if phrase.dialogue and phrase.cadence is Cadence.HALF else "I"
    fixed = {index: harmony.chord for index, harmony in enumerate(opening)}
    fixed = fixed or dict.fromkeys(range(len(bars[0])), _chord(first, key))
    goal = {len(beats) - len(bars[-1]): _chord("V" if phrase.cadence is Cadence.HALF else "I", key)}
    drafts = []
    for _ in range(DRAWS if len(fixed) < free else 0):
        chords = sample_progression(network, beats, key, rng, fixed | goal, tuple(numerals), idiom="dance")
        draft = [_WITH_SEVENTH.get(numerals[chord], numerals[chord]) for chord in chords[:free]]
        drafts.append(_settled(draft, beats, whole_bars=phrase.dialogue))
    body = max(drafts, key=lambda draft: _merit(draft, phrase), default=[numerals[c] for c in fixed.values()][:free])
    close = _close(phrase, body[-1], str(rng.choice(("ii6", "ii65"))), [len(bar) for bar in bars[-2:]])
    firm = [index == 0 and first == "I" for index in range(len(body))] + [True] * len(close)
    return [BeatHarmony(_chord(numeral, key), key, hold) for numeral, hold in zip(body + close, firm, strict=True)]


def _chord(numeral: str, key: Key) -> Chord:
    return (_CADENTIAL.get(numeral) or _GRAMMAR[numeral][:2])[key.minor].transposed(key.tonic)


def _settled(numerals: Sequence[str], beats: Sequence[Beat], whole_bars: bool) -> list[str]:
    """Chords change only on a strong beat, or on the last beat of a short bar."""
    settled: list[str] = []
    for numeral, beat in zip(numerals, beats, strict=False):
        within = beat.meter.weight(beat.place) or beat.place == beat.meter.beats - 1 < 3
        settled.append(numeral if beat.place == 0 or (within and not whole_bars) else settled[-1])
    return settled


def _merit(draft: Sequence[str], phrase: Phrase) -> float:
    half = phrase.cadence is Cadence.HALF
    path = [numeral for numeral, _ in groupby(draft)]
    wrong = sum(after not in _GRAMMAR[before][2].split() for before, after in pairwise(path))
    wrong += path[-1] in (("V7", "I7") if half else _APPLIED)
    # A theme's first two bars return before a full cadence, so they must not depend on what follows them.
    wrong += not phrase.dialogue and half and draft[2 * len(draft) // 3 - 1] in _APPLIED
    tension = sum(numeral.endswith("7") for numeral in draft) / len(draft)
    return min(len(set(path)), 4) + 0.3 * min(len(path), 5) + 6.0 * min(tension, 0.4) - 10.0 * wrong


def _close(phrase: Phrase, last: str, supertonic: str, lengths: Sequence[int]) -> list[str]:
    """The last bar of a half cadence, or the last two of a full one."""
    approach, arrival = lengths
    if phrase.cadence is Cadence.HALF:
        leaning = arrival // 2 if last != "I" and last != "II7" else 0
        return ["I64"] * leaning + ["V"] * (arrival - leaning)
    preparation = "I" if last == "V7" else supertonic
    if approach > 3:
        run = [preparation] * (approach - 3) + [supertonic, "I64", "V7"]
    else:
        run = [*(preparation, supertonic if preparation == "I" else "I64")[: approach - 1], "V7"]
    return run + ["I"] * arrival
