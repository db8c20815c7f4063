"""Each route's worst inputs, for `benchmarks.limits`. A case takes the share of its limit to fill."""

import json
import random
import string
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlencode

import wordwell
from wordwell.app.http import bodies, protocol
from wordwell.app.routes import documents, requests
from wordwell.models.text.tokenizer import MAX_WORD_LENGTH

HANGUL = [chr(code) for code in range(0xAC00, 0xD7A4)]
KNOWN = wordwell.load("en").words.take(range(20_000))
BODY = 16 * 2**20
WORK = 9_500_000
"""Characters of text just within the default limit on work."""
SECONDS = 9.9
DOCUMENTS, FIELDS = 10_000, [f"f{at}" for at in range(documents.MAX_FILTERS)]


class Case(NamedTuple):
    name: str
    request: Callable[[float], bytes]
    status: int = 200


def drawn(letters, count, seed=0):
    return "".join(random.Random(seed).choices(letters, k=count))


def spaced(text, width):
    return " ".join(text[start : start + width] for start in range(0, len(text), width + 1))


TEXTS = {
    "unknown words": lambda n, seed=0: spaced(drawn(string.ascii_lowercase, n, seed), 7),
    "known words": lambda n, seed=0: " ".join(random.Random(seed).choices(KNOWN, k=n // 2))[:n],
    "long words": lambda n, seed=0: spaced(drawn(string.ascii_lowercase, n, seed), MAX_WORD_LENGTH),
    "short tokens": lambda n, seed=0: spaced(drawn(string.ascii_lowercase, n, seed), 2),
    "no spaces": lambda n, seed=0: drawn("ab.'-@/1", n, seed),
    "emoji": lambda n, seed=0: drawn("😀🎉👍🇰", n, seed),
    "combining marks": lambda n, seed=0: "a" + "\u0301" * (n // 2 - 1) + "\u0316" * (n // 2),
    "Chinese": lambda n, seed=0: drawn([chr(code) for code in range(0x4E00, 0x5600)], n, seed),
    "Hangul": lambda n, seed=0: spaced(drawn(HANGUL, n, seed), 4),
}
TEXT_ROUTES = {
    "tokenize": lambda texts: post("en/tokenize", texts=texts),
    "embeddings": lambda texts: raw("/v1/embeddings", encode({"model": "en", "input": texts})),
    "embeddings ko": lambda texts: raw("/v1/embeddings", encode({"model": "ko", "input": texts})),
    "classify": lambda texts: post("intents/classify", texts=texts),
    "explain": lambda texts: post("intents/classify", texts=texts, explain=True),
    "features": lambda texts: post("intents/features", texts=texts),
    "search": lambda texts: post("documents/search", queries=texts),
}


def encode(fields):
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()


def raw(path, body):
    return b"POST %s HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s" % (path.encode(), len(body), body)


def post(route, **fields):
    return raw(f"/v1/models/{route}", encode(fields))


def get(route, headers="", **fields):
    return f"GET /v1/models/{route}?{urlencode(fields)} HTTP/1.1\r\nHost: a\r\n{headers}\r\n".encode()


def part(limit, share):
    return max(1, int(limit * share))


def text_cases():
    """One text up to its limit, and then batches up to the limit on work."""
    for route, ask in TEXT_ROUTES.items():
        for kind, text in TEXTS.items():
            yield Case(f"{route}: {kind}", lambda s, a=ask, t=text: a([t(part(requests.MAX_TEXT_LENGTH, s))]))
    for route, kind, total in [
        ("tokenize", "emoji", BODY // 4 - 100),
        ("embeddings", "unknown words", WORK),
        ("embeddings ko", "Hangul", BODY // 3),
        ("classify", "unknown words", WORK * 0.85),
        ("explain", "emoji", WORK * 0.85 / 5),
        ("features", "known words", WORK / 5),
        ("search", "unknown words", WORK / 2),
        ("search", "Hangul", WORK / 2),
    ]:
        ask, text = TEXT_ROUTES[route], TEXTS[kind]
        yield Case(
            f"{route}: most work" + f", {kind}" * (route == "search"),
            lambda s, a=ask, t=text, n=total: a([t(part(n / 10, s), seed) for seed in range(10)]),
        )


def word_cases():
    def word(share=1.0, seed=0):
        """Real words run together, since gibberish is refused before any work."""
        return drawn([each for each in KNOWN[:2000] if each.isalpha()], 200, seed)[
            : part(MAX_WORD_LENGTH, share)
        ]

    def words(limit, share):
        return [word(seed=seed) for seed in range(part(limit, share))]

    def typos(share):
        return [each + "ingz" for each in KNOWN if each.isalpha() and len(each) > 6][: part(batch, share)]

    batch, k, terms = requests.MAX_BATCH, requests.MAX_K, requests.MAX_TERMS
    vector = [0.12345678901234567] * wordwell.load("en").dim
    yield Case("vector", lambda s: get("en/vector", word=word(s)))
    yield Case("subwords", lambda s: get("en/subwords", word=word(s)))
    yield Case("similarity", lambda s: get("en/similarity", a=word(s), b=word(s, 1)))
    yield Case("words", lambda s: get("en/words", k=part(k, s)))
    yield Case("terms", lambda s: get("intents/terms", k=part(k, s)))
    yield Case("neighbors", lambda s: get("en/neighbors", word=word(s), k=part(k, s)))
    yield Case("neighbors: most results", lambda s: post("en/neighbors", queries=KNOWN[: part(850, s)], k=k))
    yield Case(
        "neighbors: vectors", lambda s: post("en/neighbors", queries=[vector] * part(batch, s), exact=True)
    )
    yield Case(
        "neighbors: among",
        lambda s: post("en/neighbors", queries=KNOWN[:100], among=(KNOWN * 5)[: part(requests.MAX_AMONG, s)]),
    )
    yield Case(
        "analogy",
        lambda s: post(
            "en/analogy", positive=words(terms, s), negative=KNOWN[: part(terms, s)], method="mul", k=k
        ),
    )
    yield Case("context", lambda s: post("en/context", words=words(terms, s), k=part(k, s)))
    yield Case(
        "classify: most results", lambda s: post("intents/classify", texts=KNOWN[: part(batch, s)], k=k)
    )
    for route in ("vectors", "odd-one-out", "projection"):
        yield Case(f"{route}: long words", lambda s, r=route: post(f"en/{r}", words=words(batch, s)))
        yield Case(f"{route}: typos", lambda s, r=route: post(f"en/{r}", words=typos(s)))


def collection():
    """The longest documents that are one passage, with as many fields as a filter may name, and one of 5 MB."""
    rng = random.Random(0)
    texts = [TEXTS["known words"](2900 if at else 5_000_000, at) for at in range(DOCUMENTS)]
    rows = ({"text": text} | {name: rng.randrange(2000) for name in FIELDS} for text in texts)
    return wordwell.index(rows, vectors="en")


def document_cases(model):
    def searches(name, texts, k=10, where=None, exact=False):
        """As many of `texts` as the limits on a batch and on work allow."""
        sizes = range(1, requests.MAX_BATCH + 1)
        most = bisect(sizes, SECONDS, key=lambda size: model.search_cost(texts[:size], k, where, exact))
        fields = {"k": k, "where": where, "exact": exact}
        return Case(
            f"search: {name}", lambda s: post("documents/search", queries=texts[: part(most, s)], **fields)
        )

    def filters(share, spelt):
        values = list(map(spelt, range(part(documents.MAX_VALUES, share))))
        return post("documents/search", queries=KNOWN[:1], where=dict.fromkeys(FIELDS, values))

    def phrases(words, size):
        return [" ".join(random.Random(seed).choices(words, k=size)) for seed in range(requests.MAX_BATCH)]

    k, long_words = requests.MAX_K, [word for word in KNOWN if word.isalpha() and len(word) > 7]
    yield searches("most results", KNOWN, k)
    yield searches("most queries", phrases(KNOWN, 6))
    yield searches("most terms", phrases(KNOWN, 300))
    yield searches("typos", phrases([f"{word[:3]}q{word[3:]}q" for word in long_words], 16))
    yield searches("exact", phrases(KNOWN, 6), exact=True)
    yield searches("filtered", phrases(KNOWN, 6), where={FIELDS[0]: list(range(300))})
    yield Case("search: most filters", lambda s: filters(s, int))
    yield Case("search: long filters", lambda s: filters(s, lambda value: f"{value}" + "\u0301\u0316" * 35))
    yield Case("similar", lambda s: get("documents/similar", id=1, k=part(k, s)))
    yield Case("document", lambda s: get("documents/document", id=1))
    yield Case("documents", lambda s: get("documents/documents", k=part(k, s)))
    yield Case("fields", lambda s: get("documents/fields", k=part(k, s)))


def malformed_cases():
    """Within the limits on parsing, and refused afterwards."""
    strings, values = bodies.MAX_STRINGS - 10, bodies.MAX_VALUES - 10

    def listed(item, count):
        return raw("/v1/models/en/neighbors", b'{"queries":[%s]}' % b",".join([item] * count))

    yield Case(
        "unknown fields",
        lambda s: post("en/vectors", **{f"{i:070}": 0 for i in range(part(strings, s))}),
        400,
    )
    yield Case("many items", lambda s: listed(b'"%s"' % ("😀" + "a" * 70).encode(), part(strings, s)), 400)
    yield Case("many lists", lambda s: listed(b"[]", part(bodies.MAX_CONTAINERS - 10, s)), 400)
    yield Case("many numbers", lambda s: listed(encode([0.5] * 50_000), part(values // 50_000, s)), 400)
    yield Case("many escapes", lambda s: listed(b'"%s"' % (b'\\\\\\"' * part(BODY // 4 - 10, s)), 1), 400)
    yield Case("a long query", lambda s: get("en/vector", word="가" * part(protocol.MAX_HEAD // 10, s)), 400)
    yield Case("a long header", lambda s: get("en/words", f"A: {'a' * part(protocol.MAX_HEAD - 99, s)}\r\n"))


def cases(model):
    """`model` is the `collection` that is served."""
    return [*word_cases(), *document_cases(model), *malformed_cases(), *text_cases()]
