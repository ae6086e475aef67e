"""The live source of chords: told the melody and the beats, it names each beat's chord and what comes next."""

from collections.abc import Sequence

import numpy as np

from accompanist.files.charts.chart import Chart, read_chart
from accompanist.harmony.chart_follower import ChartFollower
from accompanist.harmony.choice import Chooser
from accompanist.harmony.features import AHEAD_BEATS
from accompanist.harmony.forecast import KeyEstimator, likeliest
from accompanist.harmony.memory.file import read_memory
from accompanist.harmony.memory.rehearsal import Rehearsal, joined
from accompanist.harmony.memory.song_memory import SongMemory
from accompanist.harmony.memory.written import KnownPassage, Songbook
from accompanist.harmony.model.filter import scaled
from accompanist.harmony.model.loading import load_chord_model
from accompanist.harmony.model.structure import key_states
from accompanist.harmony.model.tracker import ChordTracker
from accompanist.harmony.outlook import ExpectedNote, Outlook
from accompanist.harmony.slices import CELLS, HELD
from accompanist.harmony.source import ChordSource
from accompanist.harmony.succession import Succession
from accompanist.harmony.vocabulary import SAME_FAMILY, chord_number
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.music.meter import Beat
from accompanist.network.graph import Floats
from accompanist.settings.harmony import HarmonySettings

_LIKELY_ONSET = 0.08
_SETTLED, _FORESEEN = 0.9, 0.85
"""A note is not waited for when one root and third is this likely in a known song, or was so on the beat before."""
_USUAL_SUCCESSOR = 0.3
_TRUSTED = 0.5
_EXPECTED_BEATS = 4
_CHART_LOOK_AHEAD_BEATS = 16


class ChordPredictor(ChordSource):
    """One thread at a time. Positions are in beats, as `Beat.index` counts them.

    For each beat call `enter`, then `choose`; between the two, `worth_waiting` says whether to wait for a note.
    """

    _chosen_on: int | None
    _forecast: Floats | None
    """The probabilities of the chords on the beat after the one that was last chosen."""
    _outlook: Outlook | None

    def __init__(self, settings: HarmonySettings, tracker_type: type[ChordTracker] = ChordTracker) -> None:
        self._settings = settings
        self._tracker_type = tracker_type
        self._model = load_chord_model(settings.model)
        self._chart = read_chart(settings.chart) if settings.chart else Chart()
        self._loaded = read_memory(settings.memory) if settings.memory else []
        self._finished: list[Rehearsal] = []
        self._unsaved = self._loaded
        self._handed = (0, 0)
        self._chooser = Chooser(settings.changes, settings.colour)
        self._fingered: Chord | None = None
        self._idiom: str | None = None
        self._songbook: Songbook | None = None
        self.new_song()

    @property
    def chart(self) -> Chart | None:
        return self.follower.barred

    @property
    def charted(self) -> bool:
        return self.follower.charted

    @property
    def title(self) -> str:
        """Of the song that has been recognised."""
        return self._songbook.title if self._songbook else ""

    @property
    def chose_from_song(self) -> bool:
        return self._tracker.written is not None and self._tracker.written.chord == self._succession.chord

    def consult(self, songbook: Songbook) -> None:
        self._songbook = songbook

    def reject_song(self) -> None:
        """It is not the song that has been recognised."""
        if self._songbook:
            self._songbook.reject()
            self._tracker.write(None)
            self._outlook = None

    @property
    def frozen(self) -> bool:
        """The song memory is used, but not added to."""
        return self._memory.frozen

    @frozen.setter
    def frozen(self, value: bool) -> None:
        self._memory.frozen = value

    def new_song(self, known: Rehearsal | None = None) -> None:
        """Forget all that was learned. What is `known` stands in place of the saved memory."""
        self._memory = SongMemory(known or joined(self._loaded))
        self._memory.frozen = self._settings.freeze_memory
        self._begin()

    def restart(self) -> None:
        """The tune starts again from the top: the chart rewinds, and the memory stays."""
        if self._tracker.started:
            self._tracker.finish()
            self._finished.append(self._memory.end_tune())
        self._begin()

    def remembered(self) -> Rehearsal:
        """All that the song memory holds."""
        return self._memory.contents()

    def hand_over(self) -> list[Rehearsal]:
        """What there is to save: the tunes that have ended since the last call, and the present one if it has grown.

        The first that there is comes after the saved memory that was loaded, since it may go to another file.
        """
        new, self._finished = self._finished, []
        memory = self._memory
        if self._tracker.started and self._handed != (memory.note_count, memory.beat_count):
            self._handed = memory.note_count, memory.beat_count
            new.append(memory.rehearsal())
        if new := [rehearsal for rehearsal in new if rehearsal.note_count > 1]:
            new, self._unsaved = self._unsaved + new, []
        return new

    def hear(self, pitch: int, position: float) -> None:
        """A melody note. One that follows at once, as in a rolled chord, takes its place."""
        self._tracker.hear(pitch, position)
        self.follower.hear(pitch, position)
        self._name_chord()

    def release(self, position: float) -> None:
        """The melody fell silent."""
        self._tracker.release(position)
        self._outlook = None

    def suggest(self, weights: Sequence[float], bass: int | None) -> None:
        """The pitch classes under the tune in this beat: 1 if struck, 0.5 if only held. The last call counts."""
        self._tracker.suggest(weights, bass)
        self._name_chord()

    def finger(self, chord: Chord | None) -> None:
        """It is the chord until the hand lifts, and is remembered with this passage."""
        self._fingered = chord
        if chord:
            self._tracker.start()
            self._name_chord()

    def lean_to(self, idiom: str | None) -> None:
        self._idiom = idiom
        self._tracker.lean_to(idiom)

    def enter(self, beat: Beat) -> None:
        self._tracker.enter(beat)
        self.follower.enter()
        self._tracker.name(None)
        if (ripe := len(self._tracker.closed) - AHEAD_BEATS) >= 0:
            self._tracker.smooth(ripe + 2, thorough=False)
        self._waited, self._beat_time = False, beat.time
        self._name_chord()
        self._read_song()

    def worth_waiting(self) -> bool:
        """No note has come on this beat, one is expected, and it could change the chord."""
        tracker = self._tracker
        if self.follower.in_doubt and not self._fingered:
            return tracker.first_code() >= HELD
        if tracker.named or tracker.first_code() < HELD or tracker.onset_chance() < _LIKELY_ONSET:
            return False
        if tracker.written:
            return bool((SAME_FAMILY @ tracker.posterior(waited=False).chords).max() < _SETTLED)
        # The last beat's forecast tells as well as a posterior would, and that would be void once the note came.
        forecast = self._forecast if self._chosen_on == tracker.beat - 1 else None
        return forecast is None or bool((SAME_FAMILY @ forecast).max() < _FORESEEN)

    def wait(self) -> None:
        self._waited, self._outlook = True, None

    def choose(self) -> Chord:
        """Commit to the chord of this beat, which later choices are slow to leave. New evidence may change it."""
        self.follower.settle(self._waited)
        self._read_song()
        tracker = self._tracker
        if self._chosen_on != tracker.beat:
            self._chosen_on = tracker.beat
            self._succession.next_beat()
            self._keys.update(tracker.keys(self._waited))
        named = self._fingered or self.follower.chord() or tracker.recalled_chord(self._waited)
        self.plays(chord := named or self._succession.infer(self._waited, self._successors))
        self._forecast, self._outlook = tracker.coming_chords(self._waited)[0], None
        return chord

    def key_ending_on(self, pitch: int) -> Key:
        return self._keys.ending_on(pitch % 12)

    def plays(self, chord: Chord) -> None:
        if chord != self._succession.chord:
            self._succession.chord, self._outlook = chord, None
            self._tracker.loops.chord = chord_number(chord)

    def expected_pitch(self) -> int | None:
        """Of the next melody note."""
        return notes[0].pitch if (notes := self._song_notes(0)) else self._tracker.expected_pitch()

    def outlook(self) -> Outlook:
        if self._outlook is None:
            next_beat = likeliest(self._tracker.coming_chords(self._waited)[0])
            next_change = self._successors(self._succession.chord)
            if written := self._written(1):
                next_beat = ((written, 1.0),)
                coming = (self._written(beats) for beats in range(1, _CHART_LOOK_AHEAD_BEATS))
                now = self._written(0)
                change = next((chord for chord in coming if chord != now), None)
                next_change = ((change, 1.0),) if change else next_change
            self._outlook = Outlook(self._keys.key, next_beat, next_change, self._expected_notes())
        return self._outlook

    def melody_outlook(self) -> Outlook:
        return Outlook(self._keys.key, (), (), self._expected_notes())

    def _expected_notes(self) -> tuple[ExpectedNote, ...]:
        return self._song_notes(_EXPECTED_BEATS) or self._tracker.expected_notes(_EXPECTED_BEATS)

    @property
    def _song(self) -> KnownPassage | None:
        return self._songbook.guide if self._songbook else None

    def _read_song(self) -> None:
        self._tracker.write(song.chord_on(self._beat_time) if (song := self._song) else None)

    def _written(self, beats_ahead: int) -> Chord | None:
        """In the chart, or else in the song if the band is playing from that."""
        if (chord := self.follower.chord(beats_ahead)) or not (self.chose_from_song and (song := self._song)):
            return chord
        written = song.chord_on(self._beat_time, beats_ahead)
        return written.chord if written else None

    def _song_notes(self, beats: int) -> tuple[ExpectedNote, ...]:
        song, next_note = self._song, self._tracker.next_note
        if not (song and next_note):
            return ()
        latest = next_note.last.cell / CELLS
        notes = song.coming_notes(beats)
        return tuple(ExpectedNote(pitch, latest + after, trust) for pitch, after, trust in notes if trust > _TRUSTED)

    def _successors(self, chord: Chord | None) -> tuple[tuple[Chord, float], ...]:
        soon, later = self._tracker.coming_chords(self._waited)
        others = soon + later
        if chord:
            # A rival for the present chord is no successor to it, and a change may lie beyond these beats.
            now, held = self._tracker.posterior(self._waited).chords, chord_number(chord)
            usual = self._model.filter.successors(held, key_states(self._keys.key)[0])
            others = np.maximum(others - now, 0) * (1 - SAME_FAMILY[held]) + _USUAL_SUCCESSOR * usual
        return likeliest(scaled(others))

    def _begin(self) -> None:
        self._tracker = self._tracker_type(self._model, self._memory, self._settings.key)
        self.follower = ChartFollower(self._chart, self._tracker)
        self._keys = KeyEstimator(self._settings.key)
        self._tracker.lean_to(self._idiom)
        self._succession = Succession(self._chooser, self._tracker)
        self._chosen_on = self._forecast = None
        self._beat_time = 0.0
        self._waited = False
        self._outlook = None

    def _name_chord(self) -> None:
        """A chord that was named at any time in the beat stays its chord."""
        self._tracker.name(self._fingered or self.follower.chord() or self._tracker.named)
        self._outlook = None
