"""Reading a model folder: `model.json`, and the arrays beside it, mapped read-only."""

import hashlib
import json
import mmap
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordwell.models.arrays import Tree
from wordwell.models.errors import DamagedModelError, ModelNotFoundError

MANIFEST = "model.json"
FORMAT = "wordwell"
FORMAT_VERSION = 1
ARRAY_KEY = "$array"
DATA_FILE = re.compile(r"[\w.-]+\.ww-[0-9a-f]{16}\.npy")

HASHED_ON_OPENING = 16 << 20
"""Files up to this many bytes are hashed when a model opens. `StoredModel.verify` hashes the rest."""


@dataclass(frozen=True)
class StoredModel:
    """An opened folder. It stays readable after the folder is replaced or removed."""

    path: Path
    tree: Tree
    version: str
    """A fingerprint of the manifest, and so of every file."""
    created: int
    files: dict[str, dict[str, Any]]
    maps: dict[str, mmap.mmap]

    @property
    def size(self) -> int:
        return sum(map(len, self.maps.values()))

    def verify(self) -> None:
        """Hash the files that were too large to be hashed on opening."""
        for name, data in self.maps.items():
            if len(data) > HASHED_ON_OPENING:
                _check_hash(self.path / name, data, self.files[name])


def damaged(path: Path, cause: str) -> DamagedModelError:
    return DamagedModelError(f"{path} is damaged: {cause}. Copy the model again, or train it again.")


def is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def fingerprint(manifest: bytes) -> str:
    return hashlib.sha256(manifest).hexdigest()[:16]


def open_folder(path: Path) -> StoredModel:
    try:
        while True:
            if not is_model(path):
                raise _not_found(path)
            manifest = (path / MANIFEST).read_bytes()
            try:
                return _open(path, manifest)
            except FileNotFoundError as error:
                # A save removes the old files once its manifest is in place. Then that one is read.
                if (path / MANIFEST).read_bytes() == manifest:
                    raise damaged(path, f"{Path(error.filename).name} is missing") from None
    except OSError as error:
        raise DamagedModelError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def _not_found(path: Path) -> ModelNotFoundError:
    inside = sorted(manifest.parent.name for manifest in path.glob(f"*/{MANIFEST}"))
    hint = f" It holds the models {', '.join(inside[:10])}: name one of those." if inside else ""
    return ModelNotFoundError(f"There is no model at {path}: it has no {MANIFEST}.{hint}", param="model")


def _open(path: Path, manifest: bytes) -> StoredModel:
    try:
        tree = json.loads(manifest)
    except (ValueError, RecursionError):
        raise damaged(path / MANIFEST, "it is not valid JSON") from None
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise DamagedModelError(f"{path / MANIFEST} was not written by wordwell.")
    try:
        if tree["format_version"] > FORMAT_VERSION:
            raise DamagedModelError(
                f"{path / MANIFEST} has format version {tree['format_version']}, which is newer than this "
                f"wordwell reads ({FORMAT_VERSION}). Upgrade wordwell."
            )
        files = tree.pop("files")
        maps = {name: _map(path, name, entry) for name, entry in files.items()}
        arrays = {name: _array(path / name, data, files[name]) for name, data in maps.items()}
        created = int((path / MANIFEST).stat().st_mtime)
        return StoredModel(path, _with_arrays(tree, arrays), fingerprint(manifest), created, files, maps)
    except (KeyError, TypeError, AttributeError) as error:
        raise damaged(path / MANIFEST, f"an entry is missing or of the wrong type ({error})") from None


def _map(path: Path, name: str, entry: dict[str, Any]) -> mmap.mmap:
    if not DATA_FILE.fullmatch(name):
        raise damaged(path / MANIFEST, f"{name!r} is not the name of a data file")
    with (path / name).open("rb") as file:
        size = file.seek(0, 2)
        if size != entry["bytes"] or size == 0:
            raise damaged(path / name, f"it has {size:,} bytes, not {entry['bytes']}")
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if size <= HASHED_ON_OPENING:
        _check_hash(path / name, data, entry)
    return data


def _check_hash(file: Path, data: mmap.mmap, entry: dict[str, Any]) -> None:
    if hashlib.sha256(data).hexdigest() != entry["sha256"]:
        raise damaged(file, "its content does not match its recorded hash")


def _array(file: Path, data: mmap.mmap, entry: dict[str, Any]) -> NDArray[Any]:
    try:
        np.lib.format.read_magic(data)
        shape, _, dtype = np.lib.format.read_array_header_1_0(data)
        if list(shape) != entry["shape"] or dtype.name != entry["dtype"]:
            raise ValueError(f"it holds {dtype.name} {list(shape)}, not {entry['dtype']} {entry['shape']}")
        return np.frombuffer(data, dtype, offset=data.tell()).reshape(shape)
    except Exception as error:  # NumPy's header parser raises errors of several families.
        raise damaged(file, str(error)) from None


def _with_arrays(node: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    if not isinstance(node, dict):
        return node
    if ARRAY_KEY in node:
        return arrays[node[ARRAY_KEY]]
    return {key: _with_arrays(value, arrays) for key, value in node.items()}
