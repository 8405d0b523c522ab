import pickle
import random

import opencc
import pytest

from sdsum_core import Sentence, Summarizer, UsageError
from sdsum_core.inputs import MAX_SENTENCE_CHARS, MAX_STORY_SENTENCES
from tests.helpers import newsroom

STORM = [
    "各位听众，晚上好，欢迎收听晚间新闻。",
    "台风今天清晨在东部沿海登陆，港口全部关闭，三千艘渔船回港避风。",
    "他说，港口关闭以后，渔船都已经回港避风。",
    "气象部门预计，台风将在明天上午离开陆地。",
    "沿海各县的学校停课一天。",
    "铁路部门取消了四十班列车。",
    "一些低洼地区的居民已经转移到体育馆。",
    "电力公司正在抢修被吹倒的线路。",
    "今天的新闻播送完了，感谢收听。",
]


def lead(sizes, **limit):
    story = [" ".join(f"w{row}x{n}" for n in range(size)) for row, size in enumerate(sizes)]
    return Summarizer(method="lead", **limit).summarize(story).indexes


@pytest.mark.parametrize(
    ("sizes", "ratio", "chosen"),
    [
        ([50, 30, 20], 0.1, [0]),  # always one sentence
        ([6, 6, 88], 0.1, [0, 1]),  # 12 is closer to 10 than 6 is
        ([6, 9, 2, 83], 0.1, [0]),  # 15 is not, and the ranking stops there
        ([6, 8, 86], 0.1, [0, 1]),  # a tie goes to the longer summary
        ([3, 3, 4], 1, [0, 1, 2]),
    ],
)
def test_a_ratio(sizes, ratio, chosen):
    assert lead(sizes, ratio=ratio) == chosen


@pytest.mark.parametrize(
    ("most", "text"), [(2, ""), (3, "Ay."), (9, "Ay."), (10, "Ay. Be so."), (15, "Far too long it")]
)
def test_max_chars_counts_the_spaces_between_sentences(most, text):
    assert (
        Summarizer(method="lead", max_chars=most).summarize(["Far too long it", "Ay.", "Be so."]).text == text
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratio": 10}, "at most 1"),
        ({"ratio": float("nan")}, "above 0"),
        ({"max_chars": 0}, "above 0"),
        ({"max_sentences": 1.5}, "whole number"),
        ({"vectors": "dbow"}, "min-risk takes no vectors"),
        ({"method": "best"}, "choose from lead"),
        ({"method": "vsm", "vectors": "glove"}, "train one with --vectors glove"),
        ({"rouge_unit": "byte"}, "char or word"),
    ],
)
def test_wrong_settings_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        Summarizer(**options)


@pytest.mark.parametrize(
    ("story", "message"),
    [
        (["好"] * (MAX_STORY_SENTENCES + 1), "50,001 sentences"),
        (["好" * (MAX_SENTENCE_CHARS + 1)], "100,001 characters"),
    ],
)
def test_wrong_stories_are_named(story, message):
    with pytest.raises(UsageError, match=message):
        Summarizer().summarize(story)


def test_max_seconds_needs_times():
    with pytest.raises(UsageError, match="start_s and end_s"):
        Summarizer(max_seconds=10).summarize(STORM)


def test_the_default_passes_over_greetings_and_dangling_sentences():
    assert Summarizer().summarize(STORM).indexes == [1]
    linked = ["接下来是一条来自东部沿海的消息。", "Good evening, and welcome to the news at six.", *STORM[1:]]
    assert Summarizer().summarize(linked).indexes == [2]
    assert Summarizer().summarize(["And finally tonight, a word on the weather.", *STORM[1:]]).indexes == [1]
    assert Summarizer().summarize(STORM[:1]).indexes == [0]
    assert Summarizer().summarize([f"大家好，{STORM[1]}", *STORM[3:]]).indexes == [0]
    assert not {0, 2, 8} & set(Summarizer(max_sentences=3).summarize(STORM).indexes)


def test_the_default_distrusts_a_badly_recognised_sentence():
    story = [Sentence(text, confidence=0.1 if row == 1 else 0.95) for row, text in enumerate(STORM)]
    assert 1 not in Summarizer().summarize(story).indexes


@pytest.mark.parametrize("method", [None, "dpc-sum"])
def test_either_script_or_both_get_the_same_choice_in_their_own_spelling(method):
    traditional = [opencc.OpenCC("s2tw").convert(text) for text in STORM]
    mixed = [pair[row % 2] for row, pair in enumerate(zip(STORM, traditional, strict=True))]
    simple, *others = Summarizer(method=method, ratio=0.3).summarize_batch(
        [STORM, traditional, mixed], [STORM[1]] * 3
    )
    for other in others:
        assert (other.indexes, other.scores, other.rouge) == (simple.indexes, simple.scores, simple.rouge)
    assert "台风" in simple.keywords
    assert "颱風" in others[0].keywords
    assert others[0].text == "".join(traditional[row] for row in simple.indexes)


def test_a_text_of_book_length():
    book = newsroom.story(random.Random(0), 5000)
    summary = Summarizer(ratio=0.1).summarize(book, ["".join(book[::10])])
    assert 0.07 < len(summary.text) / len("".join(book)) < 0.13
    assert 0.5 < summary.rouge["rouge_1_f"] <= 1


def test_a_summarizer_can_be_sent_to_another_process():
    summarizer = Summarizer(method="dpc-sum", vectors="dbow")
    expected = summarizer.summarize(STORM)
    assert pickle.loads(pickle.dumps(summarizer)).summarize(STORM) == expected


def test_half_a_character_is_named():
    with pytest.raises(UsageError, match="half a character"):
        Summarizer(method="lead").summarize(["港口\ud83d"])
