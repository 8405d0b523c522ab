import random
import re
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq
from rouge_score.rouge_scorer import RougeScorer

from sdsum_core import Reference, UsageError, rouge, rouge_batch
from tests.core.scoring.rouge_155 import CASES
from tests.helpers import newsroom

quick = settings(derandomize=True, deadline=None, max_examples=200)
TOKENIZER = SimpleNamespace(tokenize=re.compile(r"[a-z0-9]+|[\u4e00-\u9fff]").findall)
PEER = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], tokenizer=TOKENIZER)

lines = st.lists(st.sampled_from(["a", "b", "c", "ferry", "港", "口", "。"]), max_size=12).map(" ".join)
texts = st.lists(lines, max_size=4).map("\n".join)


def figures(result):
    return np.array(result[:4])


def assert_as_rouge_score(summary, reference):
    expected = list(PEER.score(reference, summary).values())
    np.testing.assert_allclose(figures(rouge(summary, reference)), expected, atol=1e-12)


def drawn(rng, tokens, kinds):
    return " ".join(f"w{rng.randrange(kinds)}" for _ in range(tokens))


@quick
@given(texts, texts)
def test_equal_to_rouge_score(summary, reference):
    assert_as_rouge_score(summary, reference)


@pytest.mark.parametrize("kinds", [2, 30, 400])
@pytest.mark.parametrize("tokens", [63, 64, 65, 128, 129, 450, 513, 1000])
def test_equal_to_rouge_score_on_lines_of_several_machine_words(tokens, kinds):
    rng = random.Random(tokens + kinds)
    summary = "\n".join(drawn(rng, size, kinds) for size in (5, 70, 140))
    assert_as_rouge_score(summary, f"{drawn(rng, tokens, kinds)}\n{drawn(rng, 9, kinds)}")


@pytest.mark.parametrize(("summary", "references", "expected"), CASES)
def test_equal_to_the_original_script(summary, references, expected):
    result = rouge(summary, references)
    np.testing.assert_allclose([result.rouge_1, result.rouge_2, result.rouge_lsum], expected, atol=1.5e-5)


def test_a_worked_example():
    result = rouge("港口今天关闭", "今天港口")
    assert result.rouge_1 == pytest.approx((4 / 6, 4 / 4, 0.8))
    assert result.rouge_2 == pytest.approx((2 / 5, 2 / 3, 0.5))
    assert (result.rouge_l.precision, result.rouge_l.recall, result.rouge_l.f1) == pytest.approx(
        (2 / 6, 0.5, 0.4)
    )


def test_the_summary_level_form_takes_the_union_of_subsequences():
    result = rouge(["c x e", "a b c y"], "a b c d e")
    assert (result.rouge_l.recall, result.rouge_lsum.recall) == (3 / 5, 4 / 5)


def test_whole_text_subsequences_are_pooled_over_references():
    assert rouge("a b c", ["c b a", "a b c d e"]).rouge_l == pytest.approx((4 / 6, 4 / 8, 8 / 14))


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    "text", ["台风逼近港口", "Паром отменён", "태풍이 항구에 접근", "أغلق الميناء اليوم", "港が 閉鎖された"]
)
def test_identical_texts_score_one_in_any_script(text, unit):
    assert (figures(rouge(text, text, unit)) == 1).all()


@pytest.mark.parametrize("unit", ["char", "word"])
def test_script_width_and_case_do_not_matter(unit):
    assert (figures(rouge("颱風逼近，ＧＰＳ訊號中斷。", "台风逼近,gps讯号中断", unit)) == 1).all()


def test_words_are_segmented_and_the_signature_says_so():
    by_char, by_word = rouge("学校关闭", "学生关闭"), rouge("学校关闭", "学生关闭", "word")
    assert (by_char.rouge_1.f1, by_word.rouge_1.f1) == (3 / 4, 1 / 2)
    assert "unit:char|" in by_char.signature
    assert "unit:word(rjieba)|" in by_word.signature


@pytest.mark.parametrize(("summary", "reference"), [("", ""), ([], "a b"), ("a b", ""), ("……", "？")])
def test_texts_without_tokens_score_zero(summary, reference):
    assert not figures(rouge(summary, reference)).any()


@pytest.mark.parametrize(
    ("summary", "references"),
    [
        (["c d", "a b"], [["a b c", "d a"]]),
        (("c d", "", "a b"), Reference("a b c\nd a")),
        ("\ufeffc d\r\na b\r\n", ["a b c\rd a"]),
    ],
)
def test_sentences_may_come_as_lines_or_lists(summary, references):
    assert rouge(summary, references) == rouge("c d\na b", "a b c\nd a")


@quick
@given(st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), max_size=5))
def test_a_batch_gives_what_single_calls_give(pairs):
    batch = rouge_batch((summary for summary, _ in pairs), (references for _, references in pairs))
    assert batch == [rouge(*pair) for pair in pairs]


def test_a_batch_of_many_parts_keeps_its_order():
    rng = random.Random(0)
    summaries, references = ([newsroom.sentence(rng, 200) for _ in range(300)] for _ in range(2))
    assert rouge_batch(summaries, references) == list(map(rouge, summaries, references, strict=False))


def test_a_book_on_one_line_needs_no_table():
    rng = random.Random(0)
    book, other = (
        "".join(chr(0x4E00 + rng.randrange(20)) for _ in range(size)) for size in (150_000, 30_000)
    )
    rouge("warm", "up")
    tracemalloc.start()
    result = rouge(other, book)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.rouge_l == result.rouge_lsum
    assert result.rouge_l.precision == LCSseq.similarity(book, other) / len(other)
    assert peak < 60e6  # the table would take 560 MB even at a bit a cell


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rouge("a", "a", "syllable"), "choose from char, word"),
        (lambda: rouge("a", []), "summary 0 has no reference"),
        (lambda: rouge(None, "a"), "a summary must be .* not NoneType"),
        (lambda: rouge("a", ["a", float("nan")]), "a reference must be .* not float"),
        (lambda: rouge(b"a", "a"), "a summary must be .* not bytes"),
        (lambda: rouge("a", {"text": "a"}), "a reference must be .* not dict"),
        (lambda: rouge_batch("ab", "ab"), "takes a list"),
        (lambda: rouge_batch(["a", "b"], ["a"]), "2 summaries but references for 1"),
        (lambda: rouge("a" * 5_000_001, "a"), "the limit is 5,000,000"),
        (lambda: rouge("a " * 250_000, "a\n" * 250_000), "would take too long"),
    ],
)
def test_a_wrong_call_names_its_cause(call, message):
    with pytest.raises(UsageError, match=message):
        call()
