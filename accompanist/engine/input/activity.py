"""How the player has been playing, for a band that listens."""

from bisect import bisect_left
from collections import deque
from itertools import islice
from math import inf

from accompanist.band.cue import Playing
from accompanist.music.meter import Beat

_MELODY_NOTES = 64
_BASS_BELOW = 53
_VELOCITY_SHARE = 0.2


class Activity:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_MELODY_NOTES)
        self._pitches: deque[int] = deque(maxlen=_MELODY_NOTES)
        self._bass_times: deque[float] = deque([-inf] * 2, maxlen=2)
        self._chord_times: deque[float] = deque([-inf] * 4, maxlen=4)
        self._velocity: float | None = None

    def melody(self, time: float, pitch: int, velocity: int) -> None:
        self._times.append(time)
        self._pitches.append(pitch)
        usual = velocity if self._velocity is None else self._velocity
        self._velocity = usual + _VELOCITY_SHARE * (velocity - usual)

    @property
    def last_pitch(self) -> int | None:
        return self._pitches[-1] if self._pitches else None

    @property
    def last_time(self) -> float:
        return self._times[-1] if self._times else -inf

    def retract(self) -> None:
        """The last melody note was only the lower note of a chord."""
        if self._times:
            self._times.pop()
            self._pitches.pop()

    def left_hand(self, time: float, pitch: int) -> None:
        (self._bass_times if pitch < _BASS_BELOW else self._chord_times).append(time)

    def playing(self, time: float, beat: Beat, sounding: int | None, two_handed: bool) -> Playing:
        if not self._times or self._velocity is None:
            return Playing()
        bar_seconds = beat.period * beat.meter.beats
        two_bars_back = bisect_left(self._times, time - 2 * bar_seconds)
        in_last_bar = len(self._times) - bisect_left(self._times, time - bar_seconds)
        return Playing(
            pitch=sounding,
            lowest=min(islice(self._pitches, two_bars_back, None), default=self._pitches[-1]),
            velocity=self._velocity,
            notes_per_beat=in_last_bar / beat.meter.beats,
            gap_beats=(time - self._times[-1]) / beat.period,
            covers_bass=two_handed and self._bass_times[0] >= time - 2.25 * bar_seconds,
            covers_chords=two_handed and self._chord_times[0] >= time - 2 * bar_seconds,
        )
