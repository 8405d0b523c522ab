"""Training `min-risk`: MRLE, then the networks, then the weights of the search."""

from dataclasses import replace

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, owners
from sdsum_core.features.sentences import RETIRED, speech_features
from sdsum_core.features.stems import stem_table
from sdsum_core.ranking import mrle
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.linear import Linear
from sdsum_core.ranking.min_risk import openers
from sdsum_core.ranking.min_risk.inputs import CURRENT_INPUTS
from sdsum_core.ranking.min_risk.network import BATCH, Network, Standardiser, descend
from sdsum_core.ranking.min_risk.ranker import Ranker, sigmoid
from sdsum_core.ranking.min_risk.tuning import log_size, tuned
from sdsum_core.selection.budget import budget_for
from sdsum_core.settings import Limit

_FOLDS = 3
_HIDDEN, _CONTEXT_OUTPUTS = 32, 8
_MOST_BIGRAMS = 24_000_000  # of the stories; the shortlists hold under half of them
_MOST_STEPS = 20_000
_TALK_SHORTLIST_TARGETS = 6  # more than for news, since MRLE is less sure of talk
# Noise is added to a sentence's standardised features, or the networks would learn stories by heart.
_LEAST_NOISE, _MOST_NOISE = 0.3, 1.5
_ENOUGH_SENTENCES = 100_000  # for the least noise; fewer need more


def learn(examples: Examples, start: Ranker | None) -> Ranker:
    earlier = start.sentences if start else None
    scores = examples.by_part(_out_of_fold_scores(examples, earlier))
    if start and not start.context_features:  # its network has other inputs
        start = None
    ranker = replace(start or _untrained(examples), sentences=mrle.learn(examples, earlier))
    return tuned(_with_networks_trained(ranker, examples, scores, start is not None), examples, scores)


def _out_of_fold_scores(examples: Examples, start: Linear | None) -> Floats:
    """Return MRLE's scores of each story from a ranker that has not seen it, as will be so in use."""
    fold = np.arange(len(examples.starts) - 1) % _FOLDS
    rankers = [mrle.learn_from(examples, start, np.flatnonzero(fold != held)) for held in range(_FOLDS)]
    return np.choose(fold[owners(examples.starts)], [ranker.scores(examples.features) for ranker in rankers])


def _untrained(examples: Examples) -> Ranker:
    """Return a ranker with its tables, and with random networks."""
    batches, random = [part.batch for part in examples.parts], np.random.default_rng(0)
    # With times and speakers, the networks would take any timed story for one of the few that they know.
    others = {*speech_features(batches[0]), *RETIRED}
    names = [name for name in examples.part_features[0].columns if name not in others]
    context = Network.random(4 + 2 * len(names), _HIDDEN, _CONTEXT_OUTPUTS, random)
    inflected_keys, stem_keys = stem_table(batches)
    return Ranker(
        sentences=Linear(np.zeros(0)),
        bigrams=Network.random(len(CURRENT_INPUTS) + _CONTEXT_OUTPUTS, _HIDDEN, 3, random),
        size_weights=np.array([1.0, 0.0]),
        talk_shortlist_targets=_TALK_SHORTLIST_TARGETS,
        inputs=CURRENT_INPUTS,
        context_features=names,
        context_hidden=context.hidden,
        context_output=context.output,
        opener_weights=openers.learn(batches),
        inflected_keys=inflected_keys,
        stem_keys=stem_keys,
    )


def _with_networks_trained(
    ranker: Ranker, examples: Examples, scores: list[Floats], is_trained: bool
) -> Ranker:
    """Return the ranker with its two networks trained as one, from random weights unless `is_trained`."""
    bigrams, sentences, sentence_of, targets = _training_items(ranker, examples, scores)
    if not len(bigrams):
        return ranker
    own_scale, context_scale = Standardiser.of(bigrams, _CONTEXT_OUTPUTS), Standardiser.of(sentences)
    network, context = ranker.bigrams.copy(), ranker.context.copy()
    if is_trained:
        network, context = own_scale.taken_out_of(network), context_scale.taken_out_of(context)
    random, items = np.random.default_rng(0), np.empty((BATCH, len(own_scale.means)), np.float32)
    sentences = context_scale(sentences)
    wanted = _LEAST_NOISE * (_ENOUGH_SENTENCES / examples.starts[-1]) ** 0.5
    spread = float(np.clip(wanted, _LEAST_NOISE, _MOST_NOISE))
    noise = spread * random.standard_normal((32 * BATCH, sentences.shape[1]), np.float32)

    def gradients() -> list[Floats]:
        rows, at = random.integers(len(bigrams), size=BATCH), random.integers(len(noise) - BATCH)
        noisy = sentences.take(sentence_of[rows], axis=0) + noise[at : at + BATCH]
        items[:, :-_CONTEXT_OUTPUTS] = bigrams.take(rows, axis=0)
        items[:, -_CONTEXT_OUTPUTS:], context_backward = context.forward(noisy)
        outputs, backward = network.forward(own_scale(items))
        by_layers, by_hidden = backward(_errors(outputs, targets.take(rows, axis=0)) / BATCH)
        return by_layers + context_backward(by_hidden @ network.hidden[-1 - _CONTEXT_OUTPUTS : -1].T)[0]

    steps = int(np.clip(len(bigrams) // 400, 200, _MOST_STEPS))
    layers = [network.hidden, network.output, context.hidden, context.output]
    descend(layers, gradients, steps, 0.003 if is_trained else 0.01)
    network, context = own_scale.built_into(network), context_scale.built_into(context)
    return replace(ranker, bigrams=network, context_hidden=context.hidden, context_output=context.output)


def _training_items(
    ranker: Ranker, examples: Examples, scores: list[Floats]
) -> tuple[Floats, Floats, Ints, Floats]:
    """Return a sample of bigrams by inputs, sentences by inputs, each bigram's sentence, and its targets."""
    share = _MOST_BIGRAMS / max(1, sum(len(part.bigram_chances) for part in examples.parts))
    random, bigrams, sentences, sentence_of, targets = np.random.default_rng(0), [], [], [], []
    for part, features, own in zip(examples.parts, examples.part_features, scores, strict=True):
        inputs, _, _ = ranker.prepare(features, own, budget_for(part.batch, Limit()))
        kept = np.flatnonzero(random.random(len(inputs.bigrams)) < share)
        rows, sizes = inputs.places.row[kept], log_size(part.reference_sizes)[inputs.bigrams.story[kept]]
        bigrams.append(inputs.matrix(ranker.inputs).T[kept].astype(np.float16))  # half the memory
        sentences.append(inputs.context_matrix(ranker.context_features).T)
        sentence_of.append(inputs.repeated(offsets(inputs.shortlist)[:-1])[kept])
        targets.append(
            np.stack([part.bigram_chances[rows], part.bigram_counts[rows], sizes], 1, dtype=np.float32)
        )
    firsts = offsets([len(matrix) for matrix in sentences])
    joined = np.concatenate([rows + first for rows, first in zip(sentence_of, firsts, strict=False)])
    return (
        np.concatenate(bigrams),
        np.ascontiguousarray(np.concatenate(sentences)),
        joined,
        np.concatenate(targets),
    )


def _errors(outputs: Floats, targets: Floats) -> Floats:
    """Return the loss's gradient: log loss on a bigram's count, geometric past 0, and squared on size."""
    (held, again), (chances, counts, sizes) = sigmoid(outputs[:, :2]).T, targets.T
    return np.stack(
        [held - chances, 0.3 * (again * counts - counts + chances), 0.1 * (outputs[:, 2] - sizes)], 1
    )
