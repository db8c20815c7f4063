"""The state of an unfinished training, so that `--resume` can go on from it."""

import json
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordwell.models.arrays import Doubles, Floats
from wordwell.models.errors import InputError, OutputError


def checkpoint_path(out: Path) -> Path:
    """A hidden file beside the output folder; or inside it, where only it can be written, as with a volume."""
    out = out.absolute()
    inside = out.is_dir() and not os.access(out.parent, os.W_OK)
    return (out if inside else out.parent) / f".{out.name}.checkpoint.npz"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: dict[str, Any]
    """The settings and a checksum of the data. A run resumes only where they are the same."""

    def save(self, state: dict[str, Floats], losses: list[Doubles]) -> None:
        partial = self._partial
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, allow_pickle=False, identity=json.dumps(self.identity), losses=losses, **state)
            partial.replace(self.path)
        except OSError as error:
            raise OutputError(f"Cannot write a checkpoint in {self.path.parent}: {error.strerror}.") from None
        finally:
            partial.unlink(missing_ok=True)

    def restore(self, state: dict[str, Floats]) -> list[Doubles]:
        """Fill the arrays of `state`, and return the loss of each finished round."""
        try:
            with np.load(self.path) as stored:
                self._compare(json.loads(stored["identity"].item()))
                for name, array in state.items():
                    array[:] = stored[name]
                return list(stored["losses"])
        except InputError:
            raise
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            raise InputError(
                f"The checkpoint {self.path} is damaged. Start again without --resume."
            ) from None

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self._partial.unlink(missing_ok=True)

    @property
    def _partial(self) -> Path:
        return self.path.with_suffix(".partial")

    def _compare(self, stored: dict[str, Any]) -> None:
        for name, value in self.identity.items():
            if stored.get(name) != value:
                change = (
                    "the text has changed"
                    if name == "text"
                    else f"{name} was {stored.get(name)}, and is now {value}"
                )
                raise InputError(
                    f"Cannot resume: {change}. Repeat the first command, or start again without --resume.",
                    param="resume",
                )
