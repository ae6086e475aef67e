"""`train rhythm`."""

from dataclasses import replace
from pathlib import Path

from accompanist.api.training import check_effort, checked_corpora, read_corpora
from accompanist.files.walk import Paths, Report
from accompanist.network.store import save_network


def train_rhythm(
    corpora: Paths, output: Path | str, *, effort: float = 1.0, seed: int = 0, report: Report = lambda line: None
) -> None:
    """Learn to find the beat and the bar. Each of `corpora` stands for a kind of music, however few pieces it has."""
    check_effort(effort)
    paths = checked_corpora(corpora, Path(output))
    from accompanist.training.beats.fit import fit_rhythm

    sheets, metadata = read_corpora(paths, report)
    network = fit_rhythm(sheets, effort, seed, report)
    save_network(replace(network, metadata=metadata | {"settings": {"effort": effort, "seed": seed}}), Path(output))
