"""A new way of cutting unknown words needs one class and one line in the table of kinds."""

from dataclasses import dataclass

import numpy as np

import wordwell
from wordwell.models.vectors.subwords import SUBWORD_KINDS


@dataclass
class Letters:
    rows: np.ndarray
    verbatim, utf8_builder = False, None

    def ngrams(self, word):
        return [(letter, letter in "ab") for letter in word]

    def vectors(self, words):
        return np.float32([[word.count("a"), word.count("b")] for word in words.strings()]) @ self.rows

    def describe(self):
        return {"rows": "letters"}

    def dump(self):
        return {"kind": "letters", "rows": self.rows}

    @staticmethod
    def check(subwords, dim):
        subwords.array("rows", "float32", 2, dim)

    @classmethod
    def restore(cls, tree):
        return cls(tree["rows"])


def test_another_kind_of_subword_is_stored_and_answers(monkeypatch, tmp_path):
    monkeypatch.setitem(SUBWORD_KINDS, "letters", Letters)
    plain = wordwell.WordVectors.from_array(["x", "y"], np.eye(2))
    parts = {"tokenizer": plain.tokenizer, "training": {}, "subwords": Letters(np.float32([[3, 0], [0, 2]]))}
    wordwell.WordVectors(plain.vocabulary, plain.rows, **parts).save(tmp_path)
    model = wordwell.load(tmp_path, wordwell.WordVectors)
    assert model["abb"].tolist() == [3, 4] and model.lookup("zzz").source == "unknown"
    np.testing.assert_allclose(model.embed("abb").vectors, [[0.6, 0.8]])
