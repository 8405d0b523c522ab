"""Methods that rank sentences, each against its formula or another implementation."""

import numpy as np
import pytest
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer

from sdsum_core.selection import dpc, lexrank, lsa, mmr, ulm, walk
from sdsum_core.settings import Limit
from tests.core.selection.cases import IDF, MODEL, cases, comes_closer, select

with_both_kinds = pytest.mark.parametrize("vectors", ["tfidf", "cbow"])


def close_to(expected):
    return pytest.approx(expected, rel=1e-4, abs=1e-6)


def pagerank(links, damping=0.85):
    size, degrees = len(links), links.sum(1, keepdims=True)
    steps = np.where(degrees > 0, links / np.maximum(degrees, 1e-300), 1 / size)
    return np.linalg.matrix_power(damping * steps + (1 - damping) / size, 512)[0]


@pytest.mark.parametrize(("ratio", "expected"), [(0.1, [0]), (0.39, [0]), (0.4, [0, 1]), (0.7, [0, 1, 2])])
def test_lead_stops_at_the_sentence_that_would_not_bring_it_closer(ratio, expected):
    story = ["ships left", "the harbour was closed", "winds rose", "schools shut"]
    assert np.flatnonzero(select([story], "lead", limit=Limit(ratio=ratio)).chosen).tolist() == expected


@with_both_kinds
def test_vsm_takes_the_sentences_closest_to_their_story(vectors):
    for case in cases("vsm", vectors, Limit(max_sentences=3)):
        assert case.scores == close_to(case.relevance)
        assert case.chosen == sorted(np.argsort(-case.relevance)[:3])


@with_both_kinds
@pytest.mark.parametrize(("method", "threshold"), [("dpc", 0.12), ("dpc-sum", None)])
def test_density_peaks_follow_equations_11_to_14(vectors, method, threshold):
    model = MODEL.with_parts({f"{method}:{vectors}": dpc.Tuning(threshold, 0.25)})
    for case in cases(method, vectors, model=model):
        size, cosines = len(case.texts), case.cosines
        alike = cosines if threshold is None else cosines > threshold
        density = (alike * ~np.eye(size, dtype=bool)).sum(1) / max(size - 1, 1)
        order = sorted(range(size), key=lambda i, density=density: -round(density[i], 9))
        divergence = np.ones(size)
        for rank, i in enumerate(order[1:], 1):
            divergence[i] = 1 - cosines[i, order[:rank]].max()
        assert case.scores == close_to(0.75 * density * divergence + 0.25 * case.relevance)


@with_both_kinds
def test_mmr_takes_the_best_margin_each_time(vectors):
    share, differs = mmr.RELEVANCE_SHARE, False
    for case in cases("mmr", vectors, Limit(ratio=0.4)):
        chosen = []
        while len(chosen) < len(case.texts):
            margins = share * case.relevance - (1 - share) * (case.cosines[chosen].max(0) if chosen else 0)
            margins[chosen] = -np.inf
            if not comes_closer(case.lengths, chosen, margins.argmax(), 0.4):
                break
            chosen.append(margins.argmax())
            assert case.scores[chosen[-1]] == close_to(margins.max())
        assert case.chosen == sorted(chosen)
        differs |= case.chosen != sorted(np.argsort(-case.relevance)[: len(chosen)])
    assert differs


@with_both_kinds
def test_lsa_is_sumys_formula_on_the_first_singular_vectors(vectors):
    for case in cases("lsa", vectors):
        _, strengths, topics = np.linalg.svd(case.rows.T, full_matrices=False)
        expected = LsaSummarizer()._compute_ranks(strengths[: lsa.TOPICS], topics[: lsa.TOPICS])
        assert case.scores == pytest.approx(expected, abs=1e-4)


@with_both_kinds
def test_lsa_projects_a_long_story_without_changing_its_scores(vectors, monkeypatch):
    exact = cases("lsa", vectors)[-1]
    monkeypatch.setattr(lsa, "_MAX_EXACT", len(exact.texts) - 1)
    assert cases("lsa", vectors)[-1].scores == pytest.approx(exact.scores, abs=1e-4)


def test_lsa_keeps_the_order_of_sentences_with_nothing_in_common():
    chosen, scores = select([["storm", "ferry", "budget", "school", "bridge"]], "lsa", "tfidf")
    assert scores == close_to(np.ones(5))
    assert chosen.tolist() == [True, False, False, False, False]


def test_ulm_scores_the_likelihood_of_the_story():
    background = -np.log(1 - np.exp(-IDF)) / ulm.PASSAGE_WORDS
    for case in cases("ulm"):
        own = case.counts / case.lengths[:, None]
        smoothed = ulm.SENTENCE_SHARE * own + (1 - ulm.SENTENCE_SHARE) * background
        story = case.counts.sum(0) / case.counts.sum()
        assert case.scores == close_to(np.log(smoothed / background) @ story)


@with_both_kinds
def test_mrw_is_pagerank_on_cosines(vectors):
    for case in cases("mrw", vectors):
        assert case.scores == close_to(pagerank(np.maximum(case.cosines, 0) * (1 - np.eye(len(case.texts)))))


def test_mrw_with_a_sentence_like_no_other():
    # The pair have p each and the stranger q, where q = 0.05 + 0.85 q / 3.
    scores = select([["storm warning", "budget vote", "storm passes"]], "mrw", "tfidf").scores
    assert scores == close_to([20 / 43, 3 / 43, 20 / 43])


def test_lexrank_is_pagerank_on_sumys_matrix():
    for case in cases("lexrank", "tfidf"):
        words = [np.flatnonzero(row).tolist() for row in case.counts]
        counts = [dict(enumerate(row)) for row in case.counts]
        steps = LexRankSummarizer()._create_matrix(words, lexrank.SPARSE_THRESHOLD, counts, IDF)
        assert case.scores == close_to(pagerank(steps))
    assert case.scores.max() > 2 * case.scores.min()


def test_lexrank_on_embeddings():
    for case in cases("lexrank", "cbow"):
        assert case.scores == close_to(pagerank(1.0 * (case.cosines > lexrank.DENSE_THRESHOLD)))


@with_both_kinds
def test_a_story_with_too_many_links_keeps_the_strongest(vectors, monkeypatch):
    monkeypatch.setattr(walk, "MAX_LINKS", 300)
    *_, shorter, long = cases("mrw", vectors)
    links = long.cosines * (1 - np.eye(70))
    least = next(level for level in np.arange(1000) / 1000 if (links > level).sum() <= 2 * 300)
    assert least > 0
    assert long.scores == close_to(pagerank(links * (links > least)))
    assert shorter.scores == close_to(pagerank(np.maximum(shorter.cosines, 0) * (1 - np.eye(23))))
