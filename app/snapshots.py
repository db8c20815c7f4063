"""Private copies of the served models, in the temporary folder.

A process dies of SIGBUS when a file that it has mapped is truncated, as `cp` does, or when its volume goes
away. So the service maps a copy that nobody else writes. All workers of one user share that copy. Each holds
a shared lock on it, and a copy that nobody holds is removed, even one left by `kill -9`.
"""

import errno
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wordwell.app.discovery import Listing
from wordwell.models.folder import MANIFEST, is_model

if sys.platform != "win32":  # Windows does not let a mapped file be truncated, so it needs no copies.
    import fcntl

SPARE_BYTES = 16 << 20
"""Left free for the metrics files, which are mapped too."""


class NoRoomError(OSError):
    """The temporary folder cannot take a copy."""


class Snapshot:
    """A hold on one copy. It ends with this object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        weakref.finalize(self, _release, _hold(path), path)

    @property
    def verified(self) -> bool:
        """Whether any worker has checked every hash."""
        return (self.path / "verified").exists()

    def mark_verified(self) -> None:
        with suppress(OSError):
            (self.path / "verified").touch()


def take(listing: Listing) -> Snapshot:
    """The copy of a model, made now unless another worker has made it."""
    snapshot = Snapshot(_store() / listing.signature)
    with (snapshot.path / "copying").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_model(snapshot.path):
            _copy(listing, snapshot.path)
    return snapshot


def in_service() -> Iterator[tuple[Path, Snapshot]]:
    """The verified copies that other workers hold, newest first, each with the folder it came from."""
    sweep()
    with suppress(OSError):
        for marker in sorted(_store().glob("*/verified"), key=lambda file: -file.stat().st_mtime_ns):
            snapshot = Snapshot(marker.parent)
            yield Path(os.fsdecode((snapshot.path / "source").read_bytes())), snapshot


def sweep() -> None:
    with suppress(OSError):
        for path in _store().iterdir():
            _remove_if_free(path)


def _store() -> Path:
    try:
        path = Path(tempfile.gettempdir()) / f"wordwell-{os.geteuid()}"
        path.mkdir(0o700, exist_ok=True)
        found = path.lstat()
    except OSError as error:
        raise NoRoomError(error.errno, f"no temporary folder is writable ({error.strerror})") from None
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o022:
        raise NoRoomError(errno.EACCES, f"others can write to {path}")
    return path


def _copy(listing: Listing, target: Path) -> None:
    size = sum(listing.sizes.values())
    if size + SPARE_BYTES > shutil.disk_usage(target).free:
        raise NoRoomError(errno.ENOSPC, f"{target.parent} has no room for {size / 1e6:,.0f} MB")
    for name in listing.sizes:
        shutil.copyfile(listing.folder / name, target / name)
    (target / "source").write_bytes(os.fsencode(listing.source))
    (target / "partial").write_bytes(listing.manifest)
    saved = (listing.folder / MANIFEST).stat().st_mtime
    os.utime((target / "partial"), (saved, saved))
    (target / "partial").replace(target / MANIFEST)


def _hold(path: Path) -> int:
    while True:  # A sweep may remove the folder before it is locked.
        path.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            descriptor = os.open(path, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            if _still_at(descriptor, path):
                return descriptor
            os.close(descriptor)


def _release(descriptor: int, path: Path) -> None:
    os.close(descriptor)
    _remove_if_free(path)


def _remove_if_free(path: Path) -> None:
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if _still_at(descriptor, path):
                shutil.rmtree(path)
        finally:
            os.close(descriptor)


def _still_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False
