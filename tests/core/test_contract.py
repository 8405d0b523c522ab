"""What every method promises, with every vectoriser that it takes."""

import math
import random

import pytest

from sdsum_core import Model, Sentence, Summarizer
from sdsum_core.registry import METHODS, VECTORS
from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.trainer import train
from tests.helpers import newsroom

LABELS = [
    (method, vectors)
    for method, kind in METHODS.items()
    for vectors in (VECTORS if kind.takes_vectors else [None])
]
RNG = random.Random(5)
STORIES = [newsroom.timed(newsroom.story(RNG, size)) for size in (1, 2, 3, 9, 17, 40)]

pytestmark = [pytest.mark.parametrize(("method", "vectors"), LABELS), pytest.mark.xdist_group("contract")]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("vectors") / "words.txt"
    lines = [f"{word} {' '.join(f'{rng.gauss(0, 1):.3f}' for _ in range(8))}\n" for word in newsroom.WORDS]
    path.write_text(f"{len(lines)} 8\n{''.join(lines)}", encoding="utf-8")
    return train(
        [newsroom.archive(30)], TrainingOptions(tuple(VECTORS), word_vectors=path, dimensions=16), None
    ).model


@pytest.fixture(scope="module")
def reloaded(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model.save(folder)
    return Model.load(folder)


@pytest.fixture
def summaries(model, method, vectors):
    def summarize(stories, **limit):
        return Summarizer(model, method=method, vectors=vectors, **limit).summarize_batch(stories)

    return summarize


def words_in(sentences):
    return [len(sentence.text.split()) for sentence in sentences]


def test_summaries_are_verbatim_and_in_order(summaries):
    for story, summary in zip(STORIES, summaries(STORIES, ratio=0.3), strict=True):
        assert summary.indexes == sorted(set(summary.indexes)) != []
        assert summary.text == "".join(story[i].text for i in summary.indexes)
        assert len(summary.scores) == len(summary.indexes)
        assert all(map(math.isfinite, summary.scores))


@pytest.mark.parametrize("ratio", [0.01, 0.1, 0.5])
def test_a_ratio_is_approached(summaries, method, ratio):
    for story, summary in zip(STORIES, summaries(STORIES, ratio=ratio), strict=True):
        sizes = words_in(story)
        chosen, target = [sizes[i] for i in summary.indexes], ratio * sum(sizes)
        leeway = sum(sizes) / len(sizes) if method == "min-risk" else 1e-9
        assert len(chosen) == 1 or sum(chosen) - max(chosen) / 2 <= target + leeway
        assert sum(chosen) >= min(0.75 * target, target - max(sizes) / 2)


def test_max_sentences_is_met(summaries):
    assert [len(s.indexes) for s in summaries(STORIES, max_sentences=3)] == [1, 2, 3, 3, 3, 3]


@pytest.mark.parametrize("most", [30, 45, 150])
def test_max_chars_is_never_exceeded(summaries, most):
    for story, summary in zip(STORIES, summaries(STORIES, max_chars=most), strict=True):
        assert len(summary.text) <= most
        assert bool(summary.text) == any(len(sentence.text) <= most for sentence in story)
        assert summary.flags == ([] if summary.text else ["over-budget"])


@pytest.mark.parametrize("most", [2.5, 9.0])
def test_max_seconds_is_never_exceeded(summaries, most):
    for story, summary in zip(STORIES, summaries(STORIES, max_seconds=most), strict=True):
        seconds = [sentence.end_s - sentence.start_s for sentence in story]
        assert sum(seconds[i] for i in summary.indexes) <= most + 1e-9
        assert bool(summary.text) == (min(seconds) <= most)


@pytest.mark.parametrize("ratio", [None, 0.2, 0.9])
def test_limits_combine(summaries, ratio):
    got = summaries(STORIES, ratio=ratio, max_sentences=3, max_chars=130, max_seconds=10)
    for story, summary in zip(STORIES, got, strict=True):
        assert 1 <= len(summary.indexes) <= 3
        assert len(summary.text) <= 130
        assert sum(story[i].end_s - story[i].start_s for i in summary.indexes) <= 10 + 1e-9
    assert summaries(STORIES, ratio=ratio or 0.5, max_chars=10_000) == summaries(STORIES, ratio=ratio or 0.5)


def test_a_story_gets_the_same_summary_in_any_batch(summaries):
    together = summaries(STORIES)
    assert together == [summaries([story])[0] for story in STORIES]
    assert together == summaries([[], *STORIES[::-1], [Sentence("别的", features={"x": 1})]])[-2:0:-1]


def test_a_saved_model_gives_the_same_summaries(summaries, reloaded, method, vectors):
    assert Summarizer(reloaded, method=method, vectors=vectors).summarize_batch(STORIES) == summaries(STORIES)


def test_degenerate_stories(summaries):
    unknown = ["qzx vvk jjw", "wwq zzk xxj"]
    stories = [[], [""], ["……", "？！"], ["好"], unknown, ["港口今天关闭了。"] * 30, ["一", "二", "三"]]
    got = summaries(stories, max_sentences=2)
    assert [len(summary.indexes) for summary in got] == [0, 0, 0, 1, 2, 0, 2]
    assert [summary.flags for summary in got] == [["no-speech"]] * 3 + [
        [],
        [],
        ["repetition", "no-speech"],
        [],
    ]
    assert all(math.isfinite(score) for summary in got for score in summary.scores)
    assert summaries([]) == []
    assert summaries([[]])[0].text == ""


def test_recogniser_faults_change_nothing_but_the_flags(summaries):
    clean = [sentence.text for sentence in STORIES[4]]
    loop = ["请把鸡蛋放进碗里", "再加一点盐"] * 20
    faulty = ["[音乐]", *clean[:5], *loop, "", *clean[5:], "谢谢" * 30, "字幕由Amara.org社区提供"]
    expected, got = summaries([clean, faulty], ratio=0.25)
    assert (got.text, got.scores, got.keywords) == (expected.text, expected.scores, expected.keywords)
    assert (expected.flags, got.flags) == ([], ["repetition", "credits", "no-speech"])
