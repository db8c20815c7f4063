"""`wordwell train word2vec`, `fasttext`, `glove` and `lsa`."""

from typing import Any

import typer

import wordwell
from wordwell.cli.console import OutOption
from wordwell.cli.options import CorpusArgument, with_settings
from wordwell.trainers.settings import (
    FastTextSettings,
    GloveSettings,
    LsaSettings,
    VectorSettings,
    Word2VecSettings,
)

commands = typer.Typer()


def _add(settings: type[VectorSettings], summary: str) -> None:
    @commands.command(settings.method, help=f"{summary} Settings left out are scaled to the corpus.")
    @with_settings(settings)
    def train(corpus: CorpusArgument, out: OutOption, **options: Any) -> None:
        if options.get("start_from"):
            options["start_from"] = wordwell.load(options["start_from"], verify=True)
        getattr(wordwell, f"train_{settings.method}")(corpus, out=out, **options)


_add(FastTextSettings, "Vectors of words and their n-grams: the best choice for most text.")
_add(Word2VecSettings, "Skip-gram or CBOW: the quickest, and the choice for item sequences.")
_add(GloveSettings, "Vectors fitted to co-occurrence counts.")
_add(LsaSettings, "The SVD of the TF-IDF matrix: a baseline for similarity of topic.")
