"""Opening a chord model."""

from pathlib import Path

from accompanist.harmony.model.chord_model import ChordModel
from accompanist.harmony.model.migration import up_to_date
from accompanist.harmony.model.structure import KIND
from accompanist.harmony.model.tracker import ChordTracker
from accompanist.music.meter import Beat, Meter
from accompanist.network.graph import Network
from accompanist.network.store import load_model


def load_chord_model(path: Path | None = None) -> ChordModel:
    """The model at `path`, or the bundled one."""
    return load_model(KIND, path, _warmed_up)


def _warmed_up(network: Network) -> ChordModel:
    """Use every table once, so that a misshapen one fails now and not on stage, and the first note is not slow."""
    model = ChordModel.of(up_to_date(network))
    tracker = ChordTracker(model)
    for index in range(3):
        tracker.enter(Beat(index, index, 1, 0, index, Meter()))
        tracker.hear(60, index)
        tracker.suggest([1] * 12, 0)
        tracker.expected_notes(4)
        tracker.posterior()
    return model
