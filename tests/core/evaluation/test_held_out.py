import gc
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sdsum_core import Summarizer, UsageError
from sdsum_core.evaluation.held_out import evaluate
from sdsum_core.inputs import Stories
from sdsum_core.selection import vsm
from sdsum_core.settings import Limit
from tests.helpers.newsroom import archive, timed


def test_figures_worked_by_hand(model):
    stories = Stories.of(
        [timed(["rain shut the port", "buses ran late"]), timed(["good evening", "schools will open"])],
        [["rain shut the north port"], ["schools will open"]],
    )

    found = evaluate([stories], model, ["lead"], Limit(max_sentences=1))

    assert list(found.results) == ["lead", "oracle"]
    assert found.lead.f1["rouge_1"] == pytest.approx([8 / 9, 0])
    assert found.lead.f1["rouge_2"] == pytest.approx([4 / 7, 0])
    assert found.oracle.f1["rouge_2"] == pytest.approx([4 / 7, 1])
    assert (found.lead.precision["rouge_2"], found.lead.recall["rouge_2"]) == pytest.approx((1 / 3, 1 / 4))
    assert found.lead.length == pytest.approx(
        {"ratio": (4 / 7 + 2 / 5) / 2, "words": 3, "sentences": 1, "chars": 15, "seconds": 15 / 12}
    )
    assert (found.gap_closed(found.lead), found.gap_closed(found.oracle)) == (0, 1)


def test_summary_level_rouge_l_forgives_the_order_of_sentences(model):
    stories = Stories.of([["buses ran late", "rain shut ports"]], [["rain shut ports\nbuses ran late"]])

    lead = evaluate([stories], model, ["lead"], Limit(ratio=1)).lead

    assert (lead.mean("rouge_l"), lead.mean("rouge_lsum")) == (0.5, 1)


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("limit", [{"ratio": 0.3}, {"max_sentences": 2}, {"max_chars": 60}])
def test_scores_are_those_that_summarize_gives(model, limit, unit):
    stories = archive(20, seed=1)

    found = evaluate([stories], model, ["mrle", "dpc:dbow"], Limit.given(**limit), unit)

    for label, method, vectors in (("mrle", "mrle", None), ("dpc:dbow", "dpc", "dbow")):
        summarizer = Summarizer(model, method=method, vectors=vectors, rouge_unit=unit, **limit)
        summaries, result = summarizer.summarize_stories(stories), found.results[label]
        scores = np.column_stack([result.f1[f"rouge_{metric}"] for metric in "12l"])
        assert scores == pytest.approx(summaries.rouge[:, 2::3])
        assert result.length["chars"] == pytest.approx(np.mean([len(text) for text in summaries.texts]))
        assert found.signature == summarizer.signature


def test_the_interval_is_that_of_a_paired_t_test(model):
    found = evaluate([archive(30, seed=1)], model, ["vsm"])
    result = found.results["vsm:tfidf"]

    gain = result.gain_over(found.lead)

    expected = stats.ttest_rel(result.f1["rouge_2"], found.lead.f1["rouge_2"]).confidence_interval()
    assert (gain.mean - gain.margin, gain.mean + gain.margin) == pytest.approx(tuple(expected))


def test_unasked_it_runs_each_quick_method_that_the_model_can(model):
    found = evaluate([archive(3, seed=1)], model)

    with_vectors = ["vsm", "mmr", "lsa", "mrw", "lexrank", "submodular", "dpc", "dpc-sum"]
    others = {"lead", "oracle", "ulm", "mrle", "dpc-sum:dbow"}
    assert set(found.results) == others | {f"{method}:tfidf" for method in with_vectors}
    assert found.default == "mrle"


def test_a_method_runs_once_however_it_is_spelled(model):
    names = ["DPC_sum", "dpc-sum:TFIDF", "Default", "mrle", "oracle", "lead"]

    found = evaluate([archive(3, seed=1)], model, names)

    assert list(found.results) == ["lead", "dpc-sum:tfidf", "mrle", "oracle"]
    assert found.stories == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pagerank", "no method 'pagerank'"),
        ("vsm:bert", "no vectoriser 'bert'"),
        ("mrle:dbow", "mrle takes no vectors"),
        ("vsm:glove", "the model has no glove vectors"),
        ("crf", "the model has no crf ranker"),
    ],
)
def test_a_wrong_method_is_refused_before_any_reading(model, name, message):
    with pytest.raises(UsageError, match=message):
        evaluate(iter(lambda: pytest.fail("the archive was read"), None), model, [name])


def test_training_stories_and_those_without_references_are_counted_and_left_out(model):
    fresh = archive(5, seed=1)
    renamed = replace(archive(2), keys=["2025-01-01/repeat-1", "2025-01-01/repeat-2"])
    bare = replace(archive(4, seed=2), references=[[]] * 4)

    found = evaluate([archive(12), bare, Stories.joined([renamed, fresh])], model, ["mrle"])

    assert (found.stories, found.trained_on, found.unreferenced) == (5, 14, 4)
    assert found.results["mrle"].mean() == evaluate([fresh], model, ["mrle"]).results["mrle"].mean()
    assert {example.story.keys[0] for example in found.examples} < set(fresh.keys)


def test_with_only_training_stories_it_points_to_folds(model):
    with pytest.raises(UsageError, match=r"trained on every story .*\(12\).*--folds"):
        evaluate([archive(12)], model, ["mrle"])


def test_batches_change_nothing(model):
    stories = archive(15, seed=1)

    whole = evaluate([stories], model, ["mrle"])
    apart = evaluate((stories.take([s]) for s in range(15)), model, ["mrle"])

    assert list(whole.results["mrle"].f1["rouge_lsum"]) == list(apart.results["mrle"].f1["rouge_lsum"])
    assert [(s.story.keys, s.chosen) for s in whole.examples] == [
        (s.story.keys, s.chosen) for s in apart.examples
    ]


def test_stories_are_let_go_as_it_reads_on(model):
    references, alive = [], []

    def batches():
        for seed in range(1, 9):
            stories = archive(10, seed)
            references.extend(weakref.ref(given[0]) for given in stories.references)
            yield stories
        gc.collect()
        alive.extend(filter(None, (reference() for reference in references)))

    found = evaluate(batches(), model, ["vsm"])

    assert found.stories == 80
    assert len(alive) <= 10 + len(found.examples)


def test_an_example_marks_the_sentences_as_they_were_given(model):
    stories = Stories.of(
        [["a b"], ["……", "good evening", "good evening", "port shut"]], [["a b"], ["port shut"]]
    )

    found = evaluate([stories], model, ["lead"], Limit(max_sentences=1))

    example = next(s for s in found.examples if len(s.story.texts) == 4)
    assert (example.chosen, example.rouge_2) == ({"lead": [1], "oracle": [3]}, {"lead": 0, "oracle": 1})


def test_what_a_method_does_only_the_first_time_is_not_timed(model, monkeypatch):
    costs, clock, select = iter([100, 2]), [0], vsm.select

    def slow_at_first(task):
        clock[0] += next(costs)
        return select(task)

    monkeypatch.setattr(vsm, "select", slow_at_first)
    monkeypatch.setattr(time, "process_time", lambda: clock[0])

    found = evaluate([archive(8, seed=1)], model, ["vsm"])

    assert (found.milliseconds(found.results["vsm:tfidf"]), found.lead.cpu_seconds) == (250, 0)
