"""`wordwell train`: a command for each method of training word vectors, and `classifier`."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import wordwell
from wordwell.cli.console import ForceOption, JsonOption, OutOption, print_json, print_table
from wordwell.cli.options import CorpusArgument, with_settings
from wordwell.models.errors import InputError
from wordwell.trainers.classify.settings import ClassifierSettings
from wordwell.trainers.distill.settings import TEACHER, DistillSettings
from wordwell.trainers.progress import log
from wordwell.trainers.settings import METHODS, VectorSettings

commands = typer.Typer(help="Train word vectors or a classifier.", no_args_is_help=True)

FEW_TOKENS = 1_000_000
LABELLED_FORMS = "CSV, TSV, JSON, .xlsx, Parquet, __label__ lines, a folder for each class, or -."


@commands.command()
@with_settings(DistillSettings, "The model")
def distill(
    corpus: CorpusArgument,
    teacher: Annotated[list[str], typer.Option(help=TEACHER, metavar="NAME|FOLDER|URL")],
    out: OutOption,
    **options: Any,
) -> None:
    """Vectors that imitate a transformer: the best for texts, and for a small corpus."""
    wordwell.distill(corpus, teacher=teacher, out=out, **options)


def _add(settings: type[VectorSettings]) -> None:
    @commands.command(settings.method, help=f"{settings.__doc__} Settings left out are scaled to the corpus.")
    @with_settings(settings, "The model")
    def train(corpus: CorpusArgument, out: OutOption, **options: Any) -> None:
        gc.set_threshold(500_000)  # Looking for cycles among imported objects would stop every thread.
        model = getattr(wordwell, f"train_{settings.method}")(corpus, out=out, **options)
        is_fresh_text = model.tokenizer.kind in ("words", "kiwi") and not options.get("start_from")
        if is_fresh_text and model.training["corpus"]["tokens"] < FEW_TOKENS:
            log.info(
                "This is little text to learn meanings from. With so little, try `wordwell train distill`."
            )


for method in reversed(METHODS.values()):  # So that fastText, the usual choice, comes first.
    _add(method)


@commands.command()
@with_settings(ClassifierSettings, "The model")
def classifier(
    out: OutOption,
    data: Annotated[Path | None, typer.Argument(metavar="[DATA]", help=LABELLED_FORMS)] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="In place of DATA: a label a line, with any description after a tab."
        ),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
    **options: Any,
) -> None:
    """Train a text classifier, and print its accuracy on held-out rows."""
    from wordwell.trainers.destination import claimed
    from wordwell.trainers.progress import log

    if data and labels:
        raise InputError("Give DATA or --labels, but not both. To name a column of DATA, use --label-column.")
    with claimed(out, force):
        options["class_weights"] = _class_weights(options["class_weights"] or ())
        model = wordwell.train_classifier(data, labels, **options)
        model.save(out, force=force)
    if as_json:
        print_json(model.describe())
    elif data:
        _print_held_out(model.training["held_out"], model.threshold, model.multi_label)
    log.info("Saved to %s.", out)


def _class_weights(options: Sequence[str]) -> Any:
    if list(options) == ["balanced"]:
        return "balanced"
    try:
        return {label: float(weight) for label, weight in (o.rsplit("=", 1) for o in options)} or None
    except ValueError:
        raise InputError("--class-weight is balanced, or a label and a number, such as spam=3.") from None


def _print_held_out(held_out: dict[str, Any], threshold: float | None, multi_label: bool) -> None:
    if not held_out["texts"]:
        print("No row could be held out to measure accuracy: every label has only one example.")
        return
    rows = [
        (row["threshold"], row["answered"], "-" if row["accuracy"] is None else row["accuracy"])
        for row in held_out["thresholds"]
    ]
    headers = ("threshold", "share answered", "precision" if multi_label else "accuracy")
    print_table(headers, rows, title=f"On {held_out['texts']:,} held-out rows:")
    if threshold is not None:
        print(f"Stored threshold: {threshold:.4f}")
