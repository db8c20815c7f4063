"""One fault names the argument in Python, and the option on the command line."""

import re
from pathlib import Path

import pytest

import wordwell
from tests.command import refuse
from wordwell.cli import console


def test_each_interface_has_its_own_spelling(tmp_path):
    with pytest.raises(wordwell.InputError, match=r"^`min_count` must be a whole number"):
        wordwell.train_glove(["a b"], min_count=0)
    assert "--min-count must be" in refuse("train", "glove", "-", "--out", tmp_path / "m", "--min-count", 0)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Use `start_from='en'` or `dim=8`.", "Use --from en or --dim 8."),
        ("`start_from='My model'`, `start_from='내것'`", "--from 'My model', --from 내것"),
        ("`force=True`, `subwords=False`", "--force, --no-subwords"),
        ("`dask worker`, `compress`", "`dask worker`, `compress`"),
    ],
)
def test_values_are_spelt_as_options_take_them(monkeypatch, message, shown):
    flags = {"start_from": "--from", "dim": "--dim", "force": "--force", "subwords": "--subwords"}
    monkeypatch.setattr(console, "FLAGS", flags)
    assert console.as_options(message) == shown


def test_no_library_error_names_an_option():
    root = Path(__file__).parents[2]
    sources = [path for part in ("models", "trainers") for path in (root / part).rglob("*.py")]
    raised = re.compile(r"^( *)raise .*(?:\n\1 .*)*", re.MULTILINE)
    statements = [found[0] for path in sources for found in raised.finditer(path.read_text("utf-8"))]
    assert len(statements) > 100
    assert [statement for statement in statements if re.search(r"--[a-z]", statement)] == []
