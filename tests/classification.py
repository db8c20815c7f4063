"""Labelled texts with a planted answer, for the classifier's tests."""

import random

import numpy as np

LECTURE = [
    ("Image recognition uses convolutional neural networks", "CV"),
    ("Transformer can be used for image classification task", "CV"),
    ("Language modeling uses transformer", "NLP"),
    ("Document classification task is language task", "NLP"),
]
TOPICS = {
    "weather": ["rain", "sunny", "forecast", "umbrella", "cloudy", "storm"],
    "banking": ["balance", "transfer", "account", "deposit", "savings", "loan"],
    "음식": ["김치찌개", "맛있는", "배달", "식당", "메뉴를", "점심"],
}
FILLER = ["the", "my", "please", "today", "what", "is", "오늘", "좀", "about", "now,", "tell", "me!"]


def planted(count, seed=0, noise=0.0, topics=TOPICS):
    """Each text has two words of its topic among filler. A share `noise` of them get a random label."""
    rng = random.Random(seed)
    pairs = []
    for _ in range(count):
        label = rng.choice(list(topics))
        words = rng.sample(topics[label], 2) + rng.sample(FILLER, 4)
        rng.shuffle(words)
        pairs.append((" ".join(words), rng.choice(list(topics)) if rng.random() < noise else label))
    return pairs


def probabilities(model, texts):
    """Texts by labels, in the order of `model.labels`."""
    results = model.classify(texts, len(model.labels))
    return np.array([[dict(result.predictions)[label] for label in model.labels] for result in results])


def accuracy(model, pairs):
    results = model.classify([text for text, _ in pairs])
    return np.mean([result.label == label for result, (_, label) in zip(results, pairs, strict=True)])
