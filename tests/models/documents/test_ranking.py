"""Scores against BM25's formula and plain cosines, and candidates against scoring everything."""

import math
from collections import Counter

import numpy as np
import pytest

from tests import planted
from tests.documents import ids
from wordwell.models.documents import ranking
from wordwell.models.kernels.documents.ranking import BLOCK, _key_position, list_candidates
from wordwell.models.search import indexing
from wordwell.models.vectors.vectors import WordVectors
from wordwell.trainers.documents import inverting
from wordwell.trainers.documents.indexing import index


def topic_vectors():
    rng, topics = np.random.default_rng(0), list(planted.TOPIC_OF.values())
    rows = rng.normal(size=(planted.TOPICS, 16))[topics] + rng.normal(size=(len(topics), 16))
    return WordVectors.from_array(planted.TOPIC_OF, rows)


def bm25(texts, query):
    """As a share of the most that the query could score."""
    bags = [Counter(text.split()) for text in texts]
    mean = np.mean([bag.total() for bag in bags])
    idf = {}
    for word, times in Counter(query.split()).items():
        held = sum(word in bag for bag in bags)
        idf[word] = (1 + math.log(times)) * math.log(1 + (len(bags) - held + 0.5) / (held + 0.5))
    halves = [inverting.K1 * (1 - inverting.B + inverting.B * bag.total() / mean) for bag in bags]
    scores = [
        sum(idf[w] * bag[w] / (bag[w] + half) for w in idf) for bag, half in zip(bags, halves, strict=True)
    ]
    return np.array(scores) / sum(idf.values())


def test_scores_are_bm25_and_cosines_mixed(tier, monkeypatch):
    monkeypatch.setattr(inverting, "BLOCK_PASSAGES", 32)
    monkeypatch.setattr(inverting, "SEGMENT_CHUNKS", 40)
    texts, vectors = (
        planted.texts(100, 12, topics=[0, 1]) + planted.texts(100, 5, topics=[0]),
        topic_vectors(),
    )
    collection = index(texts, vectors=vectors)
    assert collection.keywords.postings.common.size
    for query in planted.texts(4, 5, seed=1, topics=[0, 1]):
        keywords, cosines = bm25(texts, query), vectors.embed(texts).vectors @ vectors.embed(query).vectors[0]
        mixed = keywords + collection.vector_weight * (cosines - keywords)
        for mode, expected in {"keywords": keywords, "vectors": cosines, "hybrid": mixed}.items():
            hits = collection.search(query, 200, mode=mode)
            scores = [hit.score for hit in hits]

            assert scores == pytest.approx([expected[int(hit.id) - 1] for hit in hits], abs=0.01)
            assert scores == sorted(scores, reverse=True)
            assert len(hits) == np.count_nonzero(expected)
            assert collection.search(query, 3, mode=mode) == hits[:3]


@pytest.fixture(scope="module")
def large():
    texts = planted.texts(3000, 8) + [" ".join(planted.texts(300, 8, seed=2, topics=[0]))] * 2
    texts[100:3000:9] = ["without a vector"] * len(texts[100:3000:9])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "EXACT_CELLS", 0)
        records = [{"text": text, "shelf": at % 250, "half": at % 8 > 0} for at, text in enumerate(texts)]
        collection = index(records, vectors=topic_vectors())
    assert collection.describe()["vectors"]["all"]["index"]["kind"] != "exact"
    assert len(collection.passages) > ranking.FEW_PASSAGES
    return collection


@pytest.mark.parametrize(
    "options", [{}, {"mode": "vectors"}, {"mode": "keywords"}, {"where": {"half": True}}]
)
def test_candidates_hold_the_best_of_all(large, options):
    asked = planted.texts(40, 3, seed=3)
    found, best = (large.search_each(asked, exact=exact, **options) for exact in (False, True))

    assert {len(set(ids(hits))) for hits in found} == {10}
    assert np.mean([len({*ids(a)} & {*ids(b)}) for a, b in zip(found, best, strict=True)]) > 9.7


def test_a_rare_value_still_fills_k(large):
    query = planted.texts(1, 3, seed=4)[0]
    everything = large.search(query, len(large))

    assert large.search(query, where={"shelf": 7}) == [h for h in everything if h.fields["shelf"] == 7][:10]
    assert len(large.search(query, where={"shelf": 7})) == 10


def test_similar_documents_are_of_the_same_topic(large):
    def topic(text):
        return planted.TOPIC_OF[text.split()[0]]

    for own in ("1", "2", "3"):
        hits = large.similar(own)
        assert own not in ids(hits)
        assert [topic(hit.text) for hit in hits] == [topic(large.document(own).text)] * 10
    assert "3002" in ids(large.similar("3001"))


def test_ties_go_to_the_earlier_documents():
    assert ids(index(["same words"] * 3000, vectors="none").search("words", 3)) == ["1", "2", "3"]


@pytest.mark.parametrize("size", [1, 63, 130, 3001])
def test_no_passage_left_out_has_more_points_than_the_bar(tier, size):
    rng, blocks = np.random.default_rng(size), -(-size // BLOCK)
    for wanted, highest in [(1, 3), (5, 1), (5, 2), (5, 60_000), (40, 9), (size + 1, 9)]:
        points = rng.integers(highest, size=size).astype(np.uint16)
        room = np.empty(blocks, np.uint16), np.empty(blocks, np.uint32)
        found = np.empty(min(size, (BLOCK + 1) * wanted), np.int64)
        count, bar = list_candidates(points, wanted, *room, found)
        listed = found[:count].tolist()
        best = [at for at in np.argsort(-points.astype(int), kind="stable")[:wanted] if points[at]]

        assert listed == sorted({*listed, *best})
        assert points[listed].all()
        assert np.delete(points, listed).max(initial=0) <= bar


@pytest.mark.parametrize("highest", [2**64, 2**20])
def test_keys_are_found_however_they_are_spread(highest):
    keys = np.unique(np.random.default_rng(0).integers(highest, size=2000, dtype=np.uint64))
    held = keys[::2].copy().data

    assert [_key_position(held, key) for key in keys.tolist()] == [
        -1 if at % 2 else at // 2 for at in range(keys.size)
    ]
    assert _key_position(held[:0], 7) == -1
