"""The kinds of teacher. Each is a black box from texts to a matrix."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordwell.models.arrays import Floats
from wordwell.models.errors import InputError, TrainingError, missing_extra

MAX_WIDTH = 16_384
BATCH_CHARACTERS = 8000
"""What a transformer on a CPU reads in one pass. More would leave the cache."""


class Teacher(ABC):
    name: str
    """As the model records it, so with no path or secret."""
    identity: str | None
    """The same only for teachers that give the same answers. None where only the answers can tell."""
    batch = 512
    """Texts in one call."""
    threads = 1
    """Calls at once."""

    @abstractmethod
    def _answer(self, texts: list[str]) -> ArrayLike: ...

    def ask(self, texts: list[str]) -> Floats:
        """One finite row for each text."""
        answer = self._answer(texts)
        try:
            with np.errstate(over="ignore"):
                vectors = np.asarray(answer, np.float32)
        except (TypeError, ValueError, RuntimeError) as error:  # The last is torch's, and says what to do.
            raise self.fault(f"did not return rows of numbers, all of one width: {error}") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not 2 <= vectors.shape[1] <= MAX_WIDTH:
            wanted = f"a row for each, of a width from 2 to {MAX_WIDTH:,}"
            raise self.fault(f"returned the shape {vectors.shape} for {len(texts)} texts, not {wanted}")
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            raise self.fault(f"returned NaN or infinity for {texts[finite.argmin()][:60]!r}")
        return vectors

    def fault(self, what: str) -> TrainingError:
        return TrainingError(f"The teacher {self.name} {what.rstrip('.')}.", param="teacher")

    def prepare(self) -> None:  # noqa: B027
        """Load what its first answer would wait for."""

    def release(self) -> None:  # noqa: B027
        """Free what it holds."""


class FunctionTeacher(Teacher):
    identity = None

    def __init__(self, function: Callable[[list[str]], ArrayLike]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    def _answer(self, texts: list[str]) -> ArrayLike:
        try:
            return self._function(texts)
        except Exception as error:
            raise self.fault(f"failed with {type(error).__name__}: {error}") from error


class TransformerTeacher(Teacher):
    """A sentence-transformers model, by its name on the Hugging Face Hub or its folder."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        folder = Path(model).expanduser().resolve()
        if folder.is_dir():
            self._source, self.name = str(folder), folder.name
            files = ((file, file.stat()) for file in sorted(folder.rglob("*")) if file.is_file())
            self.identity = repr([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in files])
        elif isinstance(model, str) and model.count("/") <= 1 and model[:1].isalnum():
            self._source = self.name = self.identity = model
        else:
            raise InputError(f"The teacher {str(model)!r} is not a folder, a name or a URL.", param="teacher")

    @cached_property
    def _model(self) -> Any:
        try:
            import torch
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise missing_extra("A sentence-transformers teacher", "distill") from None
        try:
            model = SentenceTransformer(self._source, trust_remote_code=False)
        except Exception as error:  # The libraries below it raise many kinds.
            raise self.fault(
                f"cannot be loaded: {(str(error).strip() or repr(error)).splitlines()[0]}"
            ) from error
        return model.to(torch.bfloat16) if model.device.type == "cpu" and _has_bfloat16() else model

    def _answer(self, texts: list[str]) -> ArrayLike:
        model, longest = self._model, max(map(len, map(str.encode, texts)))
        size = max(8, BATCH_CHARACTERS // (longest + 8)) if model.device.type == "cpu" else 256
        try:
            vectors = model.encode(texts, batch_size=size, convert_to_tensor=True, show_progress_bar=False)
        except (RuntimeError, ValueError) as error:
            raise self.fault(f"failed: {error}") from error
        return np.asarray(vectors.float().cpu().numpy())

    def prepare(self) -> None:
        _ = self._model

    def release(self) -> None:
        vars(self).pop("_model", None)


def _has_bfloat16() -> bool:
    """Such a processor is about twice as fast in it. Others emulate it slowly."""
    from llvmlite.binding import get_host_cpu_features

    return bool(get_host_cpu_features().get("avx512bf16"))
