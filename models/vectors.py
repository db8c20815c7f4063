"""Word vectors and the questions they answer, whatever made them."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wordwell.models.arrays import Floats, Ints, Tree, blocks, lengths, top, unit
from wordwell.models.context import Layers
from wordwell.models.errors import InputError, WrongModelKindError
from wordwell.models.lexicon import Lexicon, Lookup, Source, TextVectors
from wordwell.models.model import Model
from wordwell.models.rows import Rows, dump_rows, restore_rows, storage_of
from wordwell.models.search import Hits, NeighborSearch
from wordwell.models.sif import Sif
from wordwell.models.subwords import Subwords, restore_subwords
from wordwell.models.tokenizer import Tokenizer
from wordwell.models.vocabulary import Vocabulary

Word: TypeAlias = str | Lookup
"""A word as typed, or the result of `lookup`, for callers that also want its source."""
Query: TypeAlias = Word | Sequence[float] | Floats


class Neighbor(NamedTuple):
    word: str
    score: float


class Distance(NamedTuple):
    word: str
    distance: float
    source: Source


class ContextWord(NamedTuple):
    word: str
    probability: float


class WordVectors(Model):
    kind = "vectors"

    def __init__(
        self,
        vocabulary: Vocabulary,
        rows: Rows,
        *,
        tokenizer: Tokenizer,
        training: dict[str, Any],
        subwords: Subwords | None = None,
        layers: Layers | None = None,
        sif: Sif | None = None,
        search: NeighborSearch | None = None,
    ) -> None:
        if len(vocabulary) != len(rows):
            raise InputError(f"There are {len(vocabulary):,} words but {len(rows):,} vectors.")
        super().__init__(tokenizer, training)
        self.vocabulary, self.rows, self.subwords, self.layers = vocabulary, rows, subwords, layers
        self.words = vocabulary.words
        self.dim: int = rows.shape[1]
        self.search = search or NeighborSearch.over(rows)
        self.lexicon = Lexicon(tokenizer, vocabulary, rows, subwords, sif or Sif.fit(vocabulary, rows))

    @classmethod
    def from_array(
        cls,
        words: Iterable[str],
        vectors: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> Self:
        """A model of `words`, most frequent first, with one row of `vectors` each."""
        keys = list(words)
        rows = _finite(vectors, "vectors")
        if rows.ndim != 2 or rows.size == 0:
            raise InputError(f"Vectors must be a matrix with one row a word, not of shape {rows.shape}.")
        vocabulary = Vocabulary.build(keys, counts)
        tokenizer = tokenizer or Tokenizer(keep_case=any(key != key.lower() for key in keys))
        return cls(vocabulary, rows, tokenizer=tokenizer, training={"method": "array"})

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self.lookup(word, subwords=False).source == "vocabulary"

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions, {self.training.get('method')}>"

    def lookup(self, word: str, *, normalize: bool = False, subwords: bool = True) -> Lookup:
        """The vector of `word` with its source. An unknown word has the vector None."""
        found = self.lexicon.lookup(word, subwords)
        return found._replace(vector=unit(found.vector)) if normalize and found.vector is not None else found

    def vector(self, word: Word, *, normalize: bool = False, subwords: bool = True) -> Floats:
        vector, _ = self.lexicon.require(word, subwords)
        return unit(vector) if normalize else vector.copy()

    def vectors(self, words: Iterable[Word], *, normalize: bool = False, subwords: bool = True) -> Floats:
        """A matrix with one row for each word."""
        return np.array([self.vector(w, normalize=normalize, subwords=subwords) for w in _listed(words)])

    def ngrams(self, word: str) -> list[tuple[str, bool]]:
        """Each n-gram of `word`, and whether the model knows it. Empty for a model without subwords."""
        if self.subwords is None:
            return []
        as_typed = self.subwords.verbatim or word in self.words
        return self.subwords.ngrams(word if as_typed else self.tokenizer.normalize(word).strip())

    def embed(self, texts: str | Iterable[str], *, subwords: bool = True) -> TextVectors:
        """One SIF-weighted unit vector for each text."""
        return self.lexicon.embed(_listed(texts), subwords)

    def similarity(self, a: Query, b: Query, *, subwords: bool = True) -> float:
        """The cosine of two words."""
        (first, second), _ = self._directions([a, b], subwords)
        return float(np.clip(first @ second, -1, 1))

    def neighbors(self, query: Query, k: int = 10, **options: Any) -> list[Neighbor]:
        """The `k` words nearest to a word or vector by cosine. Options as in `neighbors_of_each`."""
        return self.neighbors_of_each([query], k, **options)[0]

    def neighbors_of_each(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        exact: bool = False,
        max_rank: int | None = None,
        among: Iterable[str] | None = None,
        subwords: bool = True,
    ) -> list[list[Neighbor]]:
        """Neighbours for a batch, from the `max_rank` most frequent words and the words `among` alone.

        `exact` scans every row instead of asking the index. Scores are exact either way.
        """
        _check_counts(k=k, max_rank=max_rank)
        directions, own = self._directions(queries, subwords)
        spare = max(map(len, own), default=0)
        hits = self.search.nearest(directions, k + spare, exact=exact, limit=max_rank, among=self._ids(among))
        return [self._named(found, k, skipped) for found, skipped in zip(hits, own, strict=True)]

    def analogy(
        self,
        positive: Iterable[Word],
        negative: Iterable[Word] = (),
        k: int = 10,
        *,
        method: Literal["add", "mul"] = "add",
        exact: bool = False,
        max_rank: int | None = None,
        subwords: bool = True,
    ) -> list[Neighbor]:
        """Words like `positive` and unlike `negative`, by 3CosAdd or by Levy and Goldberg's 3CosMul."""
        _check_counts(k=k, max_rank=max_rank)
        liked = _listed(positive)
        if not liked:
            raise InputError("An analogy needs at least one positive word.", param="positive")
        directions, own = self._directions(liked + _listed(negative), subwords)
        skipped = {row for ids in own for row in ids}
        if method == "mul":
            covered = blocks(min(len(self), max_rank or len(self)), self.dim)
            cosines = (self.search.block_cosines(directions, block) for block in covered)
            scores = np.concatenate([cosmul(part[: len(liked)], part[len(liked) :]) for part in cosines])
            best = top(scores, k + len(skipped))
            return self._named((best, scores[best]), k, skipped)
        if method != "add":
            raise InputError(f"There is no analogy method {method!r}. Choose add or mul.", param="method")
        target = directions[: len(liked)].sum(axis=0) - directions[len(liked) :].sum(axis=0)
        if lengths(target) < 1e-5:
            raise InputError(
                "The positive and negative words cancel out, so no word is nearest.", param="negative"
            )
        hits = self.search.nearest(unit(target)[None], k + len(skipped), exact=exact, limit=max_rank)
        return self._named(next(hits), k, skipped)

    def odd_one_out(
        self,
        words: Iterable[str],
        *,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        normalize: bool = True,
        subwords: bool = True,
    ) -> list[Distance]:
        """Each word's mean distance to the others, farthest first: the first word is the odd one."""
        found = [self.lookup(word, subwords=subwords) for word in _listed(words)]
        if len(found) < 3:
            raise InputError("Finding the odd one out takes at least three words.", param="words")
        if metric not in ("euclidean", "cosine"):
            raise InputError(f"There is no metric {metric!r}. Choose euclidean or cosine.", param="metric")
        if normalize or metric == "cosine":
            points = self._directions(found, subwords)[0].astype(np.float64)
        else:
            points = np.array([self.vector(word, subwords=subwords) for word in found], np.float64)
        own = np.einsum("ij,ij->i", points, points)
        totals = np.zeros(len(found))
        for block in blocks(len(found), len(found)):
            squares = np.maximum(own[block, None] + own - 2 * points[block] @ points.T, 0)
            # Between unit vectors, 1 - cosine is half the squared distance.
            totals[block] = (squares / 2 if metric == "cosine" else np.sqrt(squares)).sum(axis=1)
        means = totals / (len(found) - 1)
        return [Distance(found[i].word, float(means[i]), found[i].source) for i in top(means, len(found))]

    def context(
        self, words: Word | Iterable[Word], k: int = 10, *, subwords: bool = True
    ) -> list[ContextWord]:
        """The `k` words that the output layer finds likeliest around `words`."""
        _check_counts(k=k)
        if self.layers is None:
            raise WrongModelKindError(
                "This model has no output layer to predict from. Only word2vec and fastText models trained "
                "by wordwell have one, and `compress` keeps it only with --context-words.",
                param="model",
            )
        trained = self.layers.input
        found = [self.lexicon.require(word, subwords) for word in _listed(words)]
        if not found:
            raise InputError("Predicting a context takes at least one word.", param="words")
        inputs = [trained[list(ids)].mean(axis=0) if trained is not None and ids else v for v, ids in found]
        probabilities = self.layers.probabilities(np.mean(inputs, axis=0))
        return [
            ContextWord(self.words[row], float(probabilities[row])) for row in top(probabilities, k).tolist()
        ]

    def _directions(self, queries: Iterable[Query], subwords: bool) -> tuple[Floats, list[tuple[int, ...]]]:
        """Each query's unit vector, and the vocabulary rows that it names."""
        vectors, own = [], []
        for query in _listed(queries):
            if isinstance(query, str | Lookup):
                vector, ids = self.lexicon.require(query, subwords)
            else:
                vector, ids = _finite(query, "queries"), ()
                if vector.shape != (self.dim,):
                    raise InputError(
                        f"A vector must have {self.dim} values, not {vector.size}.", param="queries"
                    )
            if not vector.any():
                raise InputError("A zero vector has no direction, so it has no cosine.", param="queries")
            vectors.append(vector)
            own.append(ids)
        return unit(np.array(vectors, np.float32).reshape(-1, self.dim)), own

    def _ids(self, among: Iterable[str] | None) -> Ints | None:
        if among is None:
            return None
        ids: set[int] = set()
        for word in _listed(among):
            found = self.lookup(word, subwords=False)
            if found.source != "vocabulary":
                raise InputError(
                    f"{word!r} is not in the vocabulary, so it cannot be a neighbour.", param="among"
                )
            ids.update(found.ids)
        return np.array(sorted(ids), np.int64)

    def _named(self, hits: Hits, k: int, skipped: Iterable[int]) -> list[Neighbor]:
        pairs = zip(hits[0].tolist(), hits[1].tolist(), strict=True)
        return [Neighbor(self.words[row], score) for row, score in pairs if row not in skipped][:k]

    def _describe(self) -> dict[str, Any]:
        return {
            "words": len(self),
            "dim": self.dim,
            "storage": storage_of(self.rows),
            "subwords": self.subwords.describe() if self.subwords else None,
            "index": self.search.describe(),
            "output_layer": self.layers is not None,
        }

    def _dump(self) -> Tree:
        self.search = self.search.indexed()
        return {
            "vocabulary": self.vocabulary.dump(),
            "vectors": dump_rows(self.rows),
            "subwords": self.subwords.dump() if self.subwords else None,
            "layers": self.layers.dump() if self.layers else None,
            "sif": self.lexicon.sif.dump(),
            "search": self.search.dump(),
        }

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        rows = restore_rows(tree["vectors"])
        return cls(
            Vocabulary.restore(tree["vocabulary"]),
            rows,
            tokenizer=Tokenizer.restore(tree["tokenizer"]),
            training=tree["training"],
            subwords=tree["subwords"] and restore_subwords(tree["subwords"]),
            layers=tree["layers"] and Layers.restore(tree["layers"]),
            sif=Sif.restore(tree["sif"]),
            search=NeighborSearch.restore(tree["search"], rows),
        )


def cosmul(liked: Floats, disliked: Floats) -> Floats:
    """3CosMul from cosines, one word along the first axis. They are shifted to [0, 1] first."""
    return np.asarray(((1 + liked) / 2).prod(axis=0) / (((1 + disliked) / 2).prod(axis=0) + 1e-6))


def _listed(items: Any) -> list[Any]:
    """One word where several are allowed is a list of one, not a list of letters."""
    return [items] if isinstance(items, str | Lookup) else list(items)


def _finite(values: ArrayLike, param: str) -> Floats:
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32, order="C")
            if array.ndim and np.isfinite(lengths(array)).all():
                return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError("Vectors must be lists of finite numbers within the range of float32.", param=param)


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}.", param=name)
