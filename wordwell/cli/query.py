"""Asking a model from the command line. `--json` prints what the HTTP route would answer."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from wordwell.cli.console import JsonOption, ModelArgument, print_json, print_table
from wordwell.models.errors import InputError

commands = typer.Typer()
log = logging.getLogger("wordwell")

WordArgument = Annotated[str, typer.Argument(metavar="WORD")]
WordsArgument = Annotated[list[str], typer.Argument(metavar="WORD...")]
CountOption = Annotated[int, typer.Option("--k", "-k", help="How many words to show.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Scan every word instead of asking the index.")]
RankOption = Annotated[int | None, typer.Option(help="Answer from this many most frequent words alone.")]
SubwordsOption = Annotated[bool, typer.Option(help="Build unknown words from their n-grams.")]
_LISTS = "Repeatable; @FILE reads them from a file, one a line."
AmongOption = Annotated[list[str] | None, typer.Option(help=f"Answer from these words alone. {_LISTS}")]
ExcludeOption = Annotated[list[str] | None, typer.Option(help=f"Leave these words out. {_LISTS}")]
SkipOption = Annotated[bool, typer.Option("--skip-unknown", help="Pass over unknown words, and name them.")]
KeepFormsOption = Annotated[
    bool, typer.Option("--keep-forms", help="Let a mere form of an analogy's word, such as kings, answer it.")
]
NormalizeOption = Annotated[bool, typer.Option(help="Scale vectors to length 1.")]


@commands.command()
def info(model: ModelArgument, json: JsonOption = False) -> None:
    """Check a model's files, and show what it is and how it was made."""
    from wordwell.app.routes import any_model
    from wordwell.models.catalog import load, locate

    details = any_model.details(locate(model).resolve().name, load(model, verify=True))
    if json:
        return print_json(details)
    shown = {name: value for name, value in details.items() if name not in ("object", "owned_by", "created")}
    print_table(["detail", "value"], _flattened(shown))


@commands.command()
def vector(
    model: ModelArgument,
    word: WordArgument,
    normalize: NormalizeOption = False,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """Print a word's vector."""
    if answer := _ask("vector", model, json, word=word, normalize=normalize, subwords=subwords):
        print(*answer["vector"])


@commands.command()
def neighbors(
    model: ModelArgument,
    word: WordArgument,
    k: CountOption = 10,
    exact: ExactOption = False,
    max_rank: RankOption = None,
    among: AmongOption = None,
    exclude: ExcludeOption = None,
    skip_unknown: SkipOption = False,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """List the words nearest to a word."""
    options = {"k": k, "exact": exact, "max_rank": max_rank, "subwords": subwords}
    _show(
        _ask("neighbors", model, json, _filters(among, exclude, skip_unknown), word=word, **options),
        "neighbors",
    )


@commands.command()
def similarity(
    model: ModelArgument,
    a: WordArgument,
    b: WordArgument,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """Print the cosine of two words."""
    if answer := _ask("similarity", model, json, a=a, b=b, subwords=subwords):
        print(f"{answer['score']:.4f}")


@commands.command()
def analogy(
    model: ModelArgument,
    terms: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TERMS]...", help="`king - man + woman`, or `man king woman` for the same."),
    ] = None,
    positive: Annotated[list[str] | None, typer.Option("--positive", "-p", help="Repeatable.")] = None,
    negative: Annotated[list[str] | None, typer.Option("--negative", "-n", help="Repeatable.")] = None,
    k: CountOption = 10,
    method: Annotated[Literal["add", "mul"], typer.Option(help="3CosAdd or 3CosMul.")] = "add",
    keep_forms: KeepFormsOption = False,
    exact: ExactOption = False,
    max_rank: RankOption = None,
    among: AmongOption = None,
    exclude: ExcludeOption = None,
    skip_unknown: SkipOption = False,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """Solve an analogy, such as: wordwell analogy en king - man + woman"""
    liked, disliked = _signed(terms or [], by_position=not (positive or negative))
    words = {"positive": liked + (positive or []), "negative": disliked + (negative or [])}
    options = {"k": k, "method": method, "exact": exact, "max_rank": max_rank, "subwords": subwords}
    options |= _filters(among, exclude, skip_unknown)
    _show(_ask("analogy", model, json, **words, keep_forms=keep_forms, **options), "neighbors")


@commands.command()
def odd_one_out(
    model: ModelArgument,
    words: WordsArgument,
    metric: Literal["euclidean", "cosine"] = "euclidean",
    normalize: NormalizeOption = True,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """Rank words by their distance from the others. The first is the odd one."""
    options = {"metric": metric, "normalize": normalize, "subwords": subwords}
    _show(_ask("odd_one_out", model, json, words=words, **options), "distances")


@commands.command()
def context(
    model: ModelArgument,
    words: WordsArgument,
    k: CountOption = 10,
    subwords: SubwordsOption = True,
    json: JsonOption = False,
) -> None:
    """List the words likeliest to stand around some words."""
    _show(_ask("context", model, json, words=words, k=k, subwords=subwords), "predictions")


def _ask(route: str, model: str, json: bool, *more: dict[str, Any], **fields: Any) -> dict[str, Any] | None:
    """The answer of a route's function, for the caller to show; or None, once it is printed as JSON."""
    from wordwell.app.routes import vectors
    from wordwell.models.catalog import load_as
    from wordwell.models.vectors.vectors import WordVectors

    for value in (*fields.values(), *(value for each in more for value in each.values())):
        for word in value if isinstance(value, list) else [value]:
            if isinstance(word, str) and word != word.encode(errors="replace").decode():
                raise InputError(f"{word!a} is not valid UTF-8. Set your terminal's encoding to UTF-8.")
    answer: dict[str, Any] = vectors.routes.answerer(route)(load_as(WordVectors, model), *more, **fields)
    (print_json if json else _note_sources)(answer)
    return None if json else answer


def _filters(among: list[str] | None, exclude: list[str] | None, skip_unknown: bool) -> dict[str, Any]:
    return {"among": _expanded(among), "exclude": _expanded(exclude), "skip_unknown": skip_unknown}


def _expanded(words: list[str] | None) -> list[str] | None:
    return [each for word in words for each in _lines_of(word)] if words else None


def _lines_of(word: str) -> list[str]:
    """The lines of the file that `@FILE` names. Any other word stands for itself, as a handle such as @ann does."""
    if not (word.startswith("@") and os.path.exists(word[1:])):  # noqa: PTH110
        return [word]
    from wordwell.trainers.inputs.files import open_text

    with open_text(Path(word[1:]), "utf-8") as lines:
        return list(filter(None, map(str.strip, lines)))


def _signed(terms: list[str], *, by_position: bool) -> tuple[list[str], list[str]]:
    """The positive and negative words. Three with no sign read as "a is to b as c is to what?"."""
    parts = [part for term in terms for part in _parts(term, alone=len(terms) == 1)]
    if by_position and len(parts) == 3 and not {"+", "-"} & set(parts):
        return parts[1:], parts[:1]
    signed = [
        (sign, word) for sign, word in zip(["+", *parts], parts, strict=False) if word not in ("+", "-")
    ]
    return [word for sign, word in signed if sign != "-"], [word for sign, word in signed if sign == "-"]


def _parts(term: str, *, alone: bool) -> list[str]:
    """A sign inside a word is a hyphen, unless the term is a whole sum such as king-man+woman."""
    is_sum = alone and " " not in term and re.search(r"\w\+\w", term)
    signs = r"(?<=\w)([-+])(?=\w)" if is_sum else r"(?:^|\s)([-+])(?=\s|[^\W\d])"
    return [part.strip() for part in re.split(signs, term) if part.strip()]


def _show(answer: dict[str, Any] | None, listed: str) -> None:
    if answer:
        rows = [{name: cell for name, cell in row.items() if name != "read_as"} for row in answer[listed]]
        cells = [[cell if isinstance(cell, str) else float(cell) for cell in row.values()] for row in rows]
        print_table(list(rows[0]) if rows else ["word"], cells)


def _note_sources(answer: dict[str, Any]) -> None:
    if "sources" in answer:
        origins = [(word, source, answer["read_as"][word]) for word, source in answer["sources"].items()]
    else:
        origins = [
            (each["word"], each["source"], each["read_as"]) for each in answer.get("distances", [answer])
        ]
    for word, source, read_as in origins:
        if source not in ("vocabulary", "unknown"):
            parts = "n-grams" if source == "subwords" else "words"
            reading = f", and read as {read_as!r}" if read_as else ""
            log.info(f"{word!r} is not in the vocabulary; it was built from its {parts}{reading}.")
    if skipped := answer.get("skipped"):
        more = f" and {len(skipped) - 10:,} more" * (len(skipped) > 10)
        log.info(f"Passed over as unknown: {', '.join(map(repr, skipped[:10]))}{more}.")


def _flattened(details: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in details.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, ", ".join(map(str, value)) if isinstance(value, list) else str(value)
