"""How often a classifier labels nonsense, and how often it labels real texts with slips in them.

python -m benchmarks.nonsense [intents trec 20ng nsmc]    `intents` is the starter; the others are trained
python -m benchmarks.nonsense trec --vectors MODEL        from the labels' names, so that the vectors alone decide
"""

import argparse
import random
import string

import wordwell
from benchmarks.classification import read

KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
SYLLABLES = [chr(point) for point in range(0xAC00, 0xD7A4)]
COMMON_SYLLABLES = [syllable for syllable in SYLLABLES if len(syllable.encode("euc-kr")) == 2]


def drawn(alphabet, shortest, longest):
    return lambda rng: "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))


def row_keys(rng):
    return drawn(rng.choice(KEY_ROWS), 3, 12)(rng)


def row_run(rng):
    row = rng.choice(KEY_ROWS)[:: rng.choice((1, 1, -1))]
    start = rng.randrange(len(row) - 2)
    return (row * 3)[start : start + rng.randint(3, 12)]


WORDS = {
    "random letters": drawn(string.ascii_lowercase, 3, 12),
    "keys of one row": row_keys,
    "home row": drawn("asdfghjkl;", 3, 12),
    "runs along a row": row_run,
    "random Hangul": drawn(SYLLABLES, 2, 5),
    "common syllables": drawn(COMMON_SYLLABLES, 2, 5),
}


def nonsense(word, rng, count):
    return [" ".join(word(rng) for _ in range(rng.randint(1, 6))) for _ in range(count)]


def misspelt(text, rng):
    """Each word of four characters or more has one of them dropped, doubled or swapped with the next."""

    def slip(word):
        at = rng.randrange(1, len(word) - 1)
        pair = word[at : at + 2]
        return word[:at] + rng.choice((pair[1], pair[0] + pair, pair[::-1])) + word[at + 2 :]

    return " ".join(slip(word) if len(word) > 3 else word for word in text.split())


def classifiers(name, vectors):
    if vectors:
        return [(name, wordwell.train_classifier(labels=["good", "bad"], vectors=vectors))]
    whole = wordwell.load(name) if name == "intents" else wordwell.train_classifier(*read(name, "train"))
    return [(name, whole), (f"{name}, compressed", wordwell.compress(whole))]


def report(name, options):
    source, rng = "clinc150" if name == "intents" else name, random.Random(options.seed)
    tests = read(source, "test")[0]
    kinds = {kind: nonsense(word, rng, options.texts) for kind, word in WORDS.items()}
    kinds |= {"test texts": tests, "misspelt": [misspelt(text, rng) for text in tests[: options.texts]]}
    for title, model in classifiers(name, options.vectors):
        shares = (sum(bool(r.label) for r in model.classify(own, 1)) / len(own) for own in kinds.values())
        print(f"| {title} |", " | ".join(f"{100 * share:.1f}" for share in shares), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["intents", "trec", "20ng", "nsmc"])
    parser.add_argument("--texts", type=int, default=2000, help="Of each kind.")
    parser.add_argument("--vectors")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Labelled, % |", " | ".join([*WORDS, "test texts", "misspelt"]), "|")
    for name in options.sets:
        report(name, options)


if __name__ == "__main__":
    main()
