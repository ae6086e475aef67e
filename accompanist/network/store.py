"""The model file: one `.npz` with a JSON header, a table per variable, and any further arrays. Never pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np

from accompanist.errors import AccompanistError
from accompanist.network.graph import Network, Variable, normalised
from accompanist.storage import MEGABYTE, read_bytes, write_bytes

Model = TypeVar("Model")

FORMAT_VERSION = 3
"""The latest that can be read. Each kind of file is written in the earliest version that can hold it."""
MAX_MODEL_BYTES = 200 * MEGABYTE
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, TokenError, EOFError, OSError, ValueError, LookupError, TypeError,
    AttributeError, RuntimeError, MemoryError, SyntaxError, OverflowError,
)  # fmt: skip


def bundled_path(kind: str) -> Path:
    package = Path(__file__).parent.parent
    # A wheel carries the models inside the package; a checkout keeps them beside it.
    folder = package / "models" if (package / "models").is_dir() else package.parent / "models"
    return folder / f"{kind}.npz"


def save_network(network: Network, path: Path, version: int = 1) -> None:
    write_bytes(path, network_bytes(network, version))


def network_bytes(network: Network, version: int = 1) -> bytes:
    header = {
        "format_version": version,
        "kind": network.kind,
        "variables": [{"name": v.name, "states": v.states, "parents": v.parents} for v in network.variables],
        "metadata": dict(network.metadata),
    }
    members: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    members |= {f"table/{variable.name}": variable.table.astype(np.float32) for variable in network.variables}
    members |= {f"array/{name}": array for name, array in network.arrays.items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **members)
    return buffer.getvalue()


def load_network(kind: str, path: Path | None = None) -> Network:
    """The model of that kind at `path`, or the bundled one."""
    path = path or bundled_path(kind)
    network = read_network(path)
    if network.kind != kind:
        raise AccompanistError(f"{path}: is a {network.kind} model. Give one made by `accompanist train {kind}`.")
    return network


def load_model(kind: str, path: Path | None, unpack: Callable[[Network], Model]) -> Model:
    """That network, unpacked once however many songs use it. It is read again if the file has changed."""
    model: Model = _load_model(kind, path, unpack, path.stat().st_mtime_ns if path and path.is_file() else 0)
    return model


@lru_cache(maxsize=8)
def _load_model(kind: str, path: Path | None, unpack: Callable[[Network], Any], _version: int) -> Any:
    network = load_network(kind, path)
    with checking(path):
        return unpack(network)


def read_network(path: Path, what: str = "a model") -> Network:
    """The model at `path`, of any kind."""
    data = read_bytes(path, MAX_MODEL_BYTES)
    with checking(path, what), np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_MODEL_BYTES:
            raise AccompanistError(f"{path}: unpacks to more than the limit of {MAX_MODEL_BYTES // MEGABYTE} MB.")
        header = json.loads(archive["header"].tobytes())
        if header["format_version"] > FORMAT_VERSION:
            raise AccompanistError(f"{path}: was made by a later release. Upgrade accompanist.")
        variables: dict[str, Variable] = {}
        for entry in header["variables"]:
            variables[entry["name"]] = _variable(entry, archive[f"table/{entry['name']}"], variables)
        arrays = {name.removeprefix("array/"): archive[name] for name in archive.files if name.startswith("array/")}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("an array holds something other than numbers")
        return Network(str(header["kind"]), tuple(variables.values()), arrays, dict(header["metadata"]))


@contextmanager
def checking(path: Path | None, what: str = "a model") -> Iterator[None]:
    """Report what goes wrong while a model is unpacked, such as a missing or misshapen table, as a damaged file."""
    try:
        yield
    except _DAMAGE as error:
        cause = f"no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise AccompanistError(
            f"{path or 'The bundled model'}: damaged, or not {what} ({cause}). Make or copy it again."
        ) from error


def _variable(entry: dict[str, Any], table: Any, earlier: dict[str, Variable]) -> Variable:
    name, states, parents = str(entry["name"]), tuple(map(str, entry["states"])), tuple(entry["parents"])
    shape = (*(len(earlier[parent].states) for parent in parents), len(states))
    if table.shape != shape or table.dtype.kind != "f" or table.min() < 0 or not np.allclose(table.sum(-1), 1, 0, 1e-3):
        raise ValueError(f"the table of {name!r} is not a conditional distribution")
    return Variable(name, states, parents, normalised(table.astype(np.float64)))
