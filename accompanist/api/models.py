"""`model show` and `model export`."""

from collections import Counter
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from accompanist.api.output import check_output
from accompanist.api.train_extra import require_train_extra
from accompanist.files.kinds import FileKind
from accompanist.files.overwriting import check_derived, signed
from accompanist.harmony.model import structure
from accompanist.harmony.model.migration import up_to_date
from accompanist.harmony.model.progression import sample_progression
from accompanist.music.chords import Chord, Quality
from accompanist.music.keys import Key
from accompanist.music.timeline import Timeline
from accompanist.network.graph import Network
from accompanist.network.store import bundled_path, checking, read_network
from accompanist.storage import write_bytes

_TRIADS = tuple(Chord(root, quality) for root in range(12) for quality in (Quality.MAJOR, Quality.MINOR))
_SAMPLED_TUNES, _SAMPLED_BEATS = 100, 128
_SHOWN = 10
_BAR_WIDTH = 30


def show_model(model: Path | str, plot: Path | str | None = None) -> str:
    """A description of a model file, or of the bundled model of that kind. `plot` is a PNG file for its picture."""
    path = _model_path(model, plot, ".png")
    network = read_network(path)
    with checking(path):
        progressions = _commonest_progressions(up_to_date(network)) if network.kind == structure.KIND else []
    if plot:
        from accompanist.network.drawing import draw_network

        write_bytes(Path(plot), draw_network(network, progressions))
    width = max((len(variable.name) for variable in network.variables), default=0)
    lines = [f"A {network.kind} model of {path.stat().st_size / 1e6:.2f} MB"]
    lines += [f"{name}: {value}" for name, value in network.metadata.items() if value and len(str(value)) < 300]
    lines += ["", "Variables, with their numbers of states and their parents:"]
    lines += [
        f"  {v.name:{width}} {len(v.states):4}{' <- ' if v.parents else ''}{', '.join(v.parents)}"
        for v in network.variables
    ]
    if network.arrays:
        lines.append(f"and {sum(array.size for array in network.arrays.values()):,} further learned numbers")
    if progressions:
        lines += ["", "Commonest progressions, counted from the major tonic, in music sampled from the network:"]
        most = progressions[0][1]
        lines += [f"  {name:18} {share:5.1%} {'#' * round(_BAR_WIDTH * share / most)}" for name, share in progressions]
    return "\n".join(lines)


def export_model(model: Path | str, output: Path | str | None = None) -> Path:
    """Write a model's network as XMLBIF, which `pgmpy.readwrite.XMLBIFReader` loads. By default it is MODEL.xmlbif."""
    source = _model_path(model, output)
    path = Path(output or f"{source.stem}.xmlbif")
    if not output:
        check_derived([path], [source])
    network = read_network(source)
    require_train_extra()
    from accompanist.network.bridge import xmlbif_text

    with signed(path, [source.parent]):
        write_bytes(path, xmlbif_text(network).encode())
    return path


def _model_path(model: Path | str, output: Path | str | None, suffix: str | None = None) -> Path:
    path = Path(model)
    if path.name == str(model) and not path.is_file() and bundled_path(path.name).is_file():
        path = bundled_path(path.name)
    if output:
        check_output(output, [path], (suffix or Path(output).suffix.lower(),), None if suffix else FileKind.XMLBIF)
    return path


def _commonest_progressions(network: Network) -> list[tuple[str, float]]:
    """Runs of four different triads or returns, with their shares of all such runs."""
    beats = [beat for _, beat in islice(Timeline().beats(), _SAMPLED_BEATS)]
    rng = np.random.default_rng(0)
    counts: Counter[str] = Counter()
    for _ in range(_SAMPLED_TUNES):
        chords = sample_progression(network, beats, Key(0), rng, {}, _TRIADS)
        numerals = [chord.numeral(Key(0)) for chord, _ in groupby(chords)]
        counts.update(" ".join(numerals[first : first + 4]) for first in range(len(numerals) - 3))
    return [(name, count / counts.total()) for name, count in counts.most_common(_SHOWN)]
