"""Each question as gensim, fastText or scikit-learn answers it. Methods take the fields of wordwell's routes."""

import re
from functools import cached_property

import numpy as np

TOKEN = re.compile(r"\w+(?:'\w+)?")


def tokens(text):
    return TOKEN.findall(text.lower())


def save_gensim(model, path):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(model.dim)
    vectors.add_vectors(list(model.words), model.rows[:])
    vectors.fill_norms()
    vectors.save(str(path))


def save_fasttext(corpus, pairs, folder, language):
    """The vectors are left untrained, which changes no query's work."""
    import fasttext

    path = str(folder / language)
    fasttext.train_unsupervised(str(corpus), epoch=0, thread=12, verbose=0).save_model(f"{path}.bin")
    with (folder / f"{language}.labelled").open("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {' '.join(tokens(text))}\n" for label, text in pairs)
    train_supervised(f"{path}.labelled", f"{path}-labels.bin")


def train_supervised(source, out):
    import fasttext

    fasttext.train_supervised(source, epoch=25, lr=0.5, wordNgrams=2, thread=12, verbose=0).save_model(out)


class Peer:
    def __init__(self, folder, name):
        self.folder, self.name = folder, name

    @cached_property
    def gensim(self):
        from gensim.models import KeyedVectors

        return KeyedVectors.load(str(self.folder / "peers" / self.name), mmap="r")

    @cached_property
    def fasttext(self):
        import fasttext

        if self.name == "lid":
            from benchmarks.quality import data

            return fasttext.load_model(str(data("formats/fasttext/lid.176.ftz")))
        return fasttext.load_model(str(self.folder / "peers" / f"{self.name}.bin"))

    @cached_property
    def word2vec(self):
        from gensim.models import Word2Vec

        model = Word2Vec(vector_size=self.gensim.vector_size)
        model.wv, model.syn1neg = self.gensim, np.array(self.gensim.vectors)
        return model

    @cached_property
    def tfidf(self):
        from sklearn.feature_extraction.text import TfidfVectorizer

        lines = (self.folder / f"{self.name[:2]}.tsv").read_text("utf-8").splitlines()
        vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(lines)
        return vectorizer, vectorizer.get_feature_names_out()

    def vector(self, word):
        return self.gensim[word]

    def unknown(self, word):
        return self.fasttext.get_word_vector(word)

    def subwords(self, word):
        return self.fasttext.get_subwords(word)[0]

    def vectors(self, words):
        return self.gensim[words]

    def words(self, k):
        return self.gensim.index_to_key[:k]

    def similarity(self, a, b):
        return self.gensim.similarity(a, b)

    def neighbors(self, word, exact=False, max_rank=None):
        return self.gensim.most_similar(word, restrict_vocab=max_rank)

    def neighbors_of_each(self, queries, among=None):
        if among is None:
            return [self.gensim.most_similar(word) for word in queries]
        return [[among[i] for i in self.gensim.distances(word, among).argsort()[:10]] for word in queries]

    def analogy(self, positive, negative, method="add"):
        ask = self.gensim.most_similar if method == "add" else self.gensim.most_similar_cosmul
        return ask(positive, negative)

    def odd_one_out(self, words):
        return self.gensim.rank_by_centrality(words)

    def context(self, words):
        return self.word2vec.predict_output_word(words)

    def projection(self, words):
        from sklearn.decomposition import PCA

        return np.ascontiguousarray(PCA(2).fit_transform([self.gensim.get_vector(w, True) for w in words]))

    def embed(self, input):
        return [self.fasttext.get_sentence_vector(" ".join(tokens(text))) for text in input]

    def tokenize(self, texts):
        from gensim.utils import tokenize

        return [list(tokenize(text, lowercase=True)) for text in texts]

    def classify(self, texts):
        return self.fasttext.predict(texts if self.name == "lid" else [" ".join(tokens(t)) for t in texts], 3)

    def features(self, texts, weighting):
        vectorizer, names = self.tfidf
        return [
            dict(zip(names[r.indices], r.data.tolist(), strict=True)) for r in vectorizer.transform(texts)
        ]
