import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest

import wordwell
from tests import planted
from tests.command import WORDWELL, refuse, succeed, wait_for

LECTURE = "I like deep learning\nI like NLP\nI enjoy flying\n"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return planted.write(tmp_path_factory.mktemp("corpus") / "topics.txt", 10_000)


def start(*arguments, **options):
    return subprocess.Popen(
        [*WORDWELL, *map(str, arguments)], **{"stderr": subprocess.PIPE, "text": True} | options
    )


def test_standard_input_trains_under_any_locale_and_prints_the_chosen_settings(tmp_path):
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = succeed(
        "train", "fasttext", "-", "--out", tmp_path / "m", input=LECTURE + "나는 NLP", env=ascii_locale
    )
    assert "--min-count 1 --dim 8" in result.stderr and not result.stdout
    assert "wordwell train distill" in result.stderr
    assert "나는" in wordwell.load(tmp_path / "m")


def test_mistakes_are_one_message_before_any_training(tmp_path, corpus):
    (tmp_path / "notes.txt").write_text("mine")
    assert "holds other files" in refuse("train", "glove", "missing.txt", "--out", tmp_path)
    assert "missing.txt does not exist" in refuse("train", "lsa", "missing.txt", "--out", tmp_path / "m")
    assert "no checkpoint" in refuse("train", "word2vec", corpus, "--out", tmp_path / "m", "--resume")
    assert "classifier" in refuse("train", "word2vec", corpus, "--out", tmp_path / "m", "--from", "intents")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_full_disk_is_one_message_and_leaves_nothing(tmp_path, corpus):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    succeed("train", "word2vec", "-", "--out", tmp_path / "warm", input=LECTURE)  # Fills Numba's cache.
    (work := tmp_path / "work").mkdir()
    assert "--work-dir" in refuse(
        "train", "glove", corpus, "--out", work / "m", "--work-dir", work, preexec_fn=limit
    )
    assert not list(work.iterdir())


def test_a_terminal_shows_a_bar_and_ctrl_c_stops_the_run(tmp_path, corpus):
    screen, terminal = pty.openpty()
    arguments = ("train", "word2vec", corpus, "--out", tmp_path / "m", "--dim", 16, "--epochs", 100_000)
    with start(*arguments, stderr=terminal, env=os.environ | {"TERM": "xterm", "COLUMNS": "150"}) as process:
        os.close(terminal)
        shown = b""
        while not all(part in shown.partition(b"Training")[2] for part in (b"words/s", b"loss", b"left")):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(("method", "flags"), [("fasttext", ["--resume"]), ("glove", [])])
def test_a_killed_run_resumes_to_the_same_bytes(tmp_path, corpus, method, flags):
    """Forgetting --resume loses nothing."""
    options = ["--dim", 16, "--epochs", 40, *(["--reproducible"] if method == "fasttext" else [])]
    command = ["train", method, corpus, *options, "--out", tmp_path / "broken"]
    with start(*command) as process:
        wait_for((tmp_path / ".broken.checkpoint.npz").exists)
        time.sleep(0.02)
        process.kill()
    assert "seed was 1, and is now 2" in refuse(*command, "--resume", "--seed", 2)
    other = planted.write(tmp_path / "other.txt", 10_000, seed=1)
    assert "text has changed" in refuse(*[other if part == corpus else part for part in command], "--resume")
    assert "Resuming in epoch" in succeed(*command, *flags).stderr
    succeed(*command[:-1], tmp_path / "whole")
    assert planted.contents(tmp_path / "broken") == planted.contents(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "other.txt", "whole"]


def test_cooccurrences_show_counts_probabilities_and_ratios():
    arguments = ["-", "--window", 1, "--word", "like", "--word", "enjoy", "--context", "I", "--json"]
    assert json.loads(succeed("cooccurrences", *arguments, input=LECTURE).stdout)["results"] == [
        {
            "context": "I",
            "counts": {"like": 2, "enjoy": 1},
            "probabilities": {"like": 0.5, "enjoy": 0.5},
            "ratio": 1,
        }
    ]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import wordwell.cli.main", {"numpy", "fastapi"}),
        ("import wordwell; wordwell.create_app()", {"numba"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    probe = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(probe, text=True).split())
