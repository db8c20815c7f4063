import bz2
import gzip
import json
import lzma
import re
import string
import tracemalloc
from collections import Counter
from random import Random
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainers.corpus.reading import decode, read
from wordwell import InputError, Tokenizer, WordVectors
from wordwell.trainers.corpus import phrases, segments, texts
from wordwell.trainers.corpus.corpus import encode
from wordwell.trainers.corpus.tally import Tally
from wordwell.trainers.settings import CorpusSettings

TEXTS = ["The cat sat, 서울에서!", "the DOG's day", "cat dog 3.14"]
TOKENS = [["the", "cat", "sat", "서울에서"], ["the", "dog's", "day"], ["cat", "dog", "3.14"]]
PLAIN = "\n".join(TEXTS)


@given(
    st.lists(st.text("abÉe\u0301한ᄀ ᅡ'’1.,+#\t\r\n\0\x1f\u00a0\ufeffΣİß我们，Ａ", max_size=40), max_size=12),
    st.sampled_from(["words", "whitespace"]),
    st.integers(1, 2),
    st.sampled_from([1, 3, 11]),
)
def test_encoding_equals_tokenising_each_text(lines, kind, min_count, threads):
    """With blocks and segments so small that every boundary is crossed."""
    lines = [*lines, "a a"]
    tokens = [Tokenizer(kind)(line) for line in lines]
    counts = {word: n for word, n in Counter(t for text in tokens for t in text).items() if n >= min_count}
    with (
        mock.patch.object(texts, "BLOCK", 7),
        mock.patch.multiple(segments, SEGMENT_CHUNKS=3, BLOCK=16, MERGED_BYTES=16),
    ):
        corpus = read(iter(lines), tokenizer=kind, min_count=min_count, threads=threads)
    assert decode(corpus) == [kept for text in tokens if (kept := [t for t in text if t in counts])]
    assert list(zip(corpus.words, corpus.counts, strict=True)) == sorted(
        counts.items(), key=lambda p: (-p[1], p[0])
    )
    model = WordVectors.from_array(corpus.words, [[1.0]] * len(corpus.words), tokenizer=corpus.tokenizer)
    assert all(word in model for word in counts)


@pytest.mark.parametrize("kind", ["words", "whitespace", "ids", "first rules"])
@pytest.mark.parametrize("keep_case", [False, True])
def test_the_kernel_cuts_plain_chunks_as_the_tokenizer_does(kind, keep_case):
    random, letters = Random(0), string.punctuation + "aZ_019가힣',.’·lL(學校" * 6 + "é\uabff\ud7a4\x7f😀のΣ"
    lines = ["".join(random.choices(letters, k=random.randint(1, 9))) for _ in range(20_000)]
    lines += ["".join(random.choices("0123,.", k=9)) for _ in range(500)]
    lines += [f"{start}{'學校' * n}{end}" for start in ("가", "가(", "a(") for end in ")가の" for n in (6, 7)]
    for c in map(chr, [*range(0xA1, 0x480), *range(0x2010, 0x2028), *range(0x3001, 0x3020)]):
        lines += [c, f"a{c}", f"{c}{c}a", f"1{c}1", f"1.{c}", f"a'{c}", f"{c}'a", f"{c}·l", f"1,000{c}"]
    tokenizer = (
        Tokenizer("words", keep_case, rules=1) if kind == "first rules" else Tokenizer(kind, keep_case)
    )
    corpus = encode(texts.read_texts(lines, tokenizer, None, "utf-8"), CorpusSettings(min_count=1), {})
    assert decode(corpus) == list(filter(None, map(tokenizer, lines)))


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("a.txt", PLAIN.encode(), {}),
        ("a.txt", b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n\r\n").encode(), {}),
        ("a.txt", PLAIN.replace("\n", "\r").encode(), {}),
        ("a.txt", PLAIN.encode("cp949"), {"encoding": "cp949"}),
        ("a.txt", PLAIN.encode("utf-16"), {"encoding": "utf-16"}),
        ("a.txt.gz", gzip.compress(PLAIN.encode()), {}),
        ("a.bz2", bz2.compress(PLAIN.encode()), {}),
        ("no-suffix", lzma.compress(PLAIN.encode()), {}),
        (
            "a.csv",
            ("id,Text\n" + "".join(f'1,"{t.replace(" ", chr(10), 1)}"\n' for t in TEXTS)).encode(),
            {"text_column": "text"},
        ),
        ("a.jsonl", "\n".join(json.dumps({"body": t}) for t in TEXTS).encode(), {"text_column": "body"}),
        ("a.jsonl", "\n".join(json.dumps({"body": t}) for t in TOKENS).encode(), {"text_column": "body"}),
    ],
    ids=range(11),
)
def test_every_kind_of_file_reads_alike(tmp_path, name, content, settings):
    (tmp_path / name).write_bytes(content)
    assert decode(read(tmp_path / name, **settings)) == TOKENS


@given(
    st.lists(
        st.sampled_from([*map(str.encode, "a é한😀\ufeff\r\n\n  <d"), b"\n</doc>\n", b"plain words "])
        | st.sampled_from(
            [b"\xed\xa0\x80", b"\xe0\x80\x80", b"\xf4\x90\x80\x80", b"\xc0\x80", b"\xed\x95", b"\x80"]
        ),
        max_size=6,
    ),
    st.integers(0, 40),
)
def test_a_file_that_is_not_decoded_reads_as_its_text(tmp_path_factory, parts, start):
    content = "첫 줄\n".encode() + b"x " * start + b"".join(parts) + b" last\nline\n"
    (path := tmp_path_factory.getbasetemp() / "undecoded.txt").write_bytes(content)
    with mock.patch.object(texts, "BLOCK", 5):
        try:
            lines = re.split("[\r\n]", content.decode())
        except UnicodeDecodeError:
            with pytest.raises(InputError, match="not valid utf-8"):
                read(path)
        else:
            assert decode(read(path, tokenizer="words")) == decode(read(lines, tokenizer="words"))


def test_a_folder_is_its_visible_files_and_texts_never_cross_them(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in zip(["1.txt", "2.txt", "sub/3.txt", ".DS_Store"], [*TEXTS, "\0"], strict=True):
        (tmp_path / name).write_text(text, "utf-8")
    WordVectors.from_array(["a"], [[1.0]]).save(tmp_path / "trained")
    assert decode(read(str(tmp_path))) == TOKENS


def test_ready_tokens_stay_as_given():
    given = [["SKU-1", "New York", "a\nb"], ["<unk>", "</s>", "__label__x"]]
    assert decode(read(iter(given))) == given


def test_a_line_longer_than_any_block_is_one_text():
    corpus = read(["ab cd " * 400_000 + "last " + "x" * 3_000_000])
    assert (corpus.texts, corpus.words, corpus.counts.tolist()) == (
        1,
        ["ab", "cd", "last"],
        [400_000, 400_000, 1],
    )


@given(st.dictionaries(st.text("a\0한", min_size=1, max_size=10), st.integers(1, 2)))
def test_tokens_are_ordered_by_count_and_then_spelling(counts):
    tally = Tally.of(
        counts := {
            prefix + word: n for word, n in counts.items() for prefix in ("", "학교에", "학교에서부터")
        }
    )
    assert tally.take(tally.order(tally.counts)).tokens() == sorted(counts, key=lambda w: (-counts[w], w))


def test_max_vocab_keeps_the_most_frequent():
    assert read([" ".join(f"w{i} " * (i + 1) for i in range(300))], max_vocab=3).words == [
        "w299",
        "w298",
        "w297",
    ]


@pytest.mark.parametrize("block", [97, 10**6])
def test_phrases_are_joined_as_the_stored_tokenizer_joins_them(block):
    lines = [
        f"a{i % 31} new york times b{i % 29} {f'new rare{i} york' * (i % 9 == 0)} c{i % 23}"
        for i in range(900)
    ]
    lines += [f"d{i % 37} e{i % 41} hong kong f{i % 43}" for i in range(300)]
    with mock.patch.object(phrases, "BLOCK", block):
        corpus = read(lines, phrases=True, min_count=2, threads=3)
    assert {"new_york", "hong_kong"} <= set(corpus.words)
    assert decode(corpus) == [[t for t in corpus.tokenizer(line) if "rare" not in t] for line in lines]
    assert Counter(t for text in decode(corpus) for t in text) == dict(
        zip(corpus.words, corpus.counts, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n...\n", "empty"),
        ("a.txt", "한국어".encode("cp949"), r"a\.txt is not valid utf-8.*`encoding`"),
        ("a.txt", "hello".encode("utf-16"), "encoding='utf-16'"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0", "binary"),
        ("a.gz", gzip.compress(PLAIN.encode() * 99)[:-20], "cut short"),
        ("a.CSV", b"id,text\n1,hello there\n", "`text_column`"),
        ("a.txt", b'{"text": "hello there"}\n', "`text_column`"),
    ],
    ids=range(8),
)
def test_unusable_files_are_refused_by_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    "source", [7, ["text", ["tokens"]], [["tokens"], "text"], [[1, 2]], [b"bytes"], ["\ud800"]]
)
def test_unusable_iterables_are_refused(source):
    with pytest.raises(InputError):
        read(source)


@pytest.mark.parametrize("kind", ["words", "whitespace"])
@pytest.mark.parametrize("seed", range(3))
def test_text_without_spaces_keeps_its_words_wherever_it_is_cut(kind, seed):
    words = ["Don’t", "1,000", "3.14", "c++", "e\u0301te\u0301", "서울에서", "co\u00adop", "❤\ufe0f", "😀"]
    words += ["我们今天喜欢苹果", "👩🏽\u200d💻"]
    random = Random(seed)
    parts = random.choices([*words, "x" * 9000, "!" * 9000], [400] * len(words) + [1, 1], k=40_000)
    line = "".join(part + random.choice(",;/、\u3000") for part in parts)
    with mock.patch.multiple(texts, BLOCK=100, OVERRUN=2 * texts.TAIL):
        corpus = read([line], tokenizer=kind)
    assert decode(corpus) == [[token for token in Tokenizer(kind)(line) if len(token) <= 256]]


@pytest.mark.parametrize("extra", [0, 1, 5])
def test_no_part_of_an_overlong_token_becomes_a_word(extra):
    tokens = ["a", "x" * (texts.BLOCK + texts.OVERRUN - 2 + extra), "b"]
    assert decode(read([tokens])) == decode(read([" ".join(tokens)])) == [["a", "b"]]


def test_kiwi_reads_a_very_long_line_in_parts_of_one_text():
    pytest.importorskip("kiwipiepy")
    sentence = "서울에서 밥을 먹었다. "
    with mock.patch.object(texts, "OVERRUN", 2 * texts.TAIL):
        corpus = read([sentence * 1500, sentence], tokenizer="kiwi")
    assert [text.count("서울") for text in decode(corpus)] == [1500, 1]


@pytest.mark.parametrize("filler", ["x", "가"])
def test_memory_does_not_follow_the_length_of_a_token(tmp_path, filler):
    def peak(millions):
        with gzip.open(tmp_path / "a.gz", "wt", 1, encoding="utf-8") as file:
            file.writelines(["a b ", *[filler * (10**6 // len(filler))] * millions, " c"])
        tracemalloc.start()
        try:
            assert {"a", "b", "c"} <= set(read(tmp_path / "a.gz").words)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40) < 1.3 * peak(10)
