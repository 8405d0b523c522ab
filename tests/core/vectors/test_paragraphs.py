"""DBOW's and DM's inference, against gensim's `infer_vector`."""

import random

import numpy as np
import pytest
from gensim.models import doc2vec
from scipy.special import expit
from sklearn.preprocessing import normalize

from sdsum_core.vectors import dbow, dm, paragraphs
from tests.helpers import topics


@pytest.fixture(
    scope="module", params=[(dbow, paragraphs.output_layer), (dm, dm.layers_of)], ids=["dbow", "dm"]
)
def trained(request):
    module, layer_of = request.param
    trainer, rows = module.train(topics.corpus())
    return module, trainer, layer_of(topics.corpus(), trainer, rows)


def agreement(left, right):
    """The mean cosine of a sentence's two vectors, the same once centred, and how pairs correlate."""
    raw = (normalize(left) * normalize(right)).sum(1).mean()
    left, right = normalize(left - left.mean(0)), normalize(right - right.mean(0))
    pairs = np.triu_indices(len(left), 1)
    correlation = np.corrcoef((left @ left.T)[pairs], (right @ right.T)[pairs])[0, 1]
    return np.array([raw, (left * right).sum(1).mean(), correlation])


def test_inference_agrees_with_gensim_as_well_as_gensim_does(trained, monkeypatch):
    module, trainer, layer = trained
    # gensim seeds its start vectors by `hash`, which differs from process to process.
    start = doc2vec.pseudorandom_weak_vector
    monkeypatch.setattr(
        doc2vec,
        "pseudorandom_weak_vector",
        lambda size, seed_string: start(size, seed_string, lambda text: random.Random(text).getrandbits(32)),
    )
    words = topics.batch_of(topics.stories([10] * 24, seed=2)).words
    rows, numbers = layer.index.rows(words.keys), topics.corpus().embedded()
    texts = [[str(numbers[row]) for row in own if row >= 0] for own in np.split(rows, words.starts[1:-1])]
    first, second = (np.array([trainer.infer_vector(text) for text in texts]) for _ in range(2))
    ours = module.infer(layer, words.starts, rows)
    assert (agreement(ours, first) >= agreement(second, first)).all()
    assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(first), rel=0.25)


def test_unknown_words_count_for_nothing(trained):
    module, _, layer = trained
    plain, padded, unknown = module.infer(layer, np.array([0, 2, 6, 7]), np.array([5, 9, -1, 5, -1, 9, -1]))
    assert plain.any()
    assert plain.tolist() == padded.tolist()
    assert not unknown.any()


def test_a_very_long_text_does_not_overshoot(trained):
    module, _, layer = trained
    words = topics.batch_of(topics.stories([40], seed=3)).words
    rows = layer.index.rows(words.keys)
    once, often = module.infer(layer, np.array([0, 1, 101]) * len(rows), np.tile(rows, 101))
    assert (normalize([once]) @ normalize([often]).T).item() > 0.8
    assert np.linalg.norm(often) < 3 * np.linalg.norm(once)


def test_sigmoid_is_close_to_the_logistic_function():
    logits = np.linspace(-30, 30, 2001, dtype=np.float32)
    chances = np.array([paragraphs.sigmoid(logit) for logit in logits])
    assert np.abs(chances - expit(logits)).max() < 0.002
    assert 0 < chances.min() < chances.max() < 1
