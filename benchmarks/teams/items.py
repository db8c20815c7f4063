"""Filters, event logs, aligning and synonyms beside gensim, pandas and SciPy: `python -m benchmarks.teams.items`."""

import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.stats import ortho_group

import wordwell
from benchmarks.processes import WORDWELL, run
from benchmarks.serving import running
from benchmarks.survey.queries import as_json, client
from benchmarks.survey.timing import show, side_by_side
from benchmarks.teams import item_peers as peers
from tests import planted

BASKETS, EPOCHS, SYNONYM_WORDS = 100_000, 10, 5000
LOADING_SECONDS = 3
COLUMNS = {"text_column": "item", "group_column": "session", "order_column": "time"}


def prepare(folder):
    """The word vectors of `en` as float32, and a turned copy of them."""
    en = wordwell.load("en")
    words, rows = list(en.words), en.rows[:]
    for name, own in (
        ("new", rows),
        ("old", rows @ ortho_group.rvs(en.dim, random_state=0).astype(np.float32)),
    ):
        wordwell.WordVectors.from_array(words, own).save(folder / "models" / name)
        peer = KeyedVectors(en.dim)
        peer.add_vectors(words, own)
        peer.save(str(folder / f"{name}.kv"), sep_limit=0)
    return words


def requests(words):
    """By title: the route, and requests as the peer takes them. Each list holds one unknown word."""
    pick = partial(random.Random(0).sample, words)
    for route, size in (("neighbors", 1), ("analogy", 5)):
        for title, among in (("less 50", 0), ("among 5,000 less 50", 5000)):
            yield (
                f"{route} {title}",
                route,
                [
                    {"positive": pick(size), "exclude": [*pick(49), "☃"]}
                    | ({"among": [*pick(among), "☃"]} if among else {})
                    for _ in range(20)
                ],
            )


def ours(route, request):
    fields = {
        "queries" if (name, route) == ("positive", "neighbors") else name: v for name, v in request.items()
    }
    return fields | {"skip_unknown": True}


def queries(folder, words):
    model, peer = wordwell.load(folder / "models/new"), peers.load(folder)
    for title, route, asked in requests(words):
        call = model.analogy if route == "analogy" else model.neighbors_of_each
        own = (lambda fields, call=call: call(**fields), [ours(route, each) for each in asked])
        show(f"Python: {title}", *side_by_side(own, (lambda fields: peers.recommend(peer, **fields), asked)))
    peer_app = [
        "uvicorn",
        f"{peers.__name__}:app",
        "--factory",
        "--no-access-log",
        "--timeout-keep-alive",
        "600",
    ]
    with (
        running(["wordwell", "serve", str(folder / "models")], "/readyz") as (our_url, _, _),
        running(peer_app, "/docs", ITEMS=str(folder)) as (their_url, _, _),
    ):
        for title, route, asked in requests(words):
            own = [("POST", f"/v1/models/new/{route}", as_json(ours(route, each))) for each in asked]
            other = [("POST", "/recommend", as_json(each)) for each in asked]
            sides = (client(our_url), own), (client(their_url), other)
            # A new server interprets a kernel until Numba has loaded it, which takes about a second.
            side_by_side(*sides)
            time.sleep(LOADING_SECONDS)
            show(f"HTTP: {title}", *side_by_side(*sides))
    (folder / "stock").write_text("\n".join(words[::10]), "utf-8")
    command(
        "analogy among 5,000",
        folder,
        f"analogy {folder}/models/new -p tea -p milk --among @{folder}/stock --exclude sugar --skip-unknown",
        f"recommend(load('{folder}'), ['tea', 'milk'], open('{folder}/stock').read().split(), ['sugar'])",
    )


def timed(call):
    started = time.perf_counter()
    return call(), time.perf_counter() - started


def in_python(title, *calls):
    results, seconds = zip(*map(timed, calls), strict=True)
    show(f"Python: {title}", *seconds)
    return results


def command(title, folder, arguments, script):
    peer = [sys.executable, "-c", f"from {peers.__name__} import *; {script}"]
    show(
        f"Command: {title}", *(run(each, folder).seconds for each in ([*WORDWELL, *arguments.split()], peer))
    )


def event_logs(folder):
    columns, group_of = planted.events(BASKETS, groups=40, items=50, noise=0.1)
    log = pd.DataFrame(columns)
    log.to_csv(folder / "log.csv", index=False)
    log.to_parquet(folder / "log.parquet")
    wordwell.train_word2vec(log[:20_000], **COLUMNS, dim=100, epochs=1)  # Fills Numba's cache.
    for name in ("log.csv", "log.parquet"):
        model, peer = in_python(
            f"train on {len(log):,} events, {name}",
            partial(wordwell.train_word2vec, folder / name, **COLUMNS),
            partial(peers.train, folder / name, EPOCHS),
        )
        theirs = wordwell.WordVectors.from_array(peer.index_to_key, peer.vectors)
        print("  pure neighbours:", *(f"{planted.purity(each, group_of):.2%}" for each in (model, theirs)))
    options = " ".join(f"--{name.replace('_', '-')} {column}" for name, column in COLUMNS.items())
    command(
        "train, log.csv",
        folder,
        f"train word2vec {folder}/log.csv {options} --out {folder}/shop",
        f"train('{folder}/log.csv', {EPOCHS}).save('{folder}/shop.kv')",
    )


def conversions(folder):
    new, old, rules = folder / "models/new", folder / "models/old", folder / "rules"
    in_python(
        "align",
        lambda: wordwell.align(new, to=old),
        lambda: peers.align(peers.load(folder), peers.load(folder, "old")),
    )
    command(
        "align",
        folder,
        f"align {new} --to {old} --out {folder}/aligned",
        f"align(load('{folder}'), load('{folder}', 'old')).save('{folder}/aligned.kv')",
    )
    in_python(
        f"solr, {SYNONYM_WORDS:,} words",
        lambda: wordwell.export(new, rules, "solr", limit=SYNONYM_WORDS),
        lambda: peers.synonyms(peers.load(folder), rules, SYNONYM_WORDS),
    )
    command(
        f"solr, {SYNONYM_WORDS:,} words",
        folder,
        f"export {new} --format solr --limit {SYNONYM_WORDS} --out {rules} --force",
        f"synonyms(load('{folder}'), '{rules}', {SYNONYM_WORDS})",
    )
    in_python(
        "solr, variants of all words", lambda: wordwell.export(new, rules, "solr", variants=True, force=True)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        queries(Path(scratch), prepare(Path(scratch)))
        event_logs(Path(scratch))
        conversions(Path(scratch))
