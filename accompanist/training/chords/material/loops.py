"""Pop that goes round a loop: a passage of a real melody, over one of the usual loops that suits it."""

from itertools import groupby

import numpy as np

from accompanist.music.chords import Chord
from accompanist.music.meter import Meter
from accompanist.music.score import ChordSpan, LeadSheet, Note
from accompanist.music.symbols import parse_chord
from accompanist.music.timeline import Timeline
from accompanist.music.tonality import piece_key
from accompanist.network.graph import Floats

LOOPS = {
    "C G Am F": 6, "Am F C G": 6, "F C G Am": 2.5, "F G Am Am": 3, "F G Am C": 2, "F G Em Am": 2, "F Am G G": 1.5,
    "C Am F G": 2.5, "C F Am G": 2, "C G F F": 2, "C F C G": 1.5, "C F G F": 1.5, "C F G G": 1.5, "C G Dm F": 1.5,
    "C Em Am F": 1.5, "C Am F F": 1.5, "C Am G F": 1.5, "C Dm Am F": 1, "C Am Dm G": 1, "C Em F G": 1, "C C F F": 3,
    "C F C F": 2, "C C Am F": 1, "C Dm F C": 1, "C C Dm Dm": 0.7, "F F C C": 1, "F C G G": 1, "F G C C": 1,
    "F G C Am": 1.5, "F C Am G": 1.5, "F Am C G": 1, "F F Am G": 1, "F G F G": 0.7, "Dm G C C": 1, "Dm F C G": 1,
    "Dm Am C G": 1, "Dm F Am G": 1, "G F C C": 1, "G Dm F C": 0.7, "Am G F F": 3, "Am G F G": 2.5, "Am F G G": 1.5,
    "Am F G Am": 1.5, "Am Am F G": 3, "Am C G F": 2, "Am C F F": 1.5, "Am G C F": 2, "Am F C Em": 1, "Am F Dm Em": 1.5,
    "Am Em F G": 1.5, "Am Am F F": 2, "Am Am Dm Dm": 1.5, "Am Am Dm Em": 1, "Am C G Dm": 1, "Am C G D": 0.7,
    "Am G F E": 1, "Am F Dm E": 1, "Am Dm G C": 1, "Am Dm F G": 1, "Am Am Am Am": 1, "Am G Dm Dm": 0.7,
}  # fmt: skip
"""With no sharps or flats, and a rough weight for how often each is heard."""
_CHORDS = [[parse_chord(symbol) for symbol in loop.split()] for loop in LOOPS]
_TONES = np.array([[[tone in chord.tones for tone in range(12)] for chord in loop] for loop in _CHORDS], float)
_BEATS_PER_CHORD = {2: 0.25, 4: 0.6, 8: 0.15}
_SHARPNESS = 25.0
"""Each tenth more of the melody that a loop's chords hold makes it about twelve times as likely."""
_FITTED = 0.35
"""The share of the other notes that then move to the chord, so that it holds as much of the melody as real ones do."""
_BAR = 4
_FEWEST_NOTES = 16


def looped(sheet: LeadSheet, rng: np.random.Generator) -> LeadSheet | None:
    """None unless the passage that it draws is in 4/4, and has a tune in the song's own key."""
    bars = []
    for bar in sheet.timeline.bars():
        if bar[0] > sheet.melody[-1].start:
            break
        bars.append(bar)
    starts = [note.start for note in sheet.melody]
    counts = np.diff(np.searchsorted(starts, [0, *(end for _, end, _ in bars)]))
    opening = int(np.argmax(counts >= max(1, np.median(counts[counts > 0]) * 0.7)))
    first = opening + 4 * int(rng.integers(max(1, (len(bars) - opening) // 4 - 1)))
    passage = bars[first : first + int(rng.choice([8, 8, 16, 16, 24]))]
    if any(meter != Meter() or abs(end - start - _BAR) > 1e-6 for start, end, meter in passage):
        return None
    origin, end = passage[0][0], passage[-1][1]
    melody = tuple(
        Note(note.start - origin, min(note.end, end) - origin, note.pitch)
        for note in sheet.melody
        if origin <= note.start < end
    )
    signature = sheet.key.major_tonic
    shares = np.zeros((_BAR * len(passage) * 4, 12))
    for note in melody:
        shares[
            round(4 * note.start) : max(round(4 * note.end), round(4 * note.start) + 1), (note.pitch - signature) % 12
        ] = 1
    if len(melody) < _FEWEST_NOTES or shares[:, [1, 3, 6, 8, 10]].sum() > 0.05 * shares.sum():
        return None
    beats, loop = _draw_loop(shares / shares.sum(), rng)
    by_beat = [loop[beat // beats % len(loop)].transposed(signature) for beat in range(_BAR * len(passage))]
    luck = rng.random((_BAR * 4 * 4, 12))
    melody = tuple(_fitted(note, by_beat[min(int(note.start + 0.5), len(by_beat) - 1)], luck) for note in melody)
    chords = _spans(by_beat)
    return LeadSheet(melody, chords, Timeline(), piece_key(melody, chords, sheet.key), sheet.title)


def _draw_loop(shares: Floats, rng: np.random.Generator) -> tuple[int, list[Chord]]:
    """`shares` is [sixteenth, degree]. Returns the beats of each chord, and the chords."""
    odds = []
    for beats, chance in _BEATS_PER_CHORD.items():
        under = np.eye(4)[np.arange(len(shares)) // (4 * beats) % 4].T @ shares
        odds.append(chance * np.array(list(LOOPS.values())) * np.exp(_SHARPNESS * (_TONES * under).sum(axis=(1, 2))))
    pace, index = divmod(int(rng.choice(np.size(odds), p=np.ravel(odds) / np.sum(odds))), len(LOOPS))
    return list(_BEATS_PER_CHORD)[pace], _CHORDS[index]


def _fitted(note: Note, chord: Chord, luck: Floats) -> Note:
    """`luck` goes by the note and its place in four bars, so that repeats survive."""
    if luck[round(4 * note.start) % len(luck), note.pitch % 12] > _FITTED:
        return note
    return note._replace(
        pitch=next(note.pitch + step for step in (0, -1, 1, -2, 2) if (note.pitch + step) % 12 in chord.tones)
    )


def _spans(by_beat: list[Chord]) -> tuple[ChordSpan, ...]:
    runs = [list(beats) for _, beats in groupby(range(len(by_beat)), by_beat.__getitem__)]
    return tuple(ChordSpan(run[0], run[-1] + 1, by_beat[run[0]]) for run in runs)
