"""What learned embeddings have in common, and the word embeddings' arithmetic."""

import os
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from sdsum_core.model import Model
from sdsum_core.registry import vectors_module
from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors import glove, whitening
from sdsum_core.vectors.corpus import Corpus
from tests.helpers import topics

LEARNED = ["cbow", "sg", "glove", "dm", "dbow"]


@cache
def learned(name):
    return vectors_module(name).learn(topics.corpus())


def encoded(name, part, stories):
    return vectors_module(name).encode(topics.batch_of(stories), Model.empty().with_parts({name: part}))


@pytest.mark.parametrize("name", LEARNED)
def test_a_sentences_nearest_neighbour_is_of_its_topic(name):
    rng, topic = np.random.default_rng(4), np.arange(240) % topics.TOPICS
    rows = encoded(name, learned(name), [[topics.sentence(rng, own) for own in topic]]).dense
    cosines = rows @ rows.T - 2 * np.eye(len(rows))
    assert (topic[cosines.argmax(1)] == topic).mean() > 0.75  # chance gives 0.08
    assert abs(cosines[topic[:, None] != topic].mean()) < 0.1


@pytest.mark.parametrize("name", ["cbow", "sg", "glove"])
def test_sentences_and_stories_are_the_mean_of_their_words(name):
    part, [texts] = learned(name), topics.stories([6], seed=5)

    def mean(text):
        rows = part.index.rows(keys_of(text.split()))
        return (part.table[rows] * part.scales[rows, None])[rows >= 0].mean(0)

    vectors = encoded(name, part, [[*texts, "unheard of"]])
    *sentences, whole = normalize([mean(text) for text in [*texts, " ".join(texts)]])
    assert vectors.dense == pytest.approx(np.array([*sentences, 0 * whole]), abs=1e-5)
    assert vectors.relevance == pytest.approx([*(np.array(sentences) @ whole), 0], abs=1e-5)


@pytest.mark.parametrize("name", LEARNED)
@pytest.mark.parametrize("text", ["harbour", "the harbour is closed"])
def test_one_sentence_is_enough_to_learn_from(name, text):
    part = vectors_module(name).learn(Corpus.of([topics.batch_of([[text]])], dimensions=8))
    vectors = encoded(name, part, [[text, "harbour opens", "unheard of"]])
    assert np.isfinite(vectors.dense).all()
    assert not vectors.dense[2].any()


def test_learning_is_repeatable_whatever_the_hash_seed():
    script = f"""
from sdsum_core.registry import vectors_module
from sdsum_core.model import Model
from tests.helpers import topics
corpus = topics.Corpus.of([topics.batch_of(topics.stories([10] * 24))], dimensions=16)
print(Model.empty().with_parts({{name: vectors_module(name).learn(corpus) for name in {LEARNED}}}).id)
"""
    root, command = Path(__file__).parents[3], [sys.executable, "-c", script]
    environments = [os.environ | {"PYTHONHASHSEED": n, "OMP_NUM_THREADS": n} for n in "13"]
    assert len({subprocess.check_output(command, cwd=root, env=env) for env in environments}) == 1


def test_whitening_gives_the_cosines_that_scikit_learns_does():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(50_000, 4)) @ [[3, 1, 0, 0], [0, 1, 0, 0], [1, 0, 2, 0], [0, 0, 1, 1]] + 2
    centre, matrix = whitening.fit(samples)
    ours = normalize((samples[:50] - centre) @ matrix)
    theirs = normalize(PCA(whiten=True).fit(samples).transform(samples[:50]))
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=0.01)


def counted(pairs):
    return dict(zip(zip(pairs.words, pairs.neighbours, strict=True), pairs.counts, strict=True))


def test_glove_counts_neighbours_by_their_distance_and_drops_the_rarest_first():
    corpus, expected = Corpus.of([topics.batch_of(topics.stories([5, 1, 8]))]), Counter()
    for words in corpus.passages():
        for i, j in np.ndindex(len(words), len(words)):
            if 0 < abs(i - j) <= glove.WINDOW:
                expected[words[i], words[j]] += 1 / abs(i - j)
    assert counted(glove.cooccurrences(corpus)) == pytest.approx(dict(expected))

    kept = counted(glove.cooccurrences(corpus, max_pairs=500))
    assert 100 < len(kept) <= 500 < len(expected)
    assert kept == pytest.approx({pair: expected[pair] for pair in kept})
    assert min(kept.values()) > max(count for pair, count in expected.items() if pair not in kept)


def test_glove_recovers_counts_that_follow_its_model():
    rng = np.random.default_rng(0)
    left, right, biases = rng.normal(0, 0.5, (40, 4)), rng.normal(0, 0.5, (40, 4)), rng.uniform(1, 2, 40)
    logarithms = left @ right.T + biases[:, None] + biases
    words, neighbours = np.indices((40, 40), np.int32).reshape(2, -1)
    pairs = glove.Pairs(words, neighbours, np.exp(logarithms, dtype=np.float32).ravel())
    vectors, found = glove.fitted(pairs, 40, dimensions=8, epochs=600)
    assert vectors[:40] @ vectors[40:].T + found[:40, None] + found[40:] == pytest.approx(logarithms, abs=0.1)
