"""Corpora with a planted answer: each text draws its words from one topic."""

import numpy as np

TOPICS, WORDS = 8, 25


def _spell(random):
    return "".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), 7))


_random = np.random.default_rng(0)
VOCABULARY = [[_spell(_random) for _ in range(WORDS)] for _ in range(TOPICS)]
TOPIC_OF = {word: topic for topic, words in enumerate(VOCABULARY) for word in words}


def texts(count=3000, length=12, seed=0, topics=range(TOPICS)):
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(2, WORDS + 2)
    picks = random.choice(WORDS, (count, length), p=chances / chances.sum())
    return [
        " ".join(VOCABULARY[t][i] for i in row)
        for t, row in zip(random.choice(topics, count), picks, strict=True)
    ]


def write(path, *arguments, **options):
    path.write_text("\n".join(texts(*arguments, **options)) + "\n", "utf-8")
    return path


def purity(model):
    """The share of each word's five nearest neighbours that are of its topic. Chance is about 0.12."""
    words = [word for word in TOPIC_OF if word in model]
    found = model.neighbors_of_each(words, 5)
    return np.mean(
        [TOPIC_OF.get(n.word) == TOPIC_OF[w] for w, near in zip(words, found, strict=True) for n in near]
    )


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}
