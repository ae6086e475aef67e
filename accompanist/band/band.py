"""The band: a list of parts that turn each beat's cue into strokes, and each stroke into pitches when it is due.

For each beat the engine calls `enter`, `plan` and then `voice`. What is played up to a time depends only on the seed,
the directions and the cues up to that time.
"""

from collections.abc import Mapping
from contextlib import suppress
from random import Random

from accompanist.band.bass.part import BassMusician
from accompanist.band.chords.part import ChordsMusician
from accompanist.band.cue import Cue, Stroke
from accompanist.band.drums.drummer import Drummer
from accompanist.band.drums.part import DrumsMusician
from accompanist.band.dynamics import Energy, energy
from accompanist.band.form import Form, FormState, Section
from accompanist.band.lines import lines_for
from accompanist.band.part import BeatToPlay, ChordToState, Musician
from accompanist.band.style.library import find_style, load_style, style_files
from accompanist.band.style.rhythm import Density
from accompanist.errors import AccompanistError
from accompanist.music.chords import Chord
from accompanist.music.keys import Key
from accompanist.music.meter import Beat, Meter
from accompanist.settings.band import BandSettings

_PAUSE_BEATS = 2.0
"""A beat that comes this long after the last one finds the band's notes released."""


class Band:
    def __init__(self, settings: BandSettings, seed: int) -> None:
        self._settings = settings
        self._seed = seed
        path = find_style(settings.style)
        self.style_name = path.stem
        self._chosen = load_style(path)
        self._drum_network = Drummer(settings.drum_model, seed) if settings.drums == "network" else None
        self._voicing_network = None
        if settings.voicing == "network":
            from accompanist.band.chords.voicing_network import VoicingNetwork

            self._voicing_network = VoicingNetwork(settings.voicing_model)
        self.reset()

    def reset(self) -> None:
        """Be ready for the top of a tune, in the style last chosen."""
        random = Random(self._seed)
        self._form = Form(self._chosen, self._settings.variation, self._settings.fills, random)
        # They plan in this order, and state a chord in the reverse: a part adds to what those after it have played.
        musicians: list[Musician] = [
            DrumsMusician(random, self._drum_network, self._settings.drum_density),
            ChordsMusician(random, self._voicing_network),
            BassMusician(random),
        ]
        self._musicians = {musician.part: musician for musician in musicians}
        self.chord: Chord | None = None
        """The last that it has voiced."""
        self._ringing = False
        """That chord has sounded ever since."""
        self._energy = Energy()
        self._densities: dict[str, Density] = {}
        self._beat: Beat | None = None
        self._now = 0.0
        self._voiced = False

    # Directions. All but a fill and a close wait for the bar line.

    def set_style(self, name: str) -> None:
        """Raises AccompanistError, and changes nothing, if there is no such style or its file is wrong."""
        path = find_style(name)
        self._chosen = self._form.next_style = load_style(path)
        self.style_name = path.stem

    def next_style(self) -> None:
        """In the order of their names, passing over a file that cannot be used."""
        present = self.style_name.lower()
        for name in sorted(style_files(), key=lambda name: (name <= present, name)):
            with suppress(AccompanistError):
                return self.set_style(name)
        return None

    def next_variation(self) -> None:
        names = list(self._chosen.variations)
        self._form.next_variation = names[(names.index(self._form.next_variation) + 1) % len(names)]

    def go_to(self, section: Section) -> None:
        self._form.next_section = section

    def close_on(self, chord: Chord) -> None:
        """Play the ending's last bar from the next beat, wherever in the bar that is."""
        self._form.closing_chord = chord

    def fill(self) -> None:
        self._form.fill_asked = True

    @property
    def form(self) -> FormState:
        return self._form.state

    @property
    def meter(self) -> Meter | None:
        """That the style last chosen is meant for."""
        return self._chosen.meter

    @property
    def idiom(self) -> str | None:
        """That the style last chosen belongs to."""
        return self._chosen.idiom

    @property
    def finished(self) -> bool:
        """The ending's last beat has been planned."""
        return self._form.finished

    @property
    def programs(self) -> Mapping[str, int]:
        """General MIDI programs from 0, for the style that is playing or, before the first beat, about to."""
        style = self._form.style if self._beat else self._chosen
        return {part: instrument.sound - 1 for part, instrument in style.parts.items()}

    # Playing.

    def enter(self, beat: Beat, key: Key) -> None:
        """Move on to this beat, and to the section that was asked for if it begins here."""
        self._form.enter(beat, key)

    @property
    def scripted_chord(self) -> Chord | None:
        """An intro's or ending's own chord for the beat."""
        return self._form.chord()

    def plan(self, cue: Cue) -> list[Stroke]:
        """The strokes that start in this beat, in order. Call it once per beat, on time."""
        beat, form, before = cue.beat, self._form, self._beat
        self._now += before.length_beats if before else 0.0
        waiting = not self._voiced
        paused = before is not None and beat.time - before.time > _PAUSE_BEATS * before.period
        if waiting or paused or form.over:
            for musician in self._musicians.values():
                musician.rest()
            self._ringing = False
        self._beat, self._voiced = beat, False
        if form.over:
            return []
        if waiting and cue.playing.lowest is not None:
            form.start_phrase()  # The player has begun, and until now the drums have played alone.
        if not before or beat.place == 0:
            self._energy = energy(cue, self._energy)
            self._densities = {part: musician.density(self._energy) for part, musician in self._musicians.items()}
        form.consider_fill(cue)
        lines = lines_for(form, beat, self._densities) if beat.pulse else None
        to_play = BeatToPlay(cue, form, self._now, lines, self._energy, self._densities, self._sounding)
        strokes = [stroke for musician in self._musicians.values() for stroke in musician.plan(to_play)]
        return sorted(strokes, key=lambda stroke: stroke.offset_beats)

    def voice(self, cue: Cue) -> list[Stroke]:
        """The chord is confirmed, or fingered between beats. Sounding strokes may have new pitches after this.

        A new chord is always stated at once. Where no stroke starts or moves to do that, the answer holds strokes to
        start now; so it does where the bass leaves a long note to approach the next chord.
        """
        if self._beat is None or self._form.over:
            return []
        chord = ChordToState(cue, self._form, self._now, not self._voiced, self._sounding, cue.chord != self.chord)
        self.chord, self._ringing, self._voiced = cue.chord, True, True
        extra, stated = [], False
        for musician in reversed(self._musicians.values()):
            strokes, states = musician.state(chord, stated)
            extra += strokes
            stated |= states
        return extra

    def start(self, stroke: Stroke) -> None:
        self._musicians[stroke.part].start(stroke)

    def pitches(self, stroke: Stroke) -> tuple[int, ...]:
        """What the stroke sounds now: nothing, once it has been cut short."""
        return self._musicians[stroke.part].pitches(stroke)

    @property
    def _sounding(self) -> Chord | None:
        return self.chord if self._ringing else None
