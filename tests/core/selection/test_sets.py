"""Methods that choose a set of sentences, against brute force and a general solver."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp

from sdsum_core.selection import ilp, submodular
from sdsum_core.settings import Limit
from tests.core.selection.cases import IDF, cases, comes_closer, select
from tests.helpers import topics


def cut_less_penalty(case, chosen):
    links = np.maximum(case.cosines, 0) * (1 - np.eye(len(case.texts)))
    within = links[np.ix_(chosen, chosen)].sum()
    return links[chosen].sum() - within - submodular.PENALTY * within


def greedily(case, chosen, ratio):
    lengths = case.lengths
    while fitting := [
        i for i in range(len(lengths)) if i not in chosen and comes_closer(lengths, chosen, i, ratio)
    ]:
        gains = {i: cut_less_penalty(case, [*chosen, i]) - cut_less_penalty(case, chosen) for i in fitting}
        best = max(gains, key=lambda i, gains=gains: gains[i] / lengths[i] ** submodular.COST_EXPONENT)
        if gains[best] <= 0 and lengths[chosen].sum() >= 0.75 * ratio * lengths.sum():
            break
        chosen = [*chosen, best]
    return chosen


@pytest.mark.parametrize("vectors", ["tfidf", "cbow"])
@pytest.mark.parametrize("ratio", [0.1, 0.3, 0.7])
@pytest.mark.parametrize("exponent", [submodular.COST_EXPONENT, 1.5])
def test_submodular_is_the_greedy_algorithm_on_the_papers_function(vectors, ratio, exponent, monkeypatch):
    monkeypatch.setattr(submodular, "COST_EXPONENT", exponent)
    for case in cases("submodular", vectors, Limit(ratio=ratio))[2:]:
        single = max(range(len(case.texts)), key=lambda i, case=case: cut_less_penalty(case, [i]))
        starts = [greedily(case, [], ratio), greedily(case, [single], ratio)]
        assert case.chosen == sorted(
            max(starts, key=lambda chosen, case=case: cut_less_penalty(case, chosen))
        )


def concepts(case):
    holders = (case.counts > 0).sum(0)
    return case.counts[:, holders > 1] > 0, (holders * IDF)[holders > 1]


def covered(case):
    holds, weights = concepts(case)
    return weights[holds[case.chosen].any(0)].sum()


@pytest.mark.parametrize("limit", [Limit(max_sentences=3), Limit(max_chars=90), Limit(max_chars=260)])
def test_ilp_reaches_the_optimum_that_highs_finds(limit):
    for case in cases("ilp", limit=limit):
        holds, weights = concepts(case)
        size = len(case.texts)
        # Each sentence but the last is followed by a space.
        costs = [len(text) + 1 for text in case.texts] if limit.max_chars else [1] * size
        room = limit.max_sentences or limit.max_chars + 1
        needs = np.block([[-1.0 * holds.T, np.eye(len(weights))], [np.array(costs), np.zeros(len(weights))]])
        best = milp(
            np.concatenate([np.zeros(size), -weights]),
            constraints=LinearConstraint(needs, ub=[*np.zeros(len(weights)), room]),
            integrality=np.arange(needs.shape[1]) < size,
            bounds=Bounds(0, 1),
        )
        assert covered(case) == pytest.approx(-best.fun)


def test_ilp_passes_over_the_sentence_that_greed_would_take():
    story = ["ant bee cow dog", "ant bee eel", "cow dog fox", "eel", "fox"]
    assert np.flatnonzero(select([story], "ilp", limit=Limit(max_sentences=2)).chosen).tolist() == [1, 2]


WORDS = ["ant", "bee", "cow", "dog", "eel", "fox", "gnu", "heron", "ibis", "jackal"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.frozensets(st.sampled_from(WORDS), min_size=1, max_size=5), max_size=9, unique=True),
    st.integers(3, 50),
)
def test_ilp_is_as_good_as_trying_every_set(sentences, most):
    texts = [" ".join(sorted(words)) for words in sentences]
    holders = {word: sum(word in words for words in sentences) for word in WORDS}

    def worth(chosen):  # the model knows none of the words, so all have one IDF
        return sum(
            holders[word] for word in set().union(*(sentences[i] for i in chosen)) if holders[word] > 1
        )

    sets = [chosen for size in range(len(texts) + 1) for chosen in combinations(range(len(texts)), size)]
    fitting = [chosen for chosen in sets if len(" ".join(texts[i] for i in chosen)) <= most]
    got = tuple(np.flatnonzero(select([texts], "ilp", limit=Limit(max_chars=most)).chosen))
    assert got in fitting
    assert worth(got) == max(map(worth, fitting))


def test_ilp_fills_the_summary_of_a_story_too_long_to_search():
    story = topics.stories([2000])
    lengths = np.array([len(text.split()) for text in story[0]])
    chosen = select(story, "ilp", limit=Limit(ratio=0.01)).chosen
    assert chosen.sum() > ilp._REOPENED
    assert 0.0075 <= lengths[chosen].sum() / lengths.sum() <= 0.0105
