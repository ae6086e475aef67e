"""Finding the key of a piece, from its notes, its chords and a signature that may be missing or wrong."""

from collections.abc import Iterable, Sequence
from statistics import correlation

from accompanist.music.keys import Key, Mode
from accompanist.music.score import ChordSpan, Note, pitch_class_weights

KEYS = tuple(Key(tonic, mode) for mode in (Mode.MAJOR, Mode.MINOR) for tonic in range(12))
# How much each degree is expected to sound, in major and in minor. The minor has both sevenths.
_OVER_A_PIECE = (5, 0, 3, 0, 4, 2.5, 0.3, 4.7, 0, 3, 0.2, 2.5), (5, 0, 3, 4, 0, 3, 0, 4.7, 2, 0.5, 2.5, 1)
# Krumhansl and Kessler's probe-tone ratings, which weigh the tonic triad more and the scale less.
_OVER_A_PASSAGE = (
    (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
)


def piece_key(notes: Sequence[Note], chords: Sequence[ChordSpan] = (), signature: Key | None = None) -> Key:
    """The likeliest major or minor key, of which one with the stated signature is preferred, or else a stated mode."""
    # Programs write major or minor unasked, but only a person writes dorian.
    if signature and signature != signature.plain:
        return signature
    return max(KEYS, key=_fits(notes, chords, signature).__getitem__)


def passage_key(weights: Sequence[float]) -> Key:
    """The key of a few bars, from how long each of the twelve pitch classes sounds in them."""
    return max(KEYS, key=_correlations(weights, _OVER_A_PASSAGE).__getitem__)


def major_or_minor(notes: Sequence[Note], chords: Sequence[ChordSpan], signature: Key) -> Key:
    """The likelier of the two keys that share a signature."""
    pair = Key(signature.major_tonic), Key((signature.major_tonic + 9) % 12, Mode.MINOR)
    return max(pair, key=_fits(notes, chords, signature).__getitem__)


def _fits(notes: Sequence[Note], chords: Sequence[ChordSpan], signature: Key | None) -> dict[Key, float]:
    tones = (Note(span.start, span.end, tone) for span in chords for tone in span.chord.tones)
    heard = [played + written for played, written in zip(_shares(notes), _shares(tones), strict=True)]
    harmony = sum(span.end - span.start for span in chords)
    families: dict[tuple[int, bool], float] = {}
    for span in chords:
        families[span.chord.family] = families.get(span.chord.family, 0.0) + (span.end - span.start) / harmony
    end = max((note.end for note in notes), default=0.0)
    last_bass = min((note.pitch for note in notes if note.end > end - 0.25), default=-1)
    fits = {}
    for key, fit in _correlations(heard, _OVER_A_PIECE).items():
        fit += 0.3 * families.get((key.tonic, key.minor), 0.0)
        fit += 0.08 * (bool(chords) and chords[-1].chord.family == (key.tonic, key.minor))
        fit += 0.08 * (bool(notes) and last_bass % 12 == key.tonic)
        fits[key] = fit + 0.15 * (signature is not None and signature.major_tonic == key.major_tonic)
    return fits


def _correlations(weights: Sequence[float], profiles: Sequence[Sequence[float]]) -> dict[Key, float]:
    if max(weights) - min(weights) <= 1e-9:
        return dict.fromkeys(KEYS, 0.0)
    return {key: correlation([*weights[key.tonic :], *weights[: key.tonic]], profiles[key.minor]) for key in KEYS}


def _shares(notes: Iterable[Note]) -> list[float]:
    weights = pitch_class_weights(notes)
    total = sum(weights) or 1.0
    return [weight / total for weight in weights]
