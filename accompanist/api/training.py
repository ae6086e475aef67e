"""What every `train` command does before it learns."""

from collections.abc import Sequence, Sized
from itertools import chain
from pathlib import Path
from typing import Any

from accompanist.api.output import check_output
from accompanist.api.train_extra import require_train_extra
from accompanist.errors import AccompanistError, UsageError
from accompanist.files.corpora.corpus import read_corpus
from accompanist.files.kinds import FileKind
from accompanist.files.read import MUSIC_SUFFIXES
from accompanist.files.walk import Paths, Report, Skipped, find_files, path_list, report_skipped
from accompanist.music.score import LeadSheet


def check_effort(effort: float) -> None:
    if not 0 < effort <= 10:
        raise UsageError(f"--effort {effort} is out of range. Give a number above 0, up to 10.")


def checked_corpora(corpora: Paths, output: Path, base: Path | str | None = None) -> list[Path]:
    """Refuse, before minutes of work, an output that cannot be written or would overwrite an input."""
    require_train_extra()
    paths = path_list(corpora)
    if not paths:
        raise UsageError("There is nothing to learn from. Give a folder of music.")
    inputs = find_files(paths, (*MUSIC_SUFFIXES, ".csv", ".xlsx", ".txt", ".lab"))
    check_output(output, [*inputs, base], (".npz",), FileKind.MODEL)
    return paths


def read_corpora(paths: Sequence[Path], report: Report) -> tuple[list[list[LeadSheet]], dict[str, Any]]:
    """The lead sheets of each path that has any, and the model's metadata."""
    read = [read_corpus([path], report) for path in paths]
    sheets, skipped = (list(chain(*column)) for column in zip(*read, strict=True))
    return [part.sheets for part in read if part.sheets], described(
        paths, sheets, skipped, report, "melodies with chords"
    )


def described(paths: Sequence[Path], pieces: Sized, skipped: Skipped, report: Report, wanted: str) -> dict[str, Any]:
    """The model's metadata. Fails if nothing was found to learn from."""
    report_skipped(skipped, report)
    if not len(pieces):
        raise AccompanistError(f"{', '.join(map(str, paths))}: no {wanted} found. Give a folder that has some.")
    report(f"Learning from {len(pieces)} {'piece' if len(pieces) == 1 else 'pieces'}")
    return {"corpora": [path.resolve().name for path in paths], "pieces": len(pieces)}
