import itertools
import random
from pathlib import Path

import numpy as np
import pytest

from sdsum_core import Sentence, Summarizer
from sdsum_core.batch import Batch
from sdsum_core.inputs import Stories
from sdsum_core.ranking.min_risk import network, openers
from sdsum_core.ranking.min_risk.places import locate, window_means
from sdsum_core.ranking.min_risk.search import Prediction, Weights, best_sets
from sdsum_core.ranking.min_risk.standalone import Needs
from sdsum_core.selection.budget import Budget
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Bags
from tests.helpers import newsroom


def test_the_network_learns_what_no_linear_model_can():
    inputs = np.random.default_rng(0).normal(5, 2, size=(3001, 5)).astype(np.float32)
    wanted = np.abs(inputs[:, :1] - inputs[:, 1:2])
    learned = network.fit(inputs, lambda outputs, rows: outputs - wanted[rows], 1, 600, None)
    active = np.maximum(inputs @ learned.hidden[:-1] + learned.hidden[-1], 0)
    by_numpy = active @ learned.output[:-1] + learned.output[-1]
    assert pytest.approx(by_numpy, abs=1e-4) == learned(inputs.T.copy()).T
    assert np.abs(by_numpy - wanted).mean() < 0.1


def test_the_shortlists_bigrams_are_placed_in_it_but_counted_in_the_whole_story():
    batch = Batch.of(Stories.of([["a b c", "x b c d", "c d e"]]), Segmenter())
    bigrams, places = locate(batch, batch.bigrams(), np.array([False, True, True]))
    assert bigrams.counts.tolist() == [1, 2, 2, 1]  # xb, bc, cd, de
    assert (places.before.tolist(), places.remaining.tolist()) == ([0, 1, 2, 1], [3, 2, 1, 1])
    assert places.left_word.tolist() == [3, 4, 5, 8]
    values = np.array([1.0, 2, 6, 10])
    assert window_means(values, bigrams, -1, 1).tolist() == [1.5, 3, 4, 8]
    assert window_means(values, bigrams, 1, 1).tolist() == [2, 6, 0, 0]


def chosen(counts, chances, repeats, most, **needs):
    size, (rows, terms) = len(counts), np.nonzero(counts)
    bags = Bags(np.searchsorted(rows, np.arange(size + 1)), terms.copy(), counts[rows, terms])
    prediction = Prediction(bags, counts.sum(1), np.float32(chances), np.float32(repeats), np.array([9.0]))
    ones, yes, most = np.ones(size), np.ones(size, bool), np.array([float(most)])
    free = Needs(
        np.arange(size), np.arange(size), yes, ~yes, ones, ones, ones, np.zeros(size, np.int64), ones
    )
    budget = Budget(np.array([0, size]), ones, yes, most, np.ones(1, bool), most)
    needs = free._replace(**{name: np.array(value) for name, value in needs.items()})
    return tuple(np.flatnonzero(best_sets(prediction, needs, budget, Weights()).chosen))


@pytest.mark.parametrize("seed", range(20))
def test_the_search_finds_the_best_pair_that_brute_force_does(seed):
    rng = np.random.default_rng(seed)
    counts, chances, repeats = rng.poisson(0.5, (6, 12)), rng.random(12), rng.random(12)

    def expected_f1(pair):
        held = counts[list(pair)].sum(0)
        return 2 * (chances * (1 - repeats**held) / (1 - repeats)).sum() / (held.sum() + 9)

    assert chosen(counts, chances, repeats, 2) == max(itertools.combinations(range(6), 2), key=expected_f1)


@pytest.mark.parametrize(
    ("most", "needs", "expected"),
    [
        (2, {}, (1, 3)),
        (2, {"as_opener": [1, 0.5, 1, 1]}, (0, 1)),
        (2, {"after_gap": [1, 1, 1, 0.5]}, (0, 1)),
        (2, {"after_gap": [1, 1, 1, 0.9]}, (0, 1)),  # 0.9 of all 1.5 hits, whichever is picked first
        (2, {"after_gap": [1, 0.5, 1, 1]}, (1, 3)),  # an opener pays for no gap
        (3, {"after_gap": [1, 0.5, 1, 1]}, (0, 1, 3)),
        (2, {"introduction": [0, 0, 0, 2], "unintroduced": [1, 1, 1, 0.9]}, (0, 1)),
        (2, {"introduction": [0, 0, 0, 1], "unintroduced": [1, 1, 1, 0.5]}, (1, 3)),
        (2, {"first": [0, 1, 1, 3], "last": [0, 2, 2, 3]}, (0, 3)),
        (3, {"first": [0, 1, 1, 3], "last": [0, 2, 2, 3]}, (1, 2, 3)),
        (1, {"can_stand": [True, False, True, True]}, (3,)),
        (1, {"can_stand": [False] * 4}, (1,)),
    ],
)
def test_the_search_weighs_what_sentences_need(most, needs, expected):
    assert chosen(np.eye(4, dtype=np.int64), [0.5, 0.9, 0.1, 0.6], np.zeros(4), most, **needs) == expected


@pytest.mark.parametrize(("sense", "expected"), [(1, [1, 3]), (0.3, [1])])
def test_a_summary_is_padded_to_three_quarters_of_a_ratio_unless_only_nonsense_fits(sense, expected):
    costs, ones, yes, rows = np.array([20.0, 7, 20, 1]), np.ones(4), np.ones(4, bool), np.arange(4)
    bags = Bags(np.arange(5), rows, np.ones(4, np.int64))
    chances, repeats = np.float32([0, 0.9, 0, 0]), np.zeros(4, np.float32)
    prediction = Prediction(bags, costs.astype(np.int64), chances, repeats, np.array([9.0]))
    needs = Needs(rows, rows, yes, ~yes, ones, np.array([1.0, 1, 1, sense]), ones, rows, ones)
    budget = Budget(np.array([0, 4]), costs, yes, np.array([10.0]), np.zeros(1, bool), np.array([7.5]))
    assert np.flatnonzero(best_sets(prediction, needs, budget, Weights()).chosen).tolist() == expected


def test_words_that_never_open_a_story_are_learned():
    rng = random.Random(0)
    stories = [[newsroom.sentence(rng, 5), f"thereupon {newsroom.sentence(rng, 4)}"] for _ in range(600)]
    weights = openers.learn([Batch.of(Stories.of(stories), Segmenter())])
    unseen = Batch.of(Stories.of([["storm closed harbour", "thereupon storm closed"]]), Segmenter())
    first, second = openers.opener_chances(weights, unseen.words)
    assert second < 0.1 < 0.8 < first


NEWS = "The Fernley library reopens on Monday after a year of repairs to its roof."
REST = ["The roof fell in during a storm last winter.", "Readers have used a van in the meantime."]


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    "opening",
    [
        ["The mayor said, “The Fernley library will reopen on Monday with a new roof.", "We are so proud.”"],
        ['The mayor said, "The Fernley library will reopen on Monday with a new roof.'],
        ["But it means the Fernley library will reopen on Monday with a new roof."],
        ["Will the Fernley library reopen on Monday with a new roof?"],
        ["Good evening.", "Our correspondent Ada Fenn reports on the Fernley library roof."],
    ],
)
def test_the_summary_is_the_sentence_that_stands_alone(opening, case):
    story = [case(text) for text in (*opening, NEWS, *REST)]
    assert Summarizer(max_sentences=1).summarize(story).text == case(NEWS)


def test_a_summary_does_not_open_with_a_short_form_of_its_subject():
    story = [
        "The Fernley town library opened again today.",
        "The library was shut last winter, when a storm brought down its roof and ruined 9,000 books.",
        "But it is quiet so far.",
    ]
    assert Summarizer(max_sentences=1).summarize(story).indexes == [0]


def test_a_recording_is_summarised_by_its_introduction_and_not_by_clips():
    texts = [
        NEWS,
        "Councillors agreed to pay for the work after a long dispute.",
        "Ada Fenn reports.",
        "Listen to that.",
        "Repairs to the library roof cost the Fernley town council two million pounds, and we all paid.",
        "We had to use a van.",
        "Library reader Tom Reed.",
    ]
    recording = [Sentence(text, 6.0 * n, 6.0 * n + 5) for n, text in enumerate(texts)]
    assert Summarizer(ratio=0.5).summarize(recording).indexes == [0, 1]
    assert Summarizer(ratio=0.5).summarize(texts).indexes == [0, 4]


def test_a_chinese_summary_stands_alone():
    story = [
        "他说：「青屿大桥周一通车，全长三公里。",
        "我們很高興。」",
        "青屿大桥将于周一通车，工程历时三年。",
        "渡轮将减少班次。",
    ]
    assert Summarizer(ratio=0.1).summarize(story).indexes == [2]


def test_the_whole_story_keeps_its_quotations_and_questions():
    story = [NEWS, "“Will the van stay on the road?", "We hope that it will.”", *REST]
    assert Summarizer(ratio=1).summarize(story).indexes == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("method", "scores"),
    [
        ("mrle", [0.16284, 0.05909, 0.08426, -0.00891, -0.06166]),
        ("min-risk", [0.82047, 0.3494, 0.48694, 0.0872, 0.00025]),
    ],
)
def test_a_model_of_format_1_scores_as_release_0_1_did(method, scores):
    (model,) = Path(__file__).parents[2].glob("stored/format-1/_models/*")
    story = [
        "青屿大桥今天上午正式通车，全长3200米。",
        "大桥连接青屿和港口，工程用了三年。",
        "市长说，大桥通车后，青屿的居民到港口只要十分钟。",
        "渡轮公司宣布，青屿航线下月起减少班次。",
        "The harbour office expects 9,000 cars on the bridge each day.",
    ]
    summary = Summarizer(model, method=method, max_sentences=5).summarize(story)
    assert summary.scores == pytest.approx(scores, abs=1e-4)
