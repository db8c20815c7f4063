"""From a CSV of tickets to answers, with the real command."""

import csv
import json
import os
import subprocess

import pytest

import wordwell
from tests.command import WORDWELL, refuse, succeed
from tests.documents import TICKETS


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    with (folder / "tickets.csv").open("w", encoding="utf-8", newline="") as file:
        copy = TICKETS[0] | {"id": "=t7", "text": TICKETS[0]["text"].upper()}
        csv.writer(file).writerows([TICKETS[0], *(ticket.values() for ticket in [*TICKETS, copy])])
    notes = succeed("index", folder / "tickets.csv", "--out", folder / "tickets", "--vectors", "none").stderr
    assert "Saved 7 documents" in notes
    return folder / "tickets"


def test_search_and_similar(tickets):
    where = ["--where", "priority=1", "--where", "priority=2.5", "--where", "open=true"]
    found = json.loads(succeed("search", tickets, "refund", *where, "--json").stdout)

    assert [hit["id"] for hit in found["results"][0]["hits"]] == ["t6"]
    assert succeed("similar", tickets, "t1", "-k", 1).stdout.splitlines()[1].split()[0] == "=t7"


def test_duplicates_are_written_as_csv_that_runs_no_formula(tickets):
    rows = list(csv.DictReader(succeed("duplicates", tickets).stdout.splitlines()))

    assert [(row["group"], row["id"], row["score"]) for row in rows] == [
        ("1", "t1", "1.0"),
        ("1", "'=t7", "1.0"),
    ]


def test_evaluate(tickets, tmp_path):
    (tmp_path / "queries.csv").write_text("query,relevant\nbroken sofa,t2\nlogin,t1\n")
    rows = json.loads(succeed("evaluate", tickets, "--queries", tmp_path / "queries.csv", "--json").stdout)[
        "results"
    ]

    assert (rows[0]["measure"], rows[0]["section"], rows[0]["score"]) == ("nDCG@10", "hybrid", 0.5)


def test_the_wrong_kind_is_named(tickets):
    assert "a documents model" in refuse("neighbors", tickets, "refund")
    assert "a vectors model" in refuse("search", "en", "refund")


def test_one_query_does_not_wait_for_numba(tmp_path):
    """Scoring all of these is a little more than a program that may ask again would interpret."""
    wordwell.index([f"refund number {n}" for n in range(5000)], vectors="en").save(tmp_path / "many")
    command = [*WORDWELL, "search", tmp_path / "many", "late refund", "--exact"]
    ran = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "refund number" in ran.stdout and "numpy" in ran.stderr and "numba" not in ran.stderr
