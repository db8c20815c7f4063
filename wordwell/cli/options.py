"""Commands whose options are the fields of a settings class."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from wordwell.trainers.settings import CorpusSettings, flag_of

CorpusArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="CORPUS...",
        help="Files, folders or - for standard input; a text a line, plain or compressed.",
    ),
]


def with_settings(settings: type[CorpusSettings]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer the command's `**settings` as one option for each field."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = inspect.signature(command).parameters
        named = [parameter for parameter in own.values() if parameter.kind != parameter.VAR_KEYWORD]
        options = [_option(entry) for entry in fields(settings) if entry.name not in own]
        command.__signature__ = inspect.Signature([*named, *options])  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in [*named, *options]}
        return command

    return decorate


def _option(entry: Field[Any]) -> inspect.Parameter:
    flag, about = flag_of(entry), entry.metadata
    if entry.default is True or entry.type == bool | None:
        flag += f"/--no-{flag[2:]}"
    option = typer.Option(
        flag, help=about["help"], metavar=about.get("metavar"), rich_help_panel=about["group"]
    )
    kind = str | None if entry.type is Any else entry.type
    return inspect.Parameter(
        entry.name, inspect.Parameter.KEYWORD_ONLY, default=entry.default, annotation=Annotated[kind, option]
    )
