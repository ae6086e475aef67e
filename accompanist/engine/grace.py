"""The grace: how long the pitched parts wait on a beat, for the melody's note and for the left hand's chord."""

from math import inf

from accompanist.engine.input.left_hand import FULL_CHORD, LeftHand, lowest, tones_of
from accompanist.music.chords import Chord
from accompanist.music.meter import Beat

_NEXT_KEY_GRACES = 2
_LEFT_HAND_GRACES = 3
"""A left hand gets longer than a melody note, since its chord is not known until the last of its keys is down."""
_LONGEST_BEATS = 0.25


class Grace:
    def __init__(self, seconds: float) -> None:
        self.due = inf
        """When the wait is over. Infinite while there is none."""
        self._seconds = seconds
        self._melody_until = self._hand_until = self._limit = -inf

    @property
    def is_allowed(self) -> bool:
        return self._seconds > 0

    def begin(self, time: float, beat: Beat, sounding: Chord | None, hand: LeftHand | None, for_melody: bool) -> bool:
        """False if there is nothing to wait for."""
        self._melody_until = time + self._seconds * for_melody
        self._limit = time + min(_LEFT_HAND_GRACES * self._seconds, _LONGEST_BEATS * beat.period)
        if sounding is None:
            # With no pulse the very first key brings the band in, and it may be one of a chord.
            self._hand_until = time if beat.pulse else time + self._seconds
        elif hand is None:
            self._hand_until = time
        elif hand.struck_in(beat):
            self._hand_until = self._rest_of_chord(beat, sounding, hand)
        elif beat.meter.weight(beat.place) or not beat.pulse:
            self._hand_until = self._limit
        else:
            self._hand_until = time + self._seconds
        self._update(time)
        if self.due == time:
            self.end()
        return self.due < inf

    def melody_note(self, time: float) -> None:
        if self.due < inf:
            self._melody_until = time
            self._update(time)

    def left_hand_note(self, time: float, beat: Beat, sounding: Chord | None, hand: LeftHand) -> None:
        self._hand_until = self._rest_of_chord(beat, sounding, hand)
        self._update(time)

    def end(self) -> None:
        self.due = inf

    def _rest_of_chord(self, beat: Beat, sounding: Chord | None, hand: LeftHand) -> float:
        """Until when to wait for more keys: longest where some are missing, and those so far may begin a new chord."""
        keys = hand.struck_in(beat)
        if not keys or len(keys) >= FULL_CHORD:
            return -inf
        if len(keys) >= hand.usual_keys(beat):
            return beat.time + self._seconds
        if sounding and beat.pulse and tones_of(keys).issubset(sounding.tones):
            restated = len(keys) > 1 and lowest(keys) % 12 == sounding.root
            if restated or not beat.meter.weight(beat.place):
                return -inf
        return keys[-1].time + _NEXT_KEY_GRACES * self._seconds

    def _update(self, time: float) -> None:
        self.due = max(time, min(max(self._melody_until, self._hand_until), self._limit))
