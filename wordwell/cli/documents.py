"""`wordwell index`, and the commands that ask a collection."""

from codecs import BOM_UTF8
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wordwell.cli.console import ForceOption, JsonOption, OutOption, print_json, print_table
from wordwell.cli.options import with_settings
from wordwell.models.errors import InputError
from wordwell.trainers.documents.settings import MIN_SCORE, IndexSettings

if TYPE_CHECKING:
    from wordwell.models.documents.collection import Collection

commands = typer.Typer()

SHOWN_CHARACTERS = 200

CollectionArgument = Annotated[str, typer.Argument(metavar="COLLECTION", help="A folder that `index` wrote.")]
CountOption = Annotated[int, typer.Option("--k", "-k", help="How many documents to show.")]
ModeOption = Annotated[
    Literal["hybrid", "keywords", "vectors"],
    typer.Option(help="Rank by keywords, by text vectors, or by both."),
]
ExactOption = Annotated[
    bool, typer.Option("--exact", help="Score every passage instead of asking the indexes.")
]


@commands.command()
@with_settings(IndexSettings)
def index(
    documents: Annotated[
        list[Path],
        typer.Argument(
            metavar="DOCUMENTS...", help="Tables, a file with a text a line, a folder of text files, or -."
        ),
    ],
    out: OutOption,
    force: ForceOption = False,
    **options: Any,
) -> None:
    """Make documents searchable."""
    from wordwell.trainers.destination import claimed
    from wordwell.trainers.documents import indexing
    from wordwell.trainers.progress import log

    with claimed(out, force):
        collection = indexing.index(documents, **options)
        collection.save(out, force=force)
    log.info("Saved %s document%s to %s.", f"{len(collection):,}", "s" * (len(collection) > 1), out)


@commands.command()
def search(
    collection: CollectionArgument,
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    k: CountOption = 10,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Only documents with this value. Repeatable."),
    ] = None,
    mode: ModeOption = "hybrid",
    exact: ExactOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the documents that best answer a query."""
    from wordwell.app.routes import documents

    text, wanted = " ".join(query), _filter(where or [])
    if (typed := " ".join([text, *(where or [])])) != typed.encode(errors="replace").decode():
        raise InputError(f"{typed!a} is not valid UTF-8. Set your terminal's encoding to UTF-8.")
    results = list(documents.search(_for_one_query(collection), [text], k, mode, wanted, exact))
    print_json({"results": results}) if as_json else _show(results[0]["hits"], text)


@commands.command()
def similar(
    collection: CollectionArgument,
    document: Annotated[str, typer.Argument(metavar="ID")],
    k: CountOption = 10,
    as_json: JsonOption = False,
) -> None:
    """List the documents that are most like one."""
    from wordwell.app.routes import documents

    answer = documents.similar(_for_one_query(collection), document, k)
    print_json(answer) if as_json else _show(answer["hits"], "")


@commands.command()
def duplicates(
    collection: CollectionArgument,
    min_score: Annotated[
        float, typer.Option(help="The least overlap of two duplicates, up to 1.")
    ] = MIN_SCORE,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="A .csv or .jsonl file; else standard output."),
    ] = None,
    force: ForceOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object instead of CSV.")] = False,
) -> None:
    """Write the groups of documents that are nearly the same text."""
    import orjson

    from wordwell.cli.classify_file import csv_bytes, destination
    from wordwell.models.storage.writing import whole_files
    from wordwell.trainers.documents import duplicates as grouping
    from wordwell.trainers.inputs.files import content_suffix
    from wordwell.trainers.inputs.tables import JSON_LINES
    from wordwell.trainers.progress import log

    files, model = destination(out, force), _load(collection)
    groups, suffix = grouping.duplicates(model, min_score), content_suffix(files[0])
    rows = [
        {"group": number, "id": own, "score": round(score, 4), "like": like}
        | {"text": _excerpt(model.document(own).text[: 10 * SHOWN_CHARACTERS], "")}
        for number, group in enumerate(groups, 1)
        for own, score, like in group
    ]
    with whole_files(files) as (file,):
        if suffix in JSON_LINES:
            file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        elif as_json or suffix == ".json":
            listed = [{"members": list(members)} for _, members in groupby(rows, itemgetter("group"))]
            file.write(orjson.dumps({"groups": listed}, option=orjson.OPT_APPEND_NEWLINE))
        else:
            file.write(BOM_UTF8 if suffix else b"")  # It tells Excel that this is UTF-8.
            file.write(csv_bytes([("group", "id", "score", "like", "text"), *map(dict.values, rows)]))
    log.info(
        "Found %s documents in %s group%s.", f"{len(rows):,}", f"{len(groups):,}", "s" * (len(groups) != 1)
    )


def _filter(conditions: list[str]) -> dict[str, Any]:
    """A column that is named twice may have either value."""
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, sign, value = condition.partition("=")
        if not sign:
            raise InputError(f"`where` takes COLUMN=VALUE, not {condition!r}.")
        wanted.setdefault(column.strip(), []).append(value)
    return wanted


def _show(hits: list[Any], query: str) -> None:
    from wordwell.trainers.progress import log

    if hits:
        print_table(
            ["id", "score", "text"], [[h["id"], h["score"], _excerpt(h["text"], query)] for h in hits]
        )
    else:
        log.info("No document matches.")


def _excerpt(passage: str, query: str) -> str:
    """One line of a passage: the part with the most of the query's words."""
    line, words = " ".join(passage.split()), set(query.lower().split())

    def matched(start: int) -> int:
        part = line[start : start + SHOWN_CHARACTERS].lower()
        return sum(len(word) for word in words if word in part)

    start = max(range(0, max(1, len(line) - SHOWN_CHARACTERS // 2), SHOWN_CHARACTERS // 4), key=matched)
    stop = start + SHOWN_CHARACTERS
    return "…" * (start > 0) + line[start:stop] + "…" * (stop < len(line))


def _for_one_query(collection: str) -> "Collection":
    """No later query would repay loading Numba, so kernels are interpreted for up to as long as that takes."""
    from wordwell.models.kernels import jit

    jit.interpreter_budget *= 5
    return _load(collection)


def _load(collection: str) -> "Collection":
    from wordwell.models.catalog import load_as
    from wordwell.models.documents.collection import Collection

    return load_as(Collection, collection)
