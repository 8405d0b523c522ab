import re
from dataclasses import replace

import pytest

from sdsum_core import UsageError
from sdsum_core.evaluation import cross_validation
from sdsum_core.evaluation.cross_validation import FoldOptions, cross_validate, options_for
from sdsum_core.evaluation.held_out import evaluate
from sdsum_core.evaluation.split import Split
from sdsum_core.inputs import Stories
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.training.options import RANKERS
from sdsum_core.training.trainer import train
from tests.helpers.newsroom import archive


@pytest.fixture
def trainings(monkeypatch):
    """What each fold learned from and started from, and its model."""
    calls = []

    def recorded(stories, options, base, report):
        stories = Stories.joined(list(stories))
        training = train([stories], options, base, report)
        calls.append((set(stories.keys), base, training.model))
        return training

    monkeypatch.setattr(cross_validation, "train", recorded)
    return calls


def named(ids, seed=1, referenced=True):
    stories = replace(archive(len(ids), seed), keys=[f"2024-05-01/{story_id}" for story_id in ids])
    return stories if referenced else replace(stories, references=[[]] * len(ids))


def test_each_story_is_scored_once_by_the_model_that_did_not_learn_from_it(trainings):
    stories, bare = archive(9, seed=1), named(["x", "y"], seed=2, referenced=False)

    found = cross_validate([stories, bare], FoldOptions(3, None), ["mrle"])

    assert (found.stories, found.unreferenced, found.trained_on) == (9, 2, 0)
    for fold, (learned, _, model) in enumerate(trainings):
        inside = stories.take(range(3 * fold, 3 * fold + 3))
        assert learned == {*stories.keys, *bare.keys} - set(inside.keys)
        expected = evaluate([inside], model, ["mrle"]).results["mrle"].f1["rouge_2"]
        assert list(found.results["mrle"].f1["rouge_2"][3 * fold : 3 * fold + 3]) == list(expected)
    assert len(trainings) == 3


@pytest.mark.parametrize(("seen", "starts_from_it"), [(0, True), (1, False)])
def test_a_base_that_has_seen_any_story_is_not_used(model, trainings, seen, starts_from_it):
    stories = Stories.joined([archive(8, seed=1), archive(12).take(range(seen))])

    found = cross_validate([stories], FoldOptions(2, model), ["vsm"])

    assert [base for _, base, _ in trainings] == [model if starts_from_it else None] * 2
    assert (found.stories, found.folds.base_had_seen) == (8 + seen, seen)


def test_default_is_each_folds_own(trainings):
    stories = archive(8, seed=1, tell=lambda rng, is_chosen: {"stress": float(is_chosen)})

    found = cross_validate([stories], FoldOptions(2, None), ["default"])

    assert found.folds.defaults == [model.settings().label for _, _, model in trainings]
    for fold, (_, _, model) in enumerate(trainings):
        own = evaluate([stories.take(range(4 * fold, 4 * fold + 4))], model, ["default"])
        scores = found.results["default"].f1["rouge_1"][4 * fold : 4 * fold + 4]
        assert list(scores) == list(own.results[own.default].f1["rouge_1"])


def test_a_copy_in_another_fold_is_no_test_but_a_rebroadcast_without_reference_costs_nothing():
    copy, rebroadcast = named(["copy"]), named(["a", "b"], referenced=False)

    found = cross_validate([archive(7, seed=1), copy, rebroadcast], FoldOptions(2, None), ["vsm"])

    assert (found.stories, found.trained_on, found.unreferenced) == (6, 2, 2)


def test_only_what_the_methods_need_is_trained():
    segmenter = Segmenter("jieba", "台风眼")

    options = options_for(["lead", "ulm", "dpc:tfidf", "vsm:glove", "mre"], segmenter)

    assert (options.vectors, options.rankers, options.segmenter) == (("glove",), ("mre",), segmenter)
    assert options_for(["default", "vsm:sg"], segmenter).vectors == ("dbow", "sg")
    assert options_for(["default"], segmenter).rankers == tuple(RANKERS)


@pytest.mark.parametrize("pattern", ["^[^_]+", r"(\w)_\d"])
def test_a_group_stays_in_one_fold_with_its_unreferenced_stories(pattern):
    judged = named(["a_1", "b_1", "c_1", "d_1", "a_2", "b_2", "c_2", "d_2"])
    others = named(["a_3", "d_3", "z_1", "?"], seed=2, referenced=False)

    split = Split.of([judged, others], 2, re.compile(pattern), Segmenter())

    def ids(*batches):
        return sorted(key.partition("/")[2] for batch in batches for key in batch.keys)

    assert split.groups == 4
    assert ids(split.inside(0)) == ["a_1", "a_2", "b_1", "b_2"]
    assert ids(*split.outside(0)) == ["?", "c_1", "c_2", "d_1", "d_2", "d_3", "z_1"]


@pytest.mark.parametrize(
    ("stories", "folds", "pattern", "message"),
    [
        ([], 2, None, "no stories to evaluate on"),
        ([named("ab", referenced=False)], 2, None, "no story has a reference, of 2 read"),
        ([named("abcd")], 5, None, "5 folds need as many stories with references, not 4"),
        ([named("abcd")], 2, None, "only 2 of 4 stories"),
        ([named(["a1", "a2", "a3"])], 2, "a", "2 folds need as many groups of stories, not 1"),
        ([named(["a1", "b"])], 2, r"\d", "finds nothing in the id of story 2024-05-01/b"),
    ],
)
def test_folds_that_cannot_be_made(stories, folds, pattern, message):
    with pytest.raises(UsageError, match=message):
        cross_validate(stories, FoldOptions(folds, None, group_by=pattern and re.compile(pattern)), ["vsm"])
