"""`quartet` and `train quartet`."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from accompanist.api.output import check_duration
from accompanist.api.training import checked_corpora, described
from accompanist.api.tunes import MAX_TUNE_QUARTERS, check_major_or_minor, read_tune
from accompanist.arrange.given import into_range
from accompanist.arrange.hindsight import harmonize_melody
from accompanist.arrange.quartet.form import PHRASE_BARS
from accompanist.arrange.quartet.models import load_quartet_model
from accompanist.arrange.quartet.planner import plan_accompaniment, plan_movement
from accompanist.arrange.quartet.write import VIOLIN_RANGE, write_parts
from accompanist.errors import AccompanistError, UsageError
from accompanist.files.midi.pretty import to_pretty_midi
from accompanist.files.read import Source
from accompanist.files.walk import Paths, Report
from accompanist.harmony.model.loading import load_chord_model
from accompanist.music.beat_grid import BeatGrid
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key, parse_key
from accompanist.music.meter import Meter
from accompanist.music.score import LeadSheet, Score
from accompanist.music.timeline import Timeline
from accompanist.network.store import save_network
from accompanist.settings import Settings, load_settings
from accompanist.settings.harmony import HarmonySettings

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

DEFAULT_BARS = 32
_KEYS = ("C", "G", "D", "A", "F", "Bb", "Eb", "Dm", "Gm")
_TEMPOS = {Meter(4, 4): 112.0, Meter(3, 4): 120.0, Meter(2, 4): 96.0, Meter(6, 8): 69.0}


def quartet(
    *,
    melody: Source | None = None,
    track: str | None = None,
    bars: int | None = None,
    key: str | None = None,
    meter: str | None = None,
    tempo: float | None = None,
    seed: int | None = None,
    model: Path | str | None = None,
    config: Path | str | None = None,
) -> "PrettyMIDI":
    """A movement for string quartet, or three parts under `melody`. The seed picks whatever is not given."""
    score = quartet_score(
        melody=melody, track=track, bars=bars, key=key, meter=meter, tempo=tempo, seed=seed, model=model, config=config
    )
    return to_pretty_midi(score)


def quartet_score(
    *,
    melody: Source | None = None,
    track: str | None = None,
    bars: int | None = None,
    key: str | None = None,
    meter: str | None = None,
    tempo: float | None = None,
    seed: int | None = None,
    model: Path | str | None = None,
    config: Path | str | None = None,
    output: Path | str = "",
) -> Score:
    """As `quartet`, to be written to `output`. Of the user's settings it takes only the chord model."""
    flags = {"harmony.key": key, "clock.meter": meter, "clock.tempo": tempo, "seed": seed}
    given = Settings().overridden(flags | {"harmony.model": load_settings(config).harmony.model})
    check_major_or_minor(given.harmony.key)
    if melody is not None and (bars, meter, tempo) != (None, None, None):
        raise UsageError("--melody brings its own bars, meter and tempo. Leave out --bars, --meter and --tempo.")
    if melody is None and track is not None:
        raise UsageError("--track chooses a track of the --melody file. Give one, or leave out --track.")
    quartet_model = load_quartet_model(Path(model) if model else None)
    rng = np.random.default_rng(seed)
    if melody is not None:
        sheet = _lead_sheet(melody, track, given.harmony)
        parts = write_parts(plan_accompaniment(sheet, rng), quartet_model, rng, sheet.melody)
        return Score(parts, sheet.timeline, key=sheet.key, title=sheet.title)
    usual_key, usual_meter = parse_key(str(rng.choice(_KEYS))), list(_TEMPOS)[rng.integers(len(_TEMPOS))]
    home: Key = given.harmony.key or usual_key
    time = given.clock.meter if meter and given.clock.meter else usual_meter
    timeline = Timeline.steady(tempo or _TEMPOS.get(time, 112.0 / time.beat_quarters), time)
    bars, most = DEFAULT_BARS if bars is None else bars, int(MAX_TUNE_QUARTERS / max(time.bar_quarters, 1))
    if not PHRASE_BARS <= bars <= most:
        raise UsageError(f"--bars {bars} is out of range. In {time}, give {PHRASE_BARS} to {most}.")
    check_duration(output, timeline.seconds(bars * time.bar_quarters))
    chords = load_chord_model(given.harmony.model).network
    plan = plan_movement(BeatGrid.until(timeline, bars * time.bar_quarters), home, chords, rng)
    return Score(write_parts(plan, quartet_model, rng), timeline, key=home, title=f"Quartet in {home}")


def train_quartet(
    corpora: Paths, output: Path | str, *, hold_out: bool = False, report: Report = lambda line: None
) -> None:
    """Learn from string quartets."""
    paths = checked_corpora(corpora, Path(output))
    from accompanist.training.ensembles import read_ensembles
    from accompanist.training.quartet import fit_quartets, read_movement

    scores, skipped = read_ensembles(paths, hold_out, report)
    if len(scores) == 1:
        raise AccompanistError(f"{paths[0]}: only one movement, and weighing the models needs another. Give more.")
    metadata = described(paths, scores, skipped, report, "music in four parts") | {"hold_out": hold_out}
    save_network(fit_quartets([read_movement(score) for score in scores], metadata), Path(output))


def _lead_sheet(source: Source, track: str | None, settings: HarmonySettings) -> LeadSheet:
    """Under the file's own chord symbols, where it has them."""
    tune = read_tune(source, track, settings.key)
    melody, timeline = into_range(tune.melody, *VIOLIN_RANGE), tune.score.timeline
    plain = settings.model_copy(update={"key": tune.key, "colour": 0.3})
    spans = tune.score.chords or harmonize_melody(melody, timeline, plain).chords
    chords = tuple(span._replace(chord=_classical(span.chord, tune.key)) for span in spans)
    return LeadSheet(melody, chords, timeline, tune.key, tune.score.title)


def _classical(chord: Chord, key: Key) -> Chord:
    """The quartet's parts know roots, thirds, fifths and sevenths. A power chord gets the third that the key has."""
    if chord.quality is not Quality.POWER:
        return Chord(chord.root, chord.quality, chord.slash)
    minor = (chord.root + 3) % 12 in key.scale and (chord.root + 4) % 12 not in key.scale
    return Chord(chord.root, Quality.MINOR if minor else Quality.MAJOR, chord.slash)
