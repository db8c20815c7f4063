"""A WordPiece or Unigram tokenizer as the kernel takes it. What it does with a character is found by trying."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import regex

from wordwell.models.arrays import Ints, empty_ints
from wordwell.models.kernels.jit import Held, pinned
from wordwell.models.kernels.scanning import ODD
from wordwell.models.kernels.texts.counting import Runs
from wordwell.models.kernels.texts.pieces import (
    LONG_PIECE,
    OPENINGS,
    POINT_BITS,
    SPELT,
    PieceModel,
    PieceRoom,
    opening,
    scan_pieces,
)
from wordwell.models.text.ngrams import HANGUL
from wordwell.models.text.pieces import Pieces, readable
from wordwell.models.text.scanning.characters import SYLLABLES, CharacterTable, joined_points
from wordwell.models.text.scanning.rooms import BLOCK_CHARACTERS, Rooms, runs_room, words_room
from wordwell.models.text.strings import StringTable, keys_of

BY_CHARACTER = {"BertNormalizer", "Precompiled", "Lowercase", "StripAccents", "NFC", "NFD", "NFKC", "NFKD"}
"""The normalisers that read no further than a character and its marks."""
BY_CLUSTER = {"Precompiled", "NFC", "NFKC"}
"""Those among them that may join a character to the one before it."""
UNKNOWN_PENALTY = 10
"""To a Unigram model, an unknown character scores so much less than the rarest piece."""
NO_LIMIT = 1 << 61

_RUNS_OF_SPACES = (" {2,}", r"\s+")
_NEIGHBOURS = ("{0}", "{0}{0}", "0 {0} 0", "\u1100{0}", "가{0}", "{0}\u1161")
"""Texts in which a character is tried. The jamo compose with others under NFC."""
_BESIDE_SPACES = ("0 {0}", "{0} 0", "0  {0}0")
"""More of them, for a character that may vanish or become a space after the text's own spaces were tidied."""
_CLUSTER = regex.compile(r"\X")


class PieceKernel:
    def __init__(self, pieces: Pieces, spec: dict[str, Any], word_sign: str) -> None:
        """`word_sign` starts each word of a Unigram model, and is empty for WordPiece."""
        model, self._engine, self._sign = spec["model"], pieces.engine, word_sign
        first, later, unknown = _unigram_ids(model, word_sign) if word_sign else _wordpiece_ids(model)
        ids, scores = np.array([*first.values(), *later.values(), unknown], np.int32), np.zeros(0)
        if word_sign:
            scores = np.array([score for _, score in model["vocab"]], np.float64)
            scores = np.append(scores[ids[:-1]], scores.min() - UNKNOWN_PENALTY)
        kinds = [step["type"] for step in steps(spec["normalizer"])]
        self._is_probed, self._reads_clusters = kinds != ["BertNormalizer"], not BY_CLUSTER.isdisjoint(kinds)
        self._spelt = lru_cache(16)(self._spelt_afresh)
        self._tidies = [self._read(text) for text in (" 0  0   0 ", " ")] == [["0"] * 3, []]
        self._table, tables = CharacterTable(self._spelling), list(map(StringTable.build, (first, later)))
        arrays = PieceModel(
            self._table.entries,
            tables[0].arrays,
            tables[1].arrays,
            ids,
            scores,
            np.array(list(map(_sizes, tables))),
            max(int(np.diff(table.arrays.offsets).max(initial=0)) for table in tables),
            min(model.get("max_input_chars_per_word", NO_LIMIT), NO_LIMIT),
            NO_LIMIT if pieces.max_pieces is None else min(pieces.max_pieces, NO_LIMIT),
            self._tidies,
        )
        self.model, self._scan, self._has_tried_syllables = Held(arrays), pinned(scan_pieces), False

    @classmethod
    def of(cls, pieces: Pieces, spec: dict[str, Any]) -> Self | None:
        """None for a tokenizer whose work the kernel cannot do."""
        normalizers, cutters, model = steps(spec["normalizer"]), steps(spec["pre_tokenizer"]), spec["model"]
        kinds = [step["type"] for step in (*cutters, model)]
        if any(token["normalized"] for token in spec["added_tokens"]) or not all(map(_is_local, normalizers)):
            return None
        if kinds == ["BertPreTokenizer", "WordPiece"]:
            return cls(pieces, spec, "") if model["unk_token"] in model["vocab"] else None
        if kinds not in (["Metaspace", "Unigram"], ["WhitespaceSplit", "Metaspace", "Unigram"]):
            return None
        sign, names = cutters[-1]["replacement"], [name for name, _ in model["vocab"]]
        is_by_word = cutters[-1].get("split", True) or not any(sign in name[1:] for name in names)
        is_plain = cutters[-1].get("prepend_scheme") == "always" and not model.get("byte_fallback")
        is_whole = sign in names and model["unk_id"] is not None
        return cls(pieces, spec, sign) if is_by_word and is_plain and is_whole else None

    def __call__(self, texts: Sequence[str]) -> tuple[Runs, list[int]]:
        """Each text's pieces, and which texts are odd and have none. This thread's next call reuses the room."""
        points, sizes = joined_points(texts)
        room = _rooms(len(points))
        odd = self._scan(self.model, room, points, sizes)
        return room.value.runs, room.value.is_odd[: len(texts)].nonzero()[0].tolist() if odd else []

    def learn(self, texts: Sequence[str]) -> bool:
        """Whether any of their characters was new. A batch in Korean brings in all of Hangul's syllables."""
        if len(texts) > 1 and not self._has_tried_syllables and any(map(HANGUL.search, texts)):
            self._has_tried_syllables, typed = True, " ".join(map(chr, SYLLABLES))
            if (read := self._read(typed)) in (typed.split(), unicodedata.normalize("NFD", typed).split()):
                self._table.entries[SYLLABLES] = list(map(_entry, read))
                self._table.learn(texts)
                return True
        return self._table.learn(texts)

    def _read(self, text: str) -> list[str]:
        """The words that the library would cut into pieces."""
        normalizer = self._engine.normalizer
        found = self._engine.pre_tokenizer.pre_tokenize_str(
            normalizer.normalize_str(text) if normalizer else text
        )
        words = [word for word, _ in found]
        return "".join(words).split(self._sign)[1:] if self._sign else words

    def _spelt_afresh(self, character: str) -> str:
        """What the character becomes, with the spaces that part it from its neighbours."""
        return " ".join(self._read(f"0{character}0"))[1:-1]

    def _spelling(self, character: str) -> int:
        if readable(character) != character or character == self._sign:
            return ODD
        spelt = self._spelt(character)
        has_marks = any(map(unicodedata.combining, spelt))  # Normalising may put them in another order.
        if len(spelt) > 3 or has_marks or "\0" in spelt or "\n" in spelt:
            return ODD
        if self._reads_clusters and len(_CLUSTER.findall(f"0{character}0")) < 3:
            return ODD
        trials = _NEIGHBOURS if spelt.isalnum() else _NEIGHBOURS + _BESIDE_SPACES
        for text in (trial.format(character) for trial in trials if self._is_probed):
            words = "".join(map(self._spelt, text)).split(" ")
            if (self._tidies or all(words)) and self._read(text) != list(filter(None, words)):
                return ODD
        return _entry(spelt)


def _entry(spelt: str) -> int:
    return SPELT | sum(ord(each) << POINT_BITS * place for place, each in enumerate(spelt))


def steps(part: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Of a normaliser or a pre-tokenizer."""
    if not part or part["type"] != "Sequence":
        return [part] if part else []
    return [
        step for inner in part.get("normalizers") or part.get("pretokenizers") or () for step in steps(inner)
    ]


def _is_local(normalizer: dict[str, Any]) -> bool:
    """Whether it changes single characters, or else only spaces."""
    if normalizer["type"] != "Replace":
        return normalizer["type"] in (*BY_CHARACTER, "Strip")
    pattern = normalizer["pattern"]
    return len(pattern.get("String", "")) == 1 or pattern.get("Regex") in _RUNS_OF_SPACES


def _wordpiece_ids(model: dict[str, Any]) -> tuple[dict[str, int], dict[str, int], int]:
    """Of the pieces that start a word, of those that go on with one, and of the unknown piece."""
    ids, sign = model["vocab"], model["continuing_subword_prefix"]
    later = {piece.removeprefix(sign): at for piece, at in ids.items() if piece.startswith(sign)}
    return ids, later, ids[model["unk_token"]]


def _unigram_ids(model: dict[str, Any], sign: str) -> tuple[dict[str, int], dict[str, int], int]:
    first, later = dict[str, int](), dict[str, int]()
    for at, (piece, _) in enumerate(model["vocab"]):
        (first if piece.startswith(sign) else later)[piece.removeprefix(sign)] = at
    return first, later, model["unk_id"]


def _sizes(pieces: StringTable) -> Ints:
    """As `PieceModel` has them."""
    stored, bits = pieces.dump(), np.zeros(OPENINGS, np.uint32)
    openings: Any = opening(keys_of(stored["text"], stored["offsets"])[0])
    sizes = np.diff(stored["offsets"]).clip(0, LONG_PIECE).astype(np.uint32)
    np.bitwise_or.at(bits, openings, np.uint32(1) << sizes)
    bits |= np.bitwise_or.reduce(np.uint32(1) << sizes[sizes < 3])
    return bits


def pieces_room(characters: int) -> PieceRoom:
    """A character is spelt as at most three. Each of those may be a piece, and so may a word's start."""
    words, most = 2 * characters, 4 * characters + 1
    return PieceRoom(
        np.empty(3 * most, np.uint8),
        empty_ints(characters),
        words_room(words),
        runs_room(characters, words),
        empty_ints(most),
        empty_ints(words + 1),
        np.empty(3 * most),
        empty_ints(3 * most, 2),
        runs_room(characters, most),
        np.empty(characters, np.bool_),
    )


_rooms = Rooms(lambda size: Held(pieces_room(size)), BLOCK_CHARACTERS + 1)
