"""Word vectors and the questions they answer, whatever made them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from wordwell.models.arrays import Floats, Tree, top, unit
from wordwell.models.errors import InputError, WrongModelKindError
from wordwell.models.model import Model
from wordwell.models.search.search import NeighborSearch
from wordwell.models.storage.rows import Rows, storage_of
from wordwell.models.text.listing import column_of, listed_texts
from wordwell.models.text.spelling import RESPELT
from wordwell.models.text.tokenizer import Tokenizer
from wordwell.models.text.vocabulary import Vocabulary
from wordwell.models.vectors.checks import check_vectors
from wordwell.models.vectors.context import Layers
from wordwell.models.vectors.foreign import read_keys
from wordwell.models.vectors.lexicon import Lexicon, TextVectors
from wordwell.models.vectors.lookup import Lookup, Source
from wordwell.models.vectors.pooling import Pooling, Sif
from wordwell.models.vectors.questions.analogies import Analogy, Method
from wordwell.models.vectors.questions.arguments import Key, Query, Word, check_counts, finite, listed, spelt
from wordwell.models.vectors.questions.candidates import Answer, Candidates, Neighbor
from wordwell.models.vectors.questions.measures import total_distances
from wordwell.models.vectors.questions.queries import QueryReader
from wordwell.models.vectors.subwords import Subwords


class Distance(NamedTuple):
    word: str
    distance: float
    source: Source


class ContextWord(NamedTuple):
    word: str
    probability: float


class WordVectors(Model):
    kind = "vectors"
    check = staticmethod(check_vectors)

    def __init__(
        self,
        vocabulary: Vocabulary,
        rows: Rows,
        *,
        tokenizer: Tokenizer,
        training: dict[str, Any],
        subwords: Subwords | None = None,
        layers: Layers | None = None,
        pooling: Pooling | None = None,
        search: NeighborSearch | None = None,
    ) -> None:
        if len(vocabulary) != len(rows):
            raise InputError(f"There are {len(vocabulary):,} words but {len(rows):,} vectors.")
        super().__init__(tokenizer, training)
        self.vocabulary, self.rows, self.subwords, self.layers = vocabulary, rows, subwords, layers
        self.words = vocabulary.words
        self.dim: int = rows.shape[1]
        self.search = search or NeighborSearch.over(rows)
        self.lexicon = Lexicon(tokenizer, vocabulary, rows, subwords, pooling or Sif.fit(vocabulary, rows))
        self._queries = QueryReader(self.lexicon, self.search.scales)

    @classmethod
    def from_array(
        cls,
        words: Iterable[Key],
        vectors: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> Self:
        """A model of `words`, most frequent first, with one row of `vectors` each. Integers are items' ids."""
        given = list(words if isinstance(words, Mapping) else column_of(words, "words"))
        keys = list(map(spelt, given))
        rows = finite(vectors, "vectors")
        if rows.ndim != 2 or rows.size == 0:
            raise InputError(f"Vectors must be a matrix with one row a word, not of shape {rows.shape}.")
        if tokenizer is None and not any(isinstance(word, str) for word in given):
            tokenizer = Tokenizer("ids", keep_case=True)
        vocabulary, tokenizer = read_keys(Vocabulary.build(keys, counts), tokenizer)
        return cls(vocabulary, rows, tokenizer=tokenizer, training={"method": "array"})

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: Key) -> bool:
        return self.lookup(word, subwords=False).source == "vocabulary"

    def __getitem__(self, word: Key) -> Floats:
        return self.vector(word)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions, {self.training.get('method')}>"

    def lookup(self, word: Key, *, normalize: bool = False, subwords: bool = True) -> Lookup:
        """The vector of `word` with its source. An unknown word has the vector None."""
        found = self.lexicon.lookup(word if type(word) is str else spelt(word), subwords)
        return found.normalized() if normalize else found

    def vector(self, word: Word, *, normalize: bool = False, subwords: bool = True) -> Floats:
        if not isinstance(word, str):
            vector = self.lexicon.require(spelt(word), subwords)[0]
        elif (row := self.words.find(word)) >= 0:
            vector = self.rows[row]
        else:
            vector = self.lexicon.require(self.lexicon.not_a_key(word, subwords), subwords)[0]
        return unit(vector) if normalize else vector.copy()

    def vectors(self, words: Iterable[Word], *, normalize: bool = False, subwords: bool = True) -> Floats:
        """A matrix with one row for each word."""
        asked = listed(words)
        ids = self.lexicon.rows_of(asked)
        found = self.rows[ids]
        for at in (ids < 0).nonzero()[0].tolist():
            found[at] = self.vector(asked[at], subwords=subwords)
        return unit(found) if normalize else found

    def ngrams(self, word: Key) -> list[tuple[str, bool]]:
        """Each n-gram of `word`, and whether the model knows it. Empty where none would be used."""
        word = word if type(word) is str else self.lookup(word, subwords=False).word
        if self.subwords is None:
            return []
        as_typed = self.subwords.verbatim or word in self.words
        return self.subwords.ngrams(word if as_typed else self.tokenizer.normalize(word).strip())

    def embed(self, texts: str | Iterable[str], *, subwords: bool = True) -> TextVectors:
        """One unit vector for each text, by the model's pooling."""
        if self.tokenizer.kind == "keys":
            return self._embed_keys(listed_texts(texts), subwords)
        return self.lexicon.embed(listed_texts(texts), subwords)

    def similarity(self, a: Query, b: Query, *, subwords: bool = True) -> float:
        """The cosine of two words."""
        cosine = float(self._queries.direction(a, subwords)[0].dot(self._queries.direction(b, subwords)[0]))
        return max(-1.0, min(cosine, 1.0))

    def neighbors(
        self,
        query: Query,
        k: int = 10,
        *,
        exact: bool = False,
        max_rank: int | None = None,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        skip_unknown: bool = False,
        subwords: bool = True,
    ) -> Answer[Neighbor]:
        """The `k` words nearest to a word or vector by cosine. Options as in `neighbors_of_each`."""
        found = self.neighbors_of_each(
            [query],
            k,
            exact=exact,
            max_rank=max_rank,
            among=among,
            exclude=exclude,
            skip_unknown=skip_unknown,
            subwords=subwords,
        )
        return Answer.of(found[0], found.skipped)

    def neighbors_of_each(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        exact: bool = False,
        max_rank: int | None = None,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        skip_unknown: bool = False,
        subwords: bool = True,
    ) -> Answer[list[Neighbor]]:
        """Neighbours for a batch, from the `max_rank` most frequent words and those `among`, less `exclude`.

        `exact` scans every row instead of asking the index. Scores are exact either way. With `skip_unknown`,
        an unknown word is listed in the answer's `skipped` and is no error. As a query it gets no neighbours.
        """
        return Answer.of(
            *self.neighbors_in_turn(queries, k, exact, max_rank, among, exclude, skip_unknown, subwords)
        )

    def neighbors_in_turn(
        self,
        queries: Iterable[Query],
        k: int,
        exact: bool,
        max_rank: int | None,
        among: Iterable[Key] | None,
        exclude: Iterable[Key] | None,
        skip_unknown: bool,
        subwords: bool,
    ) -> tuple[Iterator[list[Neighbor]], list[str]]:
        """The answers of `neighbors_of_each`, each made when it is asked for, and the words that are skipped."""
        check_counts(k=k, max_rank=max_rank)
        asked, unknown = (
            self._queries.known(listed(queries), subwords) if skip_unknown else (listed(queries), [])
        )
        directions, own = self._queries.directions(
            [q for q in asked if q is not None] if unknown else asked, subwords
        )
        candidates = Candidates.of(self.lexicon, max_rank, among, exclude, skip_unknown)
        hits = candidates.nearest(self.search, directions, k + max(map(len, own), default=0), exact)
        named = (candidates.named(self.words, found, k, rows) for found, rows in zip(hits, own, strict=True))
        answers = ([] if query is None else next(named) for query in asked) if unknown else named
        return answers, [*unknown, *candidates.skipped]

    def analogy(
        self,
        positive: Word | Iterable[Word],
        negative: Word | Iterable[Word] = (),
        k: int = 10,
        *,
        method: Method = "add",
        keep_forms: bool = False,
        exact: bool = False,
        max_rank: int | None = None,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
        skip_unknown: bool = False,
        subwords: bool = True,
    ) -> Answer[Neighbor]:
        """Words like `positive` and unlike `negative`, by 3CosAdd or by Levy and Goldberg's 3CosMul.

        Mere forms of those words, such as `kings` in king - man + woman, are left out unless `keep_forms`.
        Other options are as in `neighbors_of_each`. If every positive word is skipped, the answer is empty.
        """
        check_counts(k=k, max_rank=max_rank)
        if method not in ("add", "mul"):
            raise InputError(f"There is no analogy method {method!r}. Choose add or mul.", param="method")
        if not (liked := listed(positive)):
            raise InputError("An analogy needs at least one positive word.", param="positive")
        terms, positives, unknown = liked + listed(negative), len(liked), list[str]()
        if skip_unknown:
            known, unknown = self._queries.known(terms, subwords)
            terms = [term for term in known if term is not None]
            positives = sum(term is not None for term in known[:positives])
        directions, own = self._queries.directions(terms, subwords)
        candidates = Candidates.of(self.lexicon, max_rank, among, exclude, skip_unknown)
        found: list[Neighbor] = []
        if positives:
            keep_forms = keep_forms or not self.has_forms
            words = [
                "" if keep_forms else self._queries.spelling(*each) for each in zip(terms, own, strict=True)
            ]
            inputs = {row for ids in own for row in ids}
            analogy = Analogy(words, directions, positives)
            found = analogy.solve(
                self.lexicon, analogy.ranking(self.search, candidates, method, exact), candidates, inputs, k
            )
        return Answer.of(found, [*unknown, *candidates.skipped])

    @property
    def has_forms(self) -> bool:
        """Whether keys that differ by an ending are forms of one word. Those of items are not."""
        return self.tokenizer.kind not in ("ids", "keys")

    def odd_one_out(
        self,
        words: Iterable[Word],
        *,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        normalize: bool = True,
        subwords: bool = True,
    ) -> list[Distance]:
        """Each word's mean distance to the others, farthest first: the first word is the odd one."""
        found = [w if isinstance(w, Lookup) else self.lookup(w, subwords=subwords) for w in listed(words)]
        if len(found) < 3:
            raise InputError("Finding the odd one out takes at least three words.", param="words")
        if metric not in ("euclidean", "cosine"):
            raise InputError(f"There is no metric {metric!r}. Choose euclidean or cosine.", param="metric")
        if normalize or metric == "cosine":
            points = self._queries.directions(found, subwords)[0].astype(np.float64)
        else:
            points = np.array([self.vector(word, subwords=subwords) for word in found], np.float64)
        totals = total_distances(points, cosine=metric == "cosine")
        means = (totals / (len(found) - 1)).tolist()
        return [Distance(found[i].word, means[i], found[i].source) for i in top(totals, len(found)).tolist()]

    def context(
        self, words: Word | Iterable[Word], k: int = 10, *, subwords: bool = True
    ) -> list[ContextWord]:
        """The `k` words that the output layer finds likeliest around `words`."""
        check_counts(k=k)
        if self.layers is None:
            raise WrongModelKindError(
                "This model has no output layer to predict from. Only word2vec and fastText models trained "
                "by wordwell have one, and `compress` keeps it only with `context_words`.",
                param="model",
            )
        trained = self.layers.input
        found = [self.lexicon.require(word, subwords) for word in listed(words)]
        if not found:
            raise InputError("Predicting a context takes at least one word.", param="words")
        inputs = [
            _mean([trained[row] for row in ids]) if trained is not None and ids else v for v, ids in found
        ]
        best, probabilities = self.layers.likeliest(_mean(inputs), k)
        return list(map(ContextWord, self.words.take(best.tolist()), probabilities.tolist()))

    def indexed(self) -> Self:
        twin = copy(self)
        twin.search = self.search.indexed()
        return twin

    def warm(self) -> None:
        super().warm()
        self.search.warm()
        if self.subwords and not self.subwords.verbatim:
            _ = self.lexicon.letters

    def lookup_cost(self, words: Sequence[str]) -> float:
        """Any word may turn out to need its n-grams. One that does is searched for a lookalike, in a phrase too."""
        respelt = [w for w in words if self.subwords and len(w) >= RESPELT.start and w not in self.words]
        return self.reading_cost(words) + sum(map(len, respelt)) * 5e-6

    def _embed_keys(self, texts: list[str], subwords: bool) -> TextVectors:
        """Each text is one item, whose key may hold spaces."""
        keys = [self.tokenizer.normalize(text).strip() for text in texts]
        vectors = self.lexicon.pooling.finish(self.lexicon.weighted(keys, subwords))
        return TextVectors(vectors, [int(bool(key)) for key in keys], [float(v.any()) for v in vectors])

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
        layers = self.layers.dump() if self.layers else None
        order = dict.fromkeys(
            ("vocabulary", "vectors", "subwords", "layers")
        )  # A model's version depends on it.
        return order | self.lexicon.dump("vectors") | {"layers": layers, "search": self.search.dump()}

    @classmethod
    def restore(cls, tree: Tree) -> Self:
        lexicon = Lexicon.restore(tree, "vectors")
        return cls(
            lexicon.vocabulary,
            lexicon.rows,
            tokenizer=lexicon.tokenizer,
            training=tree["training"],
            subwords=lexicon.subwords,
            layers=tree["layers"] and Layers.restore(tree["layers"]),
            pooling=lexicon.pooling,
            search=NeighborSearch.restore(tree["search"], lexicon.rows),
        )


def _mean(vectors: list[Floats]) -> Floats:
    return vectors[0] if len(vectors) == 1 else np.asarray(sum(vectors[1:], vectors[0]) / len(vectors))
