"""A teacher's answers, kept on disk so that no run asks twice. The texts themselves are not kept."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np

from wordwell.models.arrays import Floats, unit
from wordwell.models.errors import OutputError, TrainingError
from wordwell.models.machine import cache_folder
from wordwell.models.parallel import Threads
from wordwell.trainers.distill.teachers import Teacher
from wordwell.trainers.progress import log, stage

TEXT_OVERHEAD = 8
"""A text takes a teacher as long as this many more bytes would."""
PROBES, PROBED_AMONG = 3, 1000
"""How many of the first texts a function is asked again, to tell it from other functions."""
SAME = 0.002
"""One teacher's unit vectors for a text are within this distance."""


class Answers:
    """Unit vectors in half precision, by the hash of their text."""

    def __init__(self, teacher: Teacher, file: Path) -> None:
        self._teacher, self._file = teacher, file
        self._store = sqlite3.connect(file, timeout=600)
        self._store.execute("PRAGMA page_size = 32768")
        self._store.execute(
            "CREATE TABLE IF NOT EXISTS answers (text BLOB PRIMARY KEY, vector BLOB NOT NULL)"
        )

    def close(self) -> None:
        self._store.close()

    @property
    def width(self) -> int | None:
        first = self._store.execute("SELECT length(vector) / 2 FROM answers LIMIT 1").fetchone()
        return first[0] if first else None

    def missing(self, texts: Sequence[str]) -> list[str]:
        query = "SELECT 1 FROM answers WHERE text = ?"
        return [
            text for text in dict.fromkeys(texts) if not self._store.execute(query, [_key(text)]).fetchone()
        ]

    def of(self, texts: Sequence[str]) -> Floats:
        query = "SELECT vector FROM answers WHERE text = ?"
        stored = b"".join([self._store.execute(query, [_key(text)]).fetchone()[0] for text in texts])
        return np.frombuffer(stored, "<f2").reshape(len(texts), -1).astype(np.float32)

    def keep(self, texts: Sequence[str], vectors: Floats) -> None:
        if self.width not in (None, vectors.shape[1]):
            raise self._teacher.fault(
                f"returned vectors of width {vectors.shape[1]}, after some of width {self.width}. "
                "If it has been replaced, delete the file of its answers"
            )
        rows = zip(map(_key, texts), map(bytes, unit(vectors).astype("<f2")), strict=True)
        with self._store:
            self._store.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)

    def complete(self, texts: Sequence[str]) -> None:
        """Ask for those that are missing. Texts of like length go together, so that little is padded."""
        teacher, missing = self._teacher, sorted(self.missing(texts), key=_size)
        known = f"{len(set(texts)) - len(missing):,}"
        log.info(
            "Asking %s about %s texts. %s are known from earlier runs.",
            teacher.name,
            f"{len(missing):,}",
            known,
        )
        batches = [missing[at : at + teacher.batch] for at in range(0, len(missing), teacher.batch)]
        done = 0
        try:
            if batches:
                teacher.prepare()  # Before the clock starts, or the time left would seem many times as long.
            with (
                stage("Asking the teacher", sum(map(_size, missing))) as advance,
                _asked(teacher, batches) as replies,
            ):
                for batch, vectors in zip(batches, replies, strict=True):
                    self.keep(batch, vectors)
                    advance(done := done + sum(map(_size, batch)))
        except TrainingError as error:
            if self.width:
                error.args = (f"{error} Its answers so far are kept in {self._file}; run again to go on.",)
            raise


@contextmanager
def answers_of(teacher: Teacher, texts: Sequence[str]) -> Iterator[Answers]:
    """With an answer for each of `texts`."""
    folder = cache_folder() / "teachers"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(_open(teacher, folder, texts[:PROBED_AMONG])) as answers:
            answers.complete(texts)
            yield answers
    except (OSError, sqlite3.Error) as error:
        raise OutputError(
            f"Cannot keep the teacher's answers in {folder}: {error}. Set WORDWELL_CACHE to another folder."
        ) from None


def _open(teacher: Teacher, folder: Path, texts: Sequence[str]) -> Answers:
    """A function's file is one that agrees with it on some of `texts`, which a grown corpus still has."""
    if teacher.identity:
        return Answers(teacher, folder / f"{_key(teacher.identity).hex()}.sqlite")
    asked: dict[str, Floats] = {}
    for file in sorted(folder.glob("function-*.sqlite")):
        with closing(Answers(teacher, file)) as answers:
            missing = set(answers.missing(texts))
            probes = [text for text in texts if text not in missing][:PROBES]
            if len(probes) < min(PROBES, len(texts)):
                continue
            kept = answers.of(probes)
        if new := [text for text in probes if text not in asked]:
            asked.update(zip(new, unit(teacher.ask(new)), strict=True))
        if all(
            asked[text].shape == row.shape and np.allclose(asked[text], row, 0, SAME)
            for text, row in zip(probes, kept, strict=True)
        ):
            break
    else:
        file = folder / f"function-{uuid4().hex}.sqlite"
    with closing(Answers(teacher, file)) as answers:
        for text, vector in asked.items():
            answers.keep([text], vector[None])
    return Answers(teacher, file)


@contextmanager
def _asked(teacher: Teacher, batches: list[list[str]]) -> Iterator[Iterator[Floats]]:
    """The first batch goes alone, so that a wrong key or model costs one request."""

    def replies() -> Iterator[Floats]:
        yield from map(teacher.ask, batches[:1])
        yield from (pool.map if teacher.threads > 1 else map)(teacher.ask, batches[1:])

    with Threads(teacher.threads) as pool:
        try:
            yield replies()
        finally:
            teacher.release()


def _size(text: str) -> int:
    return len(text.encode()) + TEXT_OVERHEAD


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
