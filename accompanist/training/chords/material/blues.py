"""Twelve-bar blues: riffs, boogie lines and sung verses over the usual forms."""

import numpy as np

from accompanist.music.chords import Chord
from accompanist.music.keys import Key, Mode
from accompanist.music.meter import Meter
from accompanist.music.score import ChordSpan, LeadSheet, Note
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline

FORMS = {
    "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7": 0.42,
    "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7": 0.25,
    "C7 F7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7": 0.11,
    "C7 F7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7": 0.07,
    "C7 C7 C7 C7 F7 F7 C7 C7 G7 G7 C7 C7": 0.11,
    "C7 F7 C7 C7 F7 F7 C7 C7 Dm7 G7 C7 G7": 0.04,
}
"""In C, with how often each is played."""
_FORM_BARS = 12
_SCALES = (
    {0: 5, 3: 4, 5: 2.5, 7: 3.5, 10: 2.5},
    {0: 5, 3: 4, 5: 2.5, 6: 1.3, 7: 3.5, 10: 2.5},
    {0: 5, 3: 4, 4: 1, 5: 2, 6: 0.8, 7: 3.5, 9: 0.5, 10: 2.5},
    {0: 5, 2: 1, 3: 2.5, 4: 2, 5: 1.5, 6: 0.5, 7: 3.5, 9: 2, 10: 2},
    {0: 5, 2: 1, 3: 2.5, 4: 2, 7: 3, 9: 3, 10: 0.5},
)
"""How much each degree is used, from the minor pentatonic scale to the major blues scale."""
_BOOGIES = (
    (0, 4, 7, 9, 10, 9, 7, 4), (0, 4, 7, 9, 12, 9, 7, 4), (0, 4, 7, 9), (0, 7, 10, 12), (0, 3, 4, 7), (12, 10, 7, 4),
    (0, 4, 7, 10), (0, 3, 5, 7), (0, 12, 10, 7),
)  # fmt: skip
_BAR = 4
_TONIC = 60
Phrase = list[tuple[float, float, int]]
"""Start and end in beats from its first downbeat, and semitones above the tonic."""


def blues(rng: np.random.Generator) -> LeadSheet:
    form = [parse_chord(symbol) for symbol in str(rng.choice(list(FORMS), p=list(FORMS.values()))).split()]
    scale, write = _SCALES[rng.integers(len(_SCALES))], (_verse, _riffs, _moved_riffs, _solo)[rng.integers(4)]
    choruses, again = int(rng.integers(2, 4)), rng.random() < 0.6 and write is not _solo
    chorus = write(form, scale, rng)
    played: Phrase = []
    for number in range(choruses):
        played += _later(chorus, _BAR * (1 + _FORM_BARS * number))
        chorus = chorus if again else write(form, scale, rng)
    played = sorted({start: (start, end, step) for start, end, step in played}.values())
    tonic = int(rng.integers(12))
    starts = [start for start, _, _ in played[1:]] + [played[-1][1]]
    melody = tuple(
        Note(start, min(end, following), _TONIC + tonic + step)
        for (start, end, step), following in zip(played, starts, strict=True)
    )
    bars = [form[0], *(form * choruses)[:-1], form[0]]
    chords = tuple(ChordSpan(_BAR * bar, _BAR * (bar + 1), chord.transposed(tonic)) for bar, chord in enumerate(bars))
    return LeadSheet(melody, chords, Timeline.steady(110, Meter()), Key(tonic, Mode.BLUES), "blues")


def _verse(form: list[Chord], scale: dict[int, float], rng: np.random.Generator) -> Phrase:
    """A line, the same line again, and an answer."""
    length = rng.uniform(6, 14)
    line = _phrase(length, form[:4], scale, rng)
    second = _fitted(line, form[4:8]) if rng.random() < 0.65 else _phrase(length, form[4:8], scale, rng)
    return line + _later(second, 4 * _BAR) + _later(_phrase(length, form[8:], scale, rng), 8 * _BAR)


def _riffs(form: list[Chord], scale: dict[int, float], rng: np.random.Generator) -> Phrase:
    """One riff stays where it is while the chords move under it."""
    riff = _phrase(rng.uniform(3, 7), form[2:4], scale, rng)
    riffs = [_fitted(riff, form[bar : bar + 2]) for bar in range(0, _FORM_BARS, 2)]
    for index, chance in ((1, 0.3), (2, 0.3), (4, 0.75), (5, 0.3)):
        if rng.random() < chance:
            riffs[index] = _phrase(rng.uniform(3, 7), form[2 * index : 2 * index + 2], scale, rng)
    return [note for index, each in enumerate(riffs) for note in _later(each, 2 * _BAR * index)]


def _moved_riffs(form: list[Chord], scale: dict[int, float], rng: np.random.Generator) -> Phrase:
    """The riff moves with the root, and begins again at each change."""
    if rng.random() < 0.4:
        steps, parts = _BOOGIES[rng.integers(len(_BOOGIES))], int(rng.integers(1, 3))
        riff = [(at / parts, (at + 0.9) / parts, steps[at // parts % len(steps)]) for at in range(2 * _BAR * parts)]
    else:
        riff = [note for note in _phrase(rng.uniform(3, 7), form[2:4], scale, rng) if note[0] >= 0] or [(0, 2, 0)]
        riff = riff if riff[-1][0] >= _BAR else riff + _later(riff, _BAR)
    notes, half = [], 1
    for bar, chord in enumerate(form):
        half = 1 - half if not bar or chord == form[bar - 1] else 0
        own = [(start, end, step + chord.root) for start, end, step in riff if start // _BAR == half]
        notes += _later(own, _BAR * (bar - half))
    return notes


def _solo(form: list[Chord], scale: dict[int, float], rng: np.random.Generator) -> Phrase:
    bars = int(rng.choice([2, 2, 4]))
    phrases = (
        _later(_phrase(rng.uniform(0.5, 0.9) * _BAR * bars, form[bar : bar + bars], scale, rng), _BAR * bar)
        for bar in range(0, _FORM_BARS, bars)
    )
    return [note for phrase in phrases for note in phrase]


def _phrase(beats: float, bars: list[Chord], scale: dict[int, float], rng: np.random.Generator) -> Phrase:
    """A walk by small steps that is drawn to the chord's tones, and comes to rest on one."""
    steps = np.array([step for step in range(-5, 16) if step % 12 in scale])
    usual = np.array([scale[step % 12] for step in steps]) * np.exp(-(((steps - 5) / 9) ** 2))
    at = float(rng.choice([-1.5, -1, -0.5, 0, 0.5, 1], p=[0.05, 0.07, 0.1, 0.58, 0.12, 0.08]))
    busy, pull = rng.uniform(0.3, 0.9), rng.uniform(1.2, 4)
    notes: Phrase = []
    while at < beats:
        length = (
            0.5 if rng.random() < busy + 0.2 * (at % 1 > 0) else float(rng.choice([1, 1.5, 2], p=[0.7, 0.18, 0.12]))
        )
        last = at + length >= beats
        chord = bars[min(max(0, int((at + 0.5) // _BAR)), len(bars) - 1)]
        above = (steps - chord.root) % 12
        odds = usual * np.where(np.isin(above, (0, 3, 4, 7, 10)), pull, 1) * np.where(above == 11, 0.1, 1)
        if last or not notes:
            odds *= np.where(above == 0, 6 if last else 3, np.where(above == 7, 2, 1))
        if notes:
            leaps = np.abs(steps - notes[-1][2])
            odds *= np.exp(-leaps / 2.2) * np.where(leaps == 0, 0.3, 1)
        ringing = rng.uniform(1, 4) if last else length * rng.uniform(0.7, 1)
        notes.append((at, at + ringing, int(rng.choice(steps, p=odds / odds.sum()))))
        at += length
    return notes


def _fitted(phrase: Phrase, bars: list[Chord]) -> Phrase:
    """The major third goes flat over the subdominant."""
    subdominant = [chord.root == 5 for chord in bars]
    return [
        (start, end, step - (step % 12 == 4 and subdominant[min(max(0, int(start // _BAR)), len(bars) - 1)]))
        for start, end, step in phrase
    ]


def _later(phrase: Phrase, beats: float) -> Phrase:
    return [(start + beats, end + beats, step) for start, end, step in phrase]
