from dataclasses import replace

import numpy as np
import pytest

from sdsum_core import Model, Summarizer, UsageError
from sdsum_core.inputs import Stories
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training import folds
from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.sample import draw
from sdsum_core.training.trainer import train
from tests.helpers import newsroom

QUICK = TrainingOptions(vectors=(), rankers=("mre", "mrle", "min-risk"))


def loud(rng, chosen):
    return {"energy": rng.gauss(70 if chosen else 60, 1)}


def without_references(stories):
    return replace(stories, references=[[]] * len(stories))


def test_rankers_learn_from_the_records_own_features():
    training = train([newsroom.archive(40, tell=loud)], QUICK, Model.builtin())
    test = newsroom.archive(40, seed=1, tell=loud)
    assert not {"mrle", "min-risk"} & set(training.inherited)
    for method in (None, "mre", "mrle", "min-risk"):
        summaries = Summarizer(training.model, method=method, max_sentences=1).summarize_stories(test)
        assert summaries.rouge[:, ROUGE_2].mean() > 0.9


@pytest.mark.parametrize("references", [0, 2, 20])
def test_references_that_teach_nothing_leave_the_builtin_summaries(references):
    stories = Stories.joined([newsroom.archive(references), without_references(newsroom.archive(30, seed=2))])
    model, test = train([stories], QUICK, Model.builtin()).model, newsroom.archive(20, seed=1)
    ours, builtin = (Summarizer(m).summarize_stories(test) for m in (model, None))
    assert (ours.texts, ours.scores.tolist()) == (builtin.texts, builtin.scores.tolist())


def test_validation_does_not_flatter_a_ranker_that_could_only_memorise():
    validation = train([newsroom.archive(100)], QUICK, None).validation
    assert {len(rouge) for rouge in validation.values()} == {100}
    assert validation["min-risk"][:, ROUGE_2].mean() < validation["lead"][:, ROUGE_2].mean() + 0.12


def test_a_model_knows_its_training_stories_renamed_or_transcribed_again():
    stories = newsroom.archive(5)
    summarizer = Summarizer(train([stories], QUICK, Model.builtin()).model)
    renamed = replace(stories, keys=list("abcde"))
    transcribed_again = replace(stories, texts=[f"嗯 {text}" for text in stories.texts])
    for seen in (stories, renamed, transcribed_again):
        assert summarizer.summarize_stories(seen).trained_on.all()
    same_names = replace(newsroom.archive(5, seed=1), keys=stories.keys)
    assert not summarizer.summarize_stories(same_names).trained_on.any()


def test_the_order_of_the_archive_does_not_change_the_model():
    stories, recipe = newsroom.archive(12), replace(QUICK, vectors=("dbow",), dimensions=8)
    backwards = [stories.take([story]) for story in reversed(range(12))]
    assert train([stories], recipe, None).model.id == train(backwards, recipe, None).model.id


def test_the_sample_is_bounded_and_prefers_references_in_any_order():
    stories = Stories.joined([without_references(newsroom.archive(200)), newsroom.archive(10, seed=1)])
    rng = np.random.default_rng(0)
    samples = [draw(map(stories.take, np.array_split(rng.permutation(210), 30)), 20_000) for _ in range(3)]
    assert samples[0].stories.keys == samples[1].stories.keys == samples[2].stories.keys
    assert 15_000 < sum(map(len, samples[0].stories.texts)) <= 20_000
    assert (sum(map(len, samples[0].stories.references)), samples[0].archive_size) == (10, 210)


@pytest.mark.parametrize(
    "stories", [[["好"]] * 3, [["好"], [], ["……"], ["one two", "three"]], [["港口关闭"]]]
)
def test_tiny_archives_train(stories):
    training = train(
        [Stories.of(stories, ["好"] * len(stories))], TrainingOptions(dimensions=4), Model.builtin()
    )
    assert Summarizer(training.model, method="dpc", vectors="dbow").summarize(["港口关闭"]).indexes == [0]


@pytest.mark.parametrize(("archive", "message"), [([], "no stories"), ([Stories.of([["……"]])], "no words")])
def test_nothing_to_train_on(archive, message):
    with pytest.raises(UsageError, match=message):
        train(archive, QUICK, None)


def test_with_plenty_of_text_rankers_start_from_nothing(monkeypatch):
    monkeypatch.setattr(folds, "_PLENTY_SENTENCES", 100)
    archive, recipe = [newsroom.archive(60)], TrainingOptions((), ("mrle",))
    ours, afresh = (train(archive, recipe, base) for base in (Model.builtin(), None))
    assert "mrle" not in ours.inherited
    assert (ours.validation["mrle"] == afresh.validation["mrle"]).all()
