"""The four baselines on stories."""

import numpy as np
import pytest

from sdsum_core import Model
from sdsum_core.batch import Batch
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.inputs import Stories
from sdsum_core.ranking import adarank, crf, ranksvm, svm
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import LabelledBatch
from sdsum_core.selection.budget import budget_for
from sdsum_core.settings import Limit
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.vectors.tfidf import Vocabulary
from tests.helpers import newsroom

pytestmark = [
    pytest.mark.parametrize("method", [svm, ranksvm, crf, adarank]),
    pytest.mark.filterwarnings("error"),
]


def hush(rng, chosen):
    return {"loudness": rng.random() - 2 * chosen}


def examples_of(stories, scaling=None):
    labels = LabelledBatch.of(Batch.of(stories, Segmenter()), Segmenter())
    return Examples.of([labels], Model.builtin().part("tfidf", Vocabulary), scaling)


def scores(ranker, examples, stories):
    batch = Batch.of(stories, Segmenter())
    return ranker.choose(BatchFeatures(batch, examples.tables), budget_for(batch, Limit())).scores


@pytest.fixture(scope="module")
def examples():
    return examples_of(newsroom.archive(80, tell=hush))


def test_it_finds_the_telling_feature_quietly_and_repeatably(method, examples, capfd):
    unseen = newsroom.archive(30, seed=1, tell=hush)
    first, again = (scores(method.learn(examples, None), examples, unseen) for _ in range(2))
    quietest = unseen.features["loudness"].reshape(30, -1).argmin(1)
    assert (first.reshape(30, -1).argmax(1) == quietest).sum() >= 27  # by chance, 2.5
    assert first.tobytes() == again.tobytes()
    assert capfd.readouterr() == ("", "")


def test_scores_do_not_depend_on_the_batch(method, examples):
    ranker, stories = method.learn(examples, None), newsroom.archive(9, seed=2, tell=hush)
    alone = [scores(ranker, examples, stories.take(np.array([story]))) for story in range(9)]
    assert np.concatenate(alone).tobytes() == scores(ranker, examples, stories).tobytes()


def test_a_start_may_know_fewer_features(method):
    earlier = examples_of(newsroom.archive(20))
    later = examples_of(stories := newsroom.archive(80, tell=hush), earlier.tables.scaling)
    found = scores(method.learn(later, method.learn(earlier, None)), later, stories)
    assert np.corrcoef(found, stories.features["loudness"])[0, 1] < -0.2


DEGENERATE = {
    "one sentence each": ([["港口关闭。"], ["学校今天推迟开放。"]], ["港口关闭", "学校开放"]),
    "nothing in common": ([["港口关闭。", "渔船回港了。"], ["学校开放。", "学生增加。"]], ["ferry", "storm"]),
    "one pair": ([["港口关闭。", "渔船今天回来。"]], ["港口关闭"]),
    "some are empty": ([[], ["港口关闭。", "渔船今天回来。"], ["……"]], ["港口", "港口关闭", "渔船"]),
}


@pytest.mark.parametrize("case", DEGENERATE)
@pytest.mark.parametrize("started", [False, True])
def test_degenerate_examples_give_a_ranker_that_works(method, examples, case, started):
    stories, references = DEGENERATE[case]
    scaling, start = (examples.tables.scaling, method.learn(examples, None)) if started else (None, None)
    few = examples_of(Stories.of(stories, [[text] for text in references]), scaling)
    found = scores(method.learn(few, start), few, newsroom.archive(2))
    assert np.isfinite(found).sum() == 24


def test_with_nothing_to_learn_the_start_stands(method, examples):
    stories, references = DEGENERATE["nothing in common"]
    few = examples_of(Stories.of(stories, [[text] for text in references]), examples.tables.scaling)
    start, unseen = method.learn(examples, None), newsroom.archive(2, tell=hush)
    assert (scores(method.learn(few, start), examples, unseen) == scores(start, examples, unseen)).all()
