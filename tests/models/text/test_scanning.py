"""The scanning kernel against the tokenizer."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, models, normalizers, pre_tokenizers
from tokenizers import Tokenizer as Engine

from tests.models.formats.static_samples import KINDS, tiny_tokenizer
from wordwell import Tokenizer
from wordwell.models.text.pieces import Pieces
from wordwell.models.text.scanning.pieces import PieceScanner
from wordwell.models.text.scanning.words import Scanner
from wordwell.models.text.strings import StringTable

TOKENIZERS = [
    Tokenizer(),
    Tokenizer(keep_case=True),
    Tokenizer(rules=1),
    Tokenizer("whitespace"),
    Tokenizer("whitespace", keep_case=True),
    Tokenizer("ids"),
]
EVERYDAY = [
    *"aLl1_é한ㅋ .,'’+#·-@\"[|\n\t\0\u00a0Ａ，²Ⅷ♥😀",
    "000",
    "++",
    "1,",
    "1.",
    "A long Run of plain text from 0 to 9, aZ",
]
RARE = [*"ßİΣςאب٣中ŀⒶ‿\u0301\u1161\u11a8\u00ad\u200d\ufe0f\ufeff\ud800🏽🇰"]


def scanned(scanner, texts):
    lines = scanner(texts).tobytes().decode("utf-8", "surrogatepass")
    return [line.split() for line in lines.split("\n")[:-1]]


def texts_of(parts):
    return st.lists(st.lists(parts, max_size=12).map("".join), max_size=8)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(texts_of(st.sampled_from(EVERYDAY)), texts_of(st.sampled_from(EVERYDAY + RARE) | st.characters()))
def test_tokens_are_the_tokenizers(tier, tokenizer, everyday, others):
    texts = everyday + others
    assert scanned(Scanner(tokenizer), texts) == list(map(tokenizer, texts))


def test_everyday_text_stays_in_the_kernel(tier, monkeypatch):
    text = "Don’t e-mail Zoë@x.org: “C++” & c#, 3.14 or 1,000,0000… 서울·부산 ㅋㅋ ♥ 😀😀 Москва"
    tokens = Tokenizer()(text)
    monkeypatch.delattr(Tokenizer, "lines")
    assert scanned(Scanner(Tokenizer()), [text]) == [tokens]


def unigram(normalizer, *cutters):
    """Its pieces overlap. Sums of their scores are exact, so rounding breaks no tie."""
    words = ["▁king", "▁학교학생", "▁aLl1,", "▁queen", "k" * 40]
    parts = sorted(
        {word[at : at + size] for word in words for at in range(9) for size in (1, 2, 3, 4, 40)} - {""}
    )
    draw = random.Random(0)
    engine = Engine(
        models.Unigram([(part, -draw.randrange(64, 640) / 64) for part in ["[UNK]", *parts]], unk_id=0)
    )
    engine.normalizer, engine.pre_tokenizer = (
        normalizers.Sequence(normalizer),
        pre_tokenizers.Sequence(list(cutters)),
    )
    engine.add_special_tokens(["[UNK]"])
    return engine


SQUEEZE, SPACED = normalizers.Replace(Regex(r"\s+"), " "), normalizers.Replace(",", " , ")
UNIGRAMS = {
    "as XLM-R": ([normalizers.NFKC()], pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()),
    "as potion": ([SPACED, SQUEEZE, normalizers.Strip()], pre_tokenizers.Metaspace(split=False)),
    "stripped too soon": ([SQUEEZE, normalizers.Strip(), SPACED], pre_tokenizers.Metaspace()),
}


@cache
def pieces_of(kind):
    engine = unigram(*UNIGRAMS[kind]) if kind in UNIGRAMS else tiny_tokenizer(kind, added=())
    names = StringTable.build(map(str, range(engine.get_vocab_size())))
    pieces = Pieces.of(engine, names, 150, 12)
    return pieces, PieceScanner(pieces)


WORDS = [
    "king",
    "King",
    "ing",
    "queen",
    "café",
    "학교",
    "학생",
    "[UNK]",
    "[",
    "##",
    "k" * 101,
    "ㅋㅠ",
    " ",
    " ",
    "▁",
]


@pytest.mark.parametrize("kind", [*KINDS, *UNIGRAMS])
@settings(max_examples=30)
@given(texts_of(st.sampled_from(WORDS) | st.sampled_from(EVERYDAY + RARE)).filter(len))
def test_pieces_are_the_librarys(tier, kind, texts):
    pieces, scanner = pieces_of(kind)
    for batch in (texts, *([text] for text in texts)):
        starts, items, _ = scanner(batch)
        found = [list(map(str, items[starts[at] : starts[at + 1]])) for at in range(len(batch))]
        assert found == list(pieces.split_each(batch))
    assert bool(scanner.kernel) == (kind != "bpe")


@pytest.mark.parametrize("kind", ["wordpiece", "as XLM-R", "as potion"])
def test_everyday_pieces_stay_in_the_kernel(tier, kind, monkeypatch):
    pieces, scanner = pieces_of(kind)
    monkeypatch.delattr(PieceScanner, "_by_library")
    starts, items, _ = scanner([text := " The King,  학교에\tcafé 😀 "])
    assert list(map(str, items[: starts[1]])) == pieces.split(text)


@pytest.mark.parametrize("kind", ["wordpiece", "as XLM-R"])
def test_a_korean_batch_brings_in_every_syllable(kind):
    pieces, scanner = pieces_of.__wrapped__(kind)
    scanner(["학교", "학생"])
    texts = [chr(point) + "교" for point in range(ord("가"), ord("힣") + 1, 97)]
    (starts, items, _), odd = scanner.kernel(texts)
    assert not odd
    assert list(map(str, items[: starts[len(texts)]])) == [
        name for text in texts for name in pieces.split(text)
    ]


SIGN_FOR_SPACES = [normalizers.Strip(left=False), normalizers.Replace(Regex(" {2,}"), "▁")]


@pytest.mark.parametrize(
    ("normalizer", "cutters", "text"),
    [
        ([normalizers.NFC()], None, "\u0995\u09c7\u09be"),  # A Bengali vowel, typed as its two halves.
        ([normalizers.NFKC(), normalizers.StripAccents()], None, "e\u0301"),
        ([normalizers.Strip(), normalizers.BertNormalizer(), SQUEEZE], [pre_tokenizers.Metaspace()], "k \0"),
        (SIGN_FOR_SPACES, [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()], "k  \tk"),
    ],
)
def test_a_character_that_depends_on_its_neighbours_is_left_to_the_library(normalizer, cutters, text):
    if cutters:
        engine = unigram(normalizer, *cutters)
    else:
        ids = {"[UNK]": 0, "e": 1, "é": 2, "\u0995\u09cb": 3}
        engine = Engine(models.WordPiece(ids, unk_token="[UNK]"))
        engine.normalizer = normalizers.Sequence(normalizer)
        engine.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    names = StringTable.build(map(str, range(engine.get_vocab_size())))
    scanner = PieceScanner(Pieces.of(engine, names, None, None))
    starts, items, _ = scanner([text])
    assert scanner.kernel
    assert items[: starts[1]].tolist() == engine.encode(text).ids
