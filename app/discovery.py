"""Finding the models under the served paths, and noticing that one has changed."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordwell.models.errors import DamagedModelError, InputError, ModelNotFoundError
from wordwell.models.folder import DATA_FILE, MANIFEST
from wordwell.models.loading import load_model


def name_of(folder: Path) -> str:
    return os.fsencode(folder.name).decode(errors="replace")


def model_folders(root: Path) -> list[Path]:
    """`root` itself, or else the folders in it that hold a model or a part of one. Raises `OSError`."""
    entries = sorted(root.iterdir())
    if any(_is_model_file(entry.name) for entry in entries):
        return [root]
    return [entry for entry in entries if not entry.name.startswith(".") and _may_hold_model(entry)]


def _is_model_file(name: str) -> bool:
    return name == MANIFEST or bool(DATA_FILE.fullmatch(name))


def _may_hold_model(folder: Path) -> bool:
    """What cannot be read, or points nowhere, is a fault to report and not a model that was removed."""
    try:
        return any(_is_model_file(entry.name) for entry in folder.iterdir())
    except NotADirectoryError:
        return False
    except FileNotFoundError:
        return folder.is_symlink()
    except OSError:
        return folder.name != "lost+found"


@dataclass(frozen=True)
class Listing:
    """A model folder at one moment. It is read without mapping, since its files may be changing."""

    source: Path
    folder: Path
    """`source` with its links resolved."""
    manifest: bytes
    sizes: dict[str, int]
    """Of the data files that the manifest names, as far as they are there."""
    signature: str
    """Changes when the manifest or any of those files does."""

    @classmethod
    def read(cls, source: Path) -> Self:
        folder = Path(os.path.realpath(source))
        manifest = (folder / MANIFEST).read_bytes()
        names = sorted(entry.name for entry in folder.iterdir() if DATA_FILE.fullmatch(entry.name))
        text = manifest.decode(errors="replace")
        stats = {name: (folder / name).stat() for name in names if name in text}
        state = [(name, stat.st_ino, stat.st_size, stat.st_ctime_ns) for name, stat in stats.items()]
        signature = hashlib.sha256(ascii((source, state)).encode() + manifest).hexdigest()[:24]
        return cls(source, folder, manifest, {name: stat.st_size for name, stat in stats.items()}, signature)


def check_paths(roots: Sequence[Path], *, may_be_empty: bool) -> None:
    """Refuse to start on a path with no usable model, or on two models of one name."""
    seen: dict[str, Path] = {}
    for root in roots:
        try:
            folders = model_folders(root)
        except OSError as error:
            raise ModelNotFoundError(
                f"Cannot serve {root}: {error.strerror}. Give a model folder, or a folder of them."
            ) from None
        for folder in folders:
            if seen.setdefault(name_of(folder), folder) != folder:
                raise InputError(f"{seen[name_of(folder)]} and {folder} have the same name. Rename one.")
        if folders == [root] or not may_be_empty:
            _open_any(root, folders)


def _open_any(root: Path, folders: list[Path]) -> None:
    """One broken model must not keep its neighbours out of service."""
    failure: Exception = ModelNotFoundError(
        f"There is no model in {root}. Train one into it, or add --starter to serve the starters meanwhile."
    )
    for folder in folders:
        try:
            load_model(folder).tokenize("")  # The tokenizer may need an extra that is not installed.
        except (DamagedModelError, ModelNotFoundError) as error:
            failure = error
        else:
            return
    raise failure
