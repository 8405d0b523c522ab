import json

import pytest

from sdsum_core import Sentence, Summarizer, UsageError
from sdsum_core.settings import DEFAULT_LIMIT, Limit

# Ten sentences of 5 words, 24 characters and 2 seconds each.
STORY = [Sentence(f"boat left dock at {n}00000", 2 * n, 2 * n + 2) for n in range(10)]


def lead(story, **limits):
    return Summarizer(method="lead", **limits).summarize(story).indexes


@pytest.mark.parametrize(
    ("limits", "count"),
    [
        ({"max_sentences": 7}, 7),
        ({"ratio": 0.5, "max_sentences": 7}, 5),
        ({"ratio": 0.5, "max_sentences": 3}, 3),
        ({"ratio": 0.5, "max_chars": 49}, 2),
        ({"ratio": 0.5, "max_chars": 48}, 1),
        ({"max_sentences": 5, "max_chars": 200, "max_seconds": 8}, 4),
        ({"ratio": 0.5, "max_seconds": 1}, 0),
    ],
)
def test_the_tightest_limit_decides(limits, count):
    assert lead(STORY, **limits) == list(range(count))


def test_only_the_default_ratio_has_a_ceiling():
    talk = [f"boat {n} left the dock" for n in range(1000)]
    assert (len(lead(talk)), len(lead(talk, ratio=0.1)), len(lead(talk[:400]))) == (50, 100, 40)
    assert lead([" ".join(f"w{n}" for n in range(3000))]) == [0]


@pytest.mark.parametrize("seconds", [0, 0.001, 0.2])
def test_a_sentence_timed_too_short_to_say_takes_its_usual_time(seconds):
    story = [Sentence(" ".join(f"w{n}" for n in range(30)), 0, seconds), *STORY]
    assert lead(story, max_seconds=4) == [1, 2]
    assert lead(story, max_seconds=14) == [0, 1]


@pytest.mark.parametrize(("end", "fault"), [(3, "ends before"), (None, "lacks"), (float("inf"), "lacks")])
def test_max_seconds_refuses_senseless_times(end, fault):
    with pytest.raises(UsageError, match=f"sentence 1 of a story {fault}"):
        lead([STORY[0], Sentence("the tide turned", 9, end)], max_seconds=10)


def test_limits_as_datasets_store_them():
    assert json.dumps(Limit(max_sentences=2).to_json()) == '{"max_sentences": 2.0}'
    assert Limit.from_json({"ratio": 0.1}).ceiling_words is None
    for limit in (DEFAULT_LIMIT, Limit(ratio=0.2, max_chars=90)):
        assert Limit.from_json(limit.to_json()) == limit
