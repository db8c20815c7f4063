"""The manual's examples run, and it names every option."""

import json
import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
import typer

from tests import planted
from tests.app.server import serving
from tests.command import succeed
from wordwell.app.settings import Settings
from wordwell.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]}
README, MANUAL = PAGES[ROOT / "README.md"], "\n".join(PAGES.values())


def python_of(page):
    return re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]


def test_the_readme_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("\n".join([*planted.texts(300), "Seoul is a city"]))
    Path("tickets.csv").write_text(
        "text,label\n"
        + "".join(f"my card was charged {n},billing\nthe app crashed {n},bug\n" for n in range(9))
    )
    *commands, serve = [
        shlex.split(line, comments=True)[1:] for line in re.findall(r"^wordwell .*", README, re.MULTILINE)
    ]
    for arguments in commands:
        if "trained/distilled" not in arguments:  # That needs torch, so scripts/check_distill.sh runs it.
            succeed(*arguments)
    exec(python_of(README))
    route, body, shown = re.search(r"\$ curl 127.0.0.1:8000(\S+) -d '(.*)'\n(.*)", README).groups()
    with serving(*serve[1:], "--starter") as server:
        assert {"mine", "tickets", "archive"} <= {
            model["id"] for model in server.get("/v1/models").json()["data"]
        }
        answer = server.post(route, content=body).json()
    expected = json.loads(shown)
    expected["neighbors"][0]["score"] = pytest.approx(expected["neighbors"][0]["score"], abs=1e-5)
    assert answer == expected


def test_the_python_page_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(python_of(PAGES[ROOT / "docs/python.md"]))
    assert Path("trained/tiny/model.json").exists()


def options_of(command):
    yield from ([*p.opts, *p.secondary_opts] for p in command.params if p.opts[0].startswith("-"))
    for child in getattr(command, "commands", {}).values():
        yield from options_of(child)


def test_every_option_and_variable_is_documented():
    named = set(re.findall(r"(?<![\w-])(?:--?[a-z][\w-]*|WORDWELL_\w+)", MANUAL))
    variables = [[f"WORDWELL_{entry.name.upper()}"] for entry in fields(Settings)]
    options = [*options_of(typer.main.get_command(cli)), *variables]
    assert len(options) > 100
    assert {spellings[0] for spellings in options if not named & set(spellings)} == set()


def test_links_lead_to_files():
    links = [
        (path, link) for path, page in PAGES.items() for link in re.findall(r"\]\((?!http)([^)#]+)", page)
    ]
    assert [link for path, link in links if not (path.parent / link).exists()] == []
