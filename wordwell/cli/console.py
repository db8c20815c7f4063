"""Results go to standard output; progress and errors go to standard error."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

ModelArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model folder, or a starter: en, ko or intents.")
]
OutOption = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace what is already there.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
EncodingOption = Annotated[str, typer.Option(help="Of the input, such as cp949 or utf-16.")]
TextColumnsOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="The column of texts. Repeat it to join several.")
]
SheetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet of a spreadsheet, or the split of a JSON file.")
]

FLAGS = {"path": "--out"}
"""The option for each Python argument. `main` adds those whose parameters have the arguments' names."""

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_BARE = re.compile(r"[\w.,/:=+-]+")
"""A value that a shell takes without quotes. `shlex` would quote Korean too."""
_ARGUMENT = re.compile(r"`(\w+)(?:='?([^`']*)'?)?`")


def as_options(message: str) -> str:
    """Messages name Python's arguments in backticks. Here `min_count=2` becomes --min-count 2."""

    def spelt(match: re.Match[str]) -> str:
        name, value = match.groups()
        if (flag := FLAGS.get(name)) is None:
            return match[0]
        if value in (None, "True", "False"):
            return f"--no-{flag[2:]}" if value == "False" else flag
        return f"{flag} {value if _BARE.fullmatch(value) else shlex.quote(value)}"

    return _ARGUMENT.sub(spelt, message)


def printable(text: str) -> str:
    """Control characters spelt out, so that text from a file cannot steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def print_json(value: Any) -> None:
    import orjson

    print(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], *, title: str | None = None) -> None:
    """Floats get four decimals; numbers are aligned to the right. Cells are never read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    listed = list(rows)
    table = Table(box=None, pad_edge=False)
    for column, header in enumerate(headers):
        numeric = bool(listed) and isinstance(listed[0][column], int | float)
        table.add_column(Text(printable(header)), justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(*(Text(f"{c:.4f}" if isinstance(c, float) else printable(str(c))) for c in row))
    if title:
        print(printable(title))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar replaces sys.stderr while it is shown.
        with suppress(BrokenPipeError):  # A run is not lost because its log has no reader.
            print(printable(as_options(self.format(record))), file=sys.stderr)


def show_progress(shown: bool) -> None:
    logger = logging.getLogger("wordwell")
    logger.setLevel(logging.INFO if shown else logging.WARNING)
    logger.handlers = [_Notes()]
    if not shown:
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # Those of a teacher's download and loading.


def fail(message: str) -> NoReturn:
    print(f"Error: {printable(as_options(message))}", file=sys.stderr)
    sys.exit(1)
