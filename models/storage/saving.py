"""Writing a model folder, all or nothing.

Data files carry their hash in their names, so a new model never overwrites the files of the old one, which
others may have mapped. The manifest goes in last, in one `os.replace`.
"""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from wordwell.models.arrays import Tree, arrays_in, blocks
from wordwell.models.errors import OutputError
from wordwell.models.parallel import thread_count
from wordwell.models.storage.folder import ARRAY_KEY, DATA_FILE, FORMAT, MANIFEST, SEAL, SINCE, seal_of
from wordwell.models.storage.syncing import sync_file, sync_folder

LOCK = ".wordwell.lock"
PARTIAL = ".wordwell.partial"


def check_destination(path: Path, *, force: bool = False, size: int = 0) -> None:
    """Refuse a path that a save of `size` bytes could not or must not use. Changes nothing."""
    path = path.expanduser()
    try:
        existing = next(place for place in (path, *path.absolute().parents) if place.exists())
        if not existing.is_dir():
            raise OutputError(f"Cannot save to {path}: {existing} is a file, not a folder.")
        if existing == path:
            _check_contents(path, force)
        if not os.access(existing, os.W_OK | os.X_OK):
            raise OutputError(f"Cannot save to {path}: {existing} is not writable.")
        free = shutil.disk_usage(existing).free
    except OSError as error:
        raise OutputError(f"Cannot save to {path}: {error.strerror}.") from None
    if size > free:
        raise OutputError(
            f"Cannot save to {path}: the model needs about {size / 1e6:,.1f} MB, and the disk has "
            f"{free / 1e6:,.1f} MB free."
        )


def _check_contents(path: Path, force: bool) -> None:
    names = sorted(entry.name for entry in path.iterdir())
    if MANIFEST in names and _manifest_is_ours(path, names):
        if not force:
            raise OutputError(
                f"{path} already exists and holds a model. Choose another folder, or replace it with `force=True`."
            )
        return
    others = [n for n in names if not (n.startswith(".") or n == "lost+found" or DATA_FILE.fullmatch(n))]
    if others:
        raise OutputError(
            f"{path} already exists and holds other files, such as {others[0]!r}. Choose another folder."
        )


def _manifest_is_ours(path: Path, names: list[str]) -> bool:
    """Other tools write a `model.json` too. An unreadable one is ours if our data files lie beside it."""
    try:
        return bool(json.loads((path / MANIFEST).read_bytes())["format"] == FORMAT)
    except (ValueError, KeyError, TypeError):
        return any(map(DATA_FILE.fullmatch, names))


def save_folder(path: Path, tree: Tree, *, force: bool = False) -> None:
    path = path.expanduser()
    check_destination(path, force=force, size=stored_size(tree))
    is_new = not path.exists()
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / LOCK):
            _check_contents(path, force)  # Another save may have held the lock.
            _replace(path, tree)
    except BaseException as error:
        if is_new and not (path / MANIFEST).exists():
            with suppress(OSError):
                (path / LOCK).unlink(missing_ok=True)
                path.rmdir()
        if isinstance(error, OSError):
            raise OutputError(f"Cannot save to {path}: {error.strerror}.") from None
        raise


def stored_size(node: Any) -> int:
    """The bytes that the arrays of a tree take on disk."""
    distinct = {id(array): array for array in arrays_in(node)}
    return sum(array.nbytes + 128 for array in distinct.values())  # With the header of a .npy file.


def _version_needed(part: Tree) -> int:
    inner = (part[key] for key in part.keys() - {"training"} if isinstance(part[key], dict))
    return max([part.get(SINCE, 1), *map(_version_needed, inner)])


def _replace(path: Path, tree: Tree) -> None:
    keep = {entry.name for entry in path.iterdir()}
    files: dict[str, Any] = {}
    manifest = None
    try:
        names = _write_arrays(path, tree, files)
        body = {key: _with_references(value, names) for key, value in tree.items()}
        head = {"format": FORMAT, "format_version": _version_needed(tree)}
        body["files"] = files
        if (
            "format" not in tree
        ):  # A tree that was read from a folder is copied as it is, to keep its version.
            body = {SEAL: seal_of(head | body)} | body
        manifest = json.dumps(head | body, indent=1, allow_nan=False).encode()
        _write_partial(path / PARTIAL, [manifest])
        sync_file(path / PARTIAL)
        sync_folder(path)
        (path / PARTIAL).replace(path / MANIFEST)
        sync_folder(path)
    finally:
        # Asking the disk, since Ctrl-C can arrive between the replacement and any note of it.
        if (path / MANIFEST).exists() and (path / MANIFEST).read_bytes() == manifest:
            keep = set(files)
        for entry in list(path.iterdir()):
            if entry.name.startswith(PARTIAL) or (DATA_FILE.fullmatch(entry.name) and entry.name not in keep):
                with suppress(OSError):  # Windows keeps mapped files; the next save removes them.
                    entry.unlink()


def _write_arrays(path: Path, tree: Tree, files: dict[str, Any]) -> dict[int, str]:
    """Write each array and enter it in `files`. Returns its file by its `id`: one in two places is stored once.

    While this thread writes, others hash and wait for the disk.
    """
    arrays: dict[int, tuple[str, NDArray[Any]]] = {}
    for name, array in _named_arrays(tree):
        arrays.setdefault(id(array), (name, array))
    hashers, disk = (
        ThreadPoolExecutor(thread_count(), "wordwell-hash"),
        ThreadPoolExecutor(1, "wordwell-sync"),
    )
    try:
        hashes = {key: hashers.submit(_hash_of, array) for key, (_, array) in arrays.items()}
        drafts, syncs, names = {key: path / f"{PARTIAL}{at}" for at, key in enumerate(arrays)}, {}, {}
        for key, (name, array) in arrays.items():
            _write_partial(drafts[key], _npy_parts(array, _finite(name, array)))
            syncs[key] = disk.submit(sync_file, drafts[key])
        for key, (name, array) in arrays.items():
            size, digest = drafts[key].stat().st_size, hashes[key].result()
            file = names[key] = f"{name}.ww-{digest[:16]}.npy"
            syncs[key].result()
            if not _has_hash(
                path / file, digest
            ):  # A sound one stays, since Windows cannot replace a mapped file.
                drafts[key].replace(path / file)
            files[file] = {
                "bytes": size,
                "sha256": digest,
                "dtype": array.dtype.name,
                "shape": list(array.shape),
            }
        return names
    finally:
        for pool in (hashers, disk):
            pool.shutdown(wait=False, cancel_futures=True)


def _named_arrays(tree: Tree, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    for key, node in tree.items():
        if isinstance(node, dict):
            yield from _named_arrays(node, f"{prefix}{key}.")
        elif isinstance(node, np.ndarray):
            yield f"{prefix}{key}", node


def _with_references(node: Any, names: dict[int, str]) -> Any:
    if isinstance(node, dict):
        return {key: _with_references(value, names) for key, value in node.items()}
    return {ARRAY_KEY: names[id(node)]} if isinstance(node, np.ndarray) else node


def _has_hash(path: Path, digest: str) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
    return False


def _hash_of(array: NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for part in _npy_parts(array, _pieces(array)):
        digest.update(part)
    return digest.hexdigest()


def _npy_parts(array: NDArray[Any], pieces: Iterable[NDArray[Any]]) -> Iterator[bytes | memoryview]:
    header = io.BytesIO()
    description = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, description)
    yield header.getvalue()
    yield from (values.data for values in pieces)


def _pieces(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (np.ascontiguousarray(array[block]) for block in blocks(len(array), array[:1].size))


def _finite(name: str, array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    for values in _pieces(array):
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            raise OutputError(f"The model's {name} holds NaN or infinite values, so it was not saved.")
        yield values


def _write_partial(path: Path, parts: Iterable[bytes | memoryview]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)
