"""Follows the player's tempo and place in the bar from the notes alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

from accompanist.music.meter import Beat, Meter
from accompanist.timing.counting import nudged, playable
from accompanist.timing.follow.bars import bars_for
from accompanist.timing.follow.beat_tracker import Anchor, BeatTracker
from accompanist.timing.follow.hints import Hints
from accompanist.timing.follow.modes import CountingIn, Following, Locked, Mode, Searching, Stopped, Waiting
from accompanist.timing.follow.timekeeping import tables
from accompanist.timing.forecast import BeatForecast
from accompanist.timing.free import STEP_SECONDS, Phrasing
from accompanist.timing.known import KnownBeats, suits
from accompanist.timing.steering import SteerableClock
from accompanist.timing.taps import Taps

_MISSED = 0.3
"""A beat that turns out to lie further back than this share of a period is left out."""
_CLOSEST = 0.35
"""So is one that would follow the last this closely."""
_FLAM = 0.3
"""And one that would follow so closely on a beat that the band played late."""
_AGAIN = 0.5
"""A beat that the player comes to this much later than the band did is played again."""
_PAUSE_SECONDS = 3.0
"""The band does not come in on a player who has been silent for longer than this."""
_JOIN_NOTES = 4
_JOIN_SECONDS = 1.5
_JOIN_SUPPORT = 0.7
_JOIN_SUPPORT_DROP_PER_SECOND = 0.1
_JOIN_LEAD_SECONDS = 0.15
"""Between notes, the band joins on a beat that is at least this far off."""
_HOLD_CHANCE = 0.15
_HOLD_SECONDS = 2.5
"""From the beat that is held back. A pause that is longer than this is a rest."""
_FINISHED_CHANCE = 0.4


class FollowingClock(SteerableClock):
    """The player leads. `modes` says what the clock does when.

    With a tempo, the first note starts it, `pickup_beats` before a downbeat. With none, it gives steps with no pulse
    from the first note until it has found the beat, and with no meter either it also chooses among 4/4, 3/4 and 6/8.
    A song that is recognised then gives the beats. The tracker listens on, to take over when the song is let go.
    """

    def __init__(
        self,
        tempo_bpm: float | None,
        meter: Meter | None,
        pickup_beats: float = 0.0,
        hints: Callable[[], Hints] = Hints,
    ) -> None:
        super().__init__(meter or Meter())
        self._mode: Mode = Waiting()
        self._given_period = 60 / tempo_bpm if tempo_bpm else None
        self._given_meter = meter
        self._pickup_beats = pickup_beats
        self._period = self._given_period
        """None until it has been found or tapped."""
        self._tempo_lock = False
        """The player's switch, which outlasts a tune. It picks `Locked` over `Following`."""
        self._bar_is_given = False
        """In this tune. No song may move it then."""
        self._taps = Taps()
        self._phrasing = Phrasing()
        self._hints = hints
        self._backlog: list[Callable[[], object]] = []
        """What the tracker has yet to be told. While a song leads, a note need not wait for that."""
        # Now, since the first note cannot wait for them.
        bars_for(meter if tempo_bpm is None else self._meter, self._period)
        tables()

    @property
    def running(self) -> bool:
        return not isinstance(self._mode, Stopped)

    @property
    def starting_tempo_bpm(self) -> float | None:
        return self._given_period and 60 / self._given_period

    @property
    def clicks(self) -> bool:
        return isinstance(self._mode, CountingIn)

    def hear(self, time: float, pitch: int, velocity: int) -> None:
        match self._mode:
            case Waiting() if self._period:
                self._start_on_note(time, self._period)
            case Waiting():
                self._next = self._beat(time, STEP_SECONDS, 0, 0, pulse=False)
                self._search(time)
            case Searching(tracker=tracker) if time - tracker.heard_at > 2 * _PAUSE_SECONDS:
                self._search(time)
        match mode := self._mode:
            case Searching():
                assert self._next
                self._next = replace(self._next, time=self._phrasing.hear(time, velocity, self._next.time))
                if mode.tracker.hear(time, pitch, velocity, committed=False):
                    self._guess_place(mode.tracker)
                    self._join(mode, time)
            case Following() if mode.song:
                self._backlog.append(partial(mode.tracker.hear, time, pitch, velocity))
            case Following():
                if mode.tracker.hear(time, pitch, velocity):
                    self._plan(mode.tracker, time, mode.played)

    def follow_song(self, time: float, song: KnownBeats | None) -> bool:
        mode = self._mode
        if not isinstance(mode, Searching | Following) or self._bar_is_given:
            return False
        played, before = (mode.played, mode.song) if isinstance(mode, Following) else (None, None)
        song = song if song and playable(song.period) == song.period else None
        beat = song.beat_after(time) if song else None
        given = mode.tracker.is_given
        if not (before or (beat and suits(beat, self._period if given else None, self._given_meter))):
            return False
        if beat and not given:
            self._backlog.append(partial(mode.tracker.lean_to, beat, time))
        elif not beat:
            self._catch_up()
        self._plan(mode.tracker, time, played, song)
        return True

    def release(self, time: float, pitch: int) -> None:
        self._catch_up()
        if isinstance(self._mode, Searching | Following):
            self._mode.tracker.release(time, pitch)

    def start(self, time: float) -> None:
        match self._mode:
            case Stopped() | Waiting() if self._period:
                self._mode, self._next = CountingIn(), self._beat(time, self._period, -1, 0)
            case Stopped():
                self._mode = Waiting()

    def stop(self, time: float) -> None:
        self._mode, self._next = Stopped(), None

    def reset(self, time: float) -> None:
        self._bar_is_given = False
        if self.running:
            self._mode, self._next = Waiting(), None
        if not self._tempo_lock:
            self._period, self._meter = self._given_period, self._given_meter or Meter()

    def set_meter(self, time: float, meter: Meter) -> None:
        self._given_meter = meter
        self._cancel_wait(time)
        super().set_meter(time, meter)
        if isinstance(self._mode, Searching):
            self._search(self._mode.first_note)
        else:
            self._anchor(time)

    def tap(self, time: float) -> None:
        if period := self._taps.add(time):
            self._cancel_wait(time)
            if isinstance(self._mode, Searching):
                self._next = None
            self._period = period
            self._align_to_tap(time, period)
            self._anchor(time)

    def nudge(self, time: float, bpm: float) -> None:
        if self._period:
            self._set_period(time, self._period, nudged(self._period, bpm), within_beat=True)

    def scale(self, time: float, factor: float) -> None:
        if self._period:
            self._set_period(time, self._period, playable(self._period / factor), within_beat=False)

    def lock(self, time: float, on: bool) -> None:
        if on != self._tempo_lock:
            self._cancel_wait(time)
            self._tempo_lock = on
            self._anchor(time)

    def mark_downbeat(self, time: float) -> None:
        self._bar_is_given = True
        if isinstance(self._mode, Searching):
            self._join(self._mode, time, insist=True)
        if self._period and self.running:
            self._cancel_wait(time)
            self._move_downbeat(time, self._period)
            self._anchor(time)

    def _after(self, beat: Beat) -> Beat:
        self._catch_up()
        mode = self._mode
        if isinstance(mode, Searching):
            self._next = self._counted_on(beat, self._phrasing.step(beat.time), STEP_SECONDS)
            self._guess_place(mode.tracker)
            self._join(mode, beat.time)
            return self._next
        self._next = self._in_tempo_after(beat, beat.period)
        if isinstance(mode, Following) and not self._tempo_lock and (mode.song or self._next.meter == beat.meter):
            self._plan(mode.tracker, beat.time, mode.expected, mode.song)
        else:
            self._anchor(beat.time)
        return self._next

    def _span(self) -> tuple[int, float, float]:
        """The beat under way runs to when the next is expected, not to when it is given up on."""
        mode, last = self._mode, self._last
        if isinstance(mode, Following) and self._period and last and last.pulse and mode.expected > last.time:
            start = max(last.time, mode.expected - self._period * last.length_beats)
            return last.index, start, mode.expected - start
        return super()._span()

    # Finding the beat.

    def _search(self, first_note: float) -> None:
        self._mode = Searching(BeatTracker(bars_for(self._given_meter), self._hints), first_note)

    def _guess_place(self, tracker: BeatTracker) -> None:
        """A chart is read by bars, even before there is a pulse."""
        if self._next and tracker.onsets and self._hints().chart:
            beat = tracker.beat_after(self._next.time - tracker.period / 2)
            bar, place = (beat.bar, beat.count // tracker.bars.per_beat) if beat.bar >= 0 else (0, 0)
            self._next = replace(self._next, bar=bar, place=place, meter=beat.meter)

    def _join(self, search: Searching, time: float, *, insist: bool = False) -> None:
        """Take up the beat if it is clear enough; the longer the player has gone on, the less clear it need be."""
        tracker = search.tracker
        overdue = time - search.first_note - _JOIN_SECONDS
        clear = tracker.support >= _JOIN_SUPPORT - _JOIN_SUPPORT_DROP_PER_SECOND * overdue
        ready = overdue >= 0 and clear and time - tracker.heard_at <= _PAUSE_SECONDS
        if tracker.onsets >= _JOIN_NOTES and (ready or insist):
            lead = -_MISSED * tracker.period if time == tracker.heard_at else _JOIN_LEAD_SECONDS
            self._schedule(tracker, tracker.beat_after(time + lead), time, None)

    # Keeping it.

    def _start_on_note(self, time: float, period: float) -> None:
        meter = self._meter
        bar_beats = meter.bar_quarters / meter.beat_quarters
        bars, into = divmod(-self._pickup_beats, bar_beats)
        bar, place = int(bars), ceil(into - 1e-6)
        ahead = place - into
        if place >= meter.beats:
            bar, place, ahead = bar + 1, 0, bar_beats - into
        self._next = self._beat(time + max(ahead, 0) * period, period, bar, place)
        self._anchor(time)

    def _anchor(self, time: float) -> None:
        """Go on afresh from the upcoming beat, if a control or a start has set one. A count-in runs to its end."""
        beat = self._next
        if not beat or not beat.pulse or (isinstance(self._mode, CountingIn) and beat.bar < 0):
            return
        if self._tempo_lock:
            self._mode = Locked()
            return
        bars = bars_for(beat.meter, beat.period)
        count = beat.period / bars.per_beat
        back = max(ceil((beat.time - time) / count - 1e-6), 0)
        bar, place = divmod(beat.place * bars.per_beat - back, len(bars.counts))
        tracker = BeatTracker(bars, self._hints, Anchor(beat.time - back * count, count, beat.bar + bar, place))
        self._next = replace(beat, sure=True)
        self._mode = Following(tracker, beat.time, beat.time - beat.period)

    def _plan(self, tracker: BeatTracker, now: float, played: float | None, song: KnownBeats | None = None) -> None:
        """Choose the upcoming beat: the first that can still be played. The one before was expected at `played`."""
        leader, per_beat = song or tracker, 1 if song else tracker.bars.per_beat
        beat = leader.beat_after(now - _MISSED * leader.period)
        while played is not None and self._is_played(beat, per_beat, played):
            beat = leader.beat_after(beat.time + beat.period / 2)
        self._schedule(tracker, beat, now, played, song)

    def _schedule(
        self, tracker: BeatTracker, beat: BeatForecast, now: float, played: float | None, song: KnownBeats | None = None
    ) -> None:
        last, per_beat = self._last, 1 if song else tracker.bars.per_beat
        self._meter = self._given_meter or beat.meter
        self._period = playable(beat.period * per_beat)
        hesitating, finished = self._silence(tracker, beat, song)
        expected = due = beat.time
        if hesitating > _HOLD_CHANCE:
            due += _HOLD_SECONDS
        else:
            due += (song or tracker).wait_seconds(beat, self._period)
        # A band that has come in does not go back to a pickup.
        bar = max(beat.bar, min(self._next.bar, 0) if self._next else 0)
        index = last.index + 1 if last else 0
        self._next = Beat(
            index, max(due, now), self._period, bar, beat.count // per_beat, beat.meter,
            sure=bool(song) or tracker.is_sure_of_bar, closing=finished > _FINISHED_CHANCE,
        )  # fmt: skip
        self._mode = Following(tracker, expected, played, song)

    def _silence(self, tracker: BeatTracker, beat: BeatForecast, song: KnownBeats | None) -> tuple[float, float]:
        """As `BeatTracker.silence`. A song knows which notes are missing, but not whether the player has finished."""
        if not song:
            return tracker.silence(beat)
        if not song.may_have_finished(beat):
            return song.is_hesitating(beat), 0.0
        self._catch_up()
        return song.is_hesitating(beat), tracker.silence(tracker.beat_after(beat.time - tracker.period / 2))[1]

    def _catch_up(self) -> None:
        while self._backlog:
            self._backlog.pop(0)()

    def _is_played(self, beat: BeatForecast, per_beat: int, played: float) -> bool:
        """Or so near to the last that it would sound like a stumble."""
        last = self._last
        if last is None or not last.pulse:
            return beat.time < played + _CLOSEST * beat.period
        same = (beat.count // per_beat, beat.bar) == (last.place, last.bar)
        after_expected = played + (_AGAIN if same else _CLOSEST) * beat.period
        return beat.time < max(after_expected, last.time + _FLAM * beat.period * per_beat)

    def _cancel_wait(self, time: float) -> None:
        """Stop waiting for a note, so that a control acts on the beat itself."""
        if isinstance(self._mode, Following) and self._next:
            self._next = replace(self._next, time=max(min(self._mode.expected, self._next.time), time))

    def _set_period(self, time: float, old: float, new: float, *, within_beat: bool) -> None:
        self._cancel_wait(time)
        self._change_period(time, old, new, within_beat=within_beat)
        self._period = new
        if self._given_period:
            self._given_period = new
        self._anchor(time)
