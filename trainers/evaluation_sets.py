"""Reading the files that vectors are scored against."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from wordwell.models.errors import InputError
from wordwell.trainers.files import open_text

Item = TypeVar("Item")

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")


class Question(NamedTuple):
    """`a` is to `b` as `c` is to `answer`."""

    section: str
    a: str
    b: str
    c: str
    answer: str


class Pair(NamedTuple):
    a: str
    b: str
    score: float


class Cluster(NamedTuple):
    words: list[str]
    outliers: list[str]


def read_analogies(path: Path, encoding: str = "utf-8") -> list[Question]:
    """Four words a line, under `: section` lines."""
    section = "all"
    questions: list[Question] = []
    for number, line in _lines(path, encoding):
        cells = _cells(line)
        if line.startswith(":"):
            if section == "all":
                questions.clear()  # What stands above the first section is a title.
            section = " ".join(_cells(line[1:]))
        elif len(cells) == 4:
            questions.append(Question(section, *cells))
        elif questions:
            raise InputError(f"{path}, line {number}: an analogy is four words, not {line!r:.80}.")
    return _some(questions, path, "analogies: four words a line")


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    """Two words and then a score on each line. A title or header above them is passed over."""
    pairs = []
    for number, line in _lines(path, encoding):
        cells = _cells(line)
        score = next(filter(_NUMBER.fullmatch, cells[2:]), None)
        if score is not None:
            pairs.append(Pair(cells[0], cells[1], float(score.replace(",", "."))))
        elif pairs:
            raise InputError(f"{path}, line {number}: expected two words and a score, not {line!r:.80}.")
    return _some(pairs, path, "word pairs: two words and a score a line")


def read_clusters(path: Path, encoding: str = "utf-8") -> list[Cluster]:
    """JSON Lines with the lists `cluster` and `outliers`."""
    clusters = []
    for number, line in _lines(path, encoding):
        try:
            record = {key.lower(): value for key, value in json.loads(line).items()}
            lists = record["cluster"], record["outliers"]
            if not all(isinstance(words, list) and all(isinstance(w, str) for w in words) for words in lists):
                raise ValueError
        except (ValueError, KeyError, AttributeError):
            raise InputError(
                f'{path}, line {number}: expected JSON like {{"cluster": [words], "outliers": [words]}}.'
            ) from None
        clusters.append(Cluster(*lists))
    return _some(clusters, path, "clusters")


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            if line.strip(' \t\n,;"') and not line.startswith("#"):
                yield number, line.strip()


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;|," if mark in line), " ")
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def _some(items: list[Item], path: Path, expected: str) -> list[Item]:
    if not items:
        raise InputError(f"{path} holds no {expected}.")
    return items
