"""A chord once struck stands: whether the band may leave it for the one that is now thought best."""

from math import inf

from accompanist.engine.input.held import HeldKey
from accompanist.engine.input.left_hand import lowest, tones_of
from accompanist.engine.input.player import Player
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat
from accompanist.music.simultaneity import ENSEMBLE_SECONDS

_SHORTEST_BEATS = 0.6
"""A chord that came late in its beat may still end with it. Any sooner would sound like a correction."""
_NEW_BEATS = 1.5
"""On the beat after it came, a chord needs a reason to change."""
_SHORTEST_FREE_SECONDS = 1.0
"""With no pulse, steps come as often as notes do, and the melody alone is no reason to change on each."""
_LEAD_IN_BEATS = 0.7
"""The left hand's keys count from this far back, which takes in the last off-beat but not the last beat."""
_LATE_HAND_BEATS = 0.3


class Steadiness:
    """Each question returns the chord to play: `new`, or `old` if that stands."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._struck_at = -inf

    def chord_changed(self, time: float) -> None:
        self._struck_at = time

    def on_beat(self, time: float, beat: Beat, old: Chord | None, new: Chord) -> Chord:
        if old is None or new == old:
            return new
        if self._age_beats(time, beat) < _SHORTEST_BEATS:
            return old
        if self._player.is_two_handed(time):
            return new if self._left_hand_allows(time, beat, old, new) else old
        return new if self._melody_allows(time, beat) else old

    def between_beats(self, time: float, beat: Beat, old: Chord, new: Chord) -> Chord:
        """Only for a left hand that was late for the beat, or spells a chord. One key may be a passing note."""
        if new.family == old.family or self._age_beats(time, beat) < _SHORTEST_BEATS:
            return old
        hand = self._player.left_hand
        struck = hand.struck_in(beat)
        is_late_for_beat = time - beat.time < _LATE_HAND_BEATS * beat.period
        spells = len(tones_of(struck)) > 1 and (tones_of(struck).issubset(new.tones) or len(hand.last_stroke()) > 1)
        calls_for_it = _fits_better(new, old, self._lately(time, beat)) or _moves_to_root(new, old, struck)
        return new if calls_for_it and (is_late_for_beat or spells) else old

    def _melody_allows(self, time: float, beat: Beat) -> bool:
        if not beat.pulse and time - self._struck_at < _SHORTEST_FREE_SECONDS:
            return False
        played_on = self._player.last_melody_time > self._struck_at + ENSEMBLE_SECONDS
        return played_on or self._age_beats(time, beat) >= _NEW_BEATS

    def _left_hand_allows(self, time: float, beat: Beat, old: Chord, new: Chord) -> bool:
        hand = self._player.left_hand
        struck = hand.struck_in(beat)
        if _fits_better(new, old, self._lately(time, beat)):
            return True
        if not struck and beat.meter.weight(beat.place) and hand.is_between_strokes(time, beat):
            # It is probably only late, and a guess would have to be taken back.
            return False
        return self._age_beats(time, beat) >= _NEW_BEATS or _moves_to_root(new, old, struck)

    def _lately(self, time: float, beat: Beat) -> list[HeldKey]:
        hand = self._player.left_hand
        lead_in = hand.since(max(self._struck_at, time - _LEAD_IN_BEATS * beat.period))
        return lead_in + (hand.struck_in(beat) or hand.last_stroke())

    def _age_beats(self, time: float, beat: Beat) -> float:
        """By the time that has passed, since a clock that finds or moves its beat may give two in quick succession."""
        return (time - self._struck_at) / beat.period


def _fits_better(new: Chord, old: Chord, keys: list[HeldKey]) -> bool:
    tones = tones_of(keys)
    return len(tones.intersection(new.tones)) > len(tones.intersection(old.tones))


def _moves_to_root(new: Chord, old: Chord, keys: list[HeldKey]) -> bool:
    return bool(keys) and lowest(keys) % 12 == new.root != old.root
