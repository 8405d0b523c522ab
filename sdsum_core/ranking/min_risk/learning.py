"""Training `min-risk`."""

from dataclasses import replace

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, owners, sums
from sdsum_core.ranking import mrle
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.linear import Linear
from sdsum_core.ranking.min_risk.inputs import INPUTS, BigramInputs
from sdsum_core.ranking.min_risk.network import Network, fit
from sdsum_core.ranking.min_risk.ranker import USUAL_SIZE, Ranker, sigmoid
from sdsum_core.selection.budget import budget_for, in_order
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.text.sounds import syllable_table

_FOLDS = 3
_MOST_BIGRAMS = 2_000_000
_TUNING_PARTS = 32
_LENGTH_PENALTIES = (0.0, 0.005, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.11, 0.16, 0.32)
_LONGEST = 1.06  # of lead's length: F1 must not be bought with longer summaries
_LEAD_BONUSES = (0.0, 0.04, 0.08, 0.16)


def learn(examples: Examples, start: Ranker | None) -> Ranker:
    earlier = start.sentences if start else None
    scores = examples.by_part(_out_of_fold_scores(examples, earlier))
    syllables = start.syllables if start else syllable_table()
    network = _learn_network(examples, scores, syllables, start.bigrams if start else None)
    ranker = Ranker(mrle.learn(examples, earlier), network, syllables, np.array([1.0, 0.0]))
    parts = np.unique(np.linspace(0, len(scores) - 1, _TUNING_PARTS).astype(int))
    return _tuned(ranker, examples, scores, parts)


def _out_of_fold_scores(examples: Examples, start: Linear | None) -> Floats:
    """Return MRLE's scores of each story from a ranker that has not seen it, as will be so in use."""
    fold = np.arange(len(examples.starts) - 1) % _FOLDS
    rankers = [mrle.learn_from(examples, start, np.flatnonzero(fold != held)) for held in range(_FOLDS)]
    return np.choose(fold[owners(examples.starts)], [ranker.scores(examples.features) for ranker in rankers])


def _learn_network(
    examples: Examples, scores: list[Floats], syllables: Ints, start: Network | None
) -> Network:
    total = sum(len(labels.bigram_chances) for labels in examples.parts)
    random, tables = np.random.default_rng(0), []
    for features, labels, own in zip(examples.part_features, examples.parts, scores, strict=True):
        kept = np.flatnonzero(random.random(len(labels.bigram_chances)) * total < _MOST_BIGRAMS)
        bigrams = features.batch.bigrams()
        inputs = (
            BigramInputs(features, bigrams, own, syllables).matrix(list(INPUTS)).T[kept].astype(np.float16)
        )  # half the memory
        sizes = _log_size(labels.reference_sizes).astype(np.float32)[bigrams.story[kept]]
        tables.append((inputs, labels.bigram_chances[kept], labels.bigram_counts[kept], sizes))
    inputs, chances, counts, sizes = map(np.concatenate, zip(*tables, strict=True))
    del tables

    def errors(outputs: Floats, rows: Ints) -> Floats:
        """Return the gradient of the log loss, where a count that is not 0 is geometric."""
        held, again = sigmoid(outputs[:, :2]).T
        repeats = again * counts[rows] - counts[rows] + chances[rows]
        return np.stack([held - chances[rows], 0.3 * repeats, 0.03 * (outputs[:, 2] - sizes[rows])], axis=1)

    return fit(inputs, errors, 3, int(np.clip(len(inputs) // 250, 200, 8000)), start)


def _tuned(ranker: Ranker, examples: Examples, scores: list[Floats], parts: Ints) -> Ranker:
    """Return the ranker with its size weights, length penalty and lead bonus fitted on these parts."""
    labels = [examples.parts[part] for part in parts]
    predictions = [ranker.predict(examples.part_features[part], scores[part]) for part in parts]
    guesses = [np.log(prediction.reference_sizes / USUAL_SIZE) for prediction in predictions]
    # A mean of weak guesses is too timid; the ridge holds the correction back where the guesses hardly vary.
    table = np.vander(np.concatenate(guesses), 2)
    errors = np.concatenate([_log_size(part.reference_sizes) for part in labels]) - table[:, 0]
    weights = ranker.size_weights + np.linalg.solve(table.T @ table + np.diag([30, 1]), table.T @ errors)
    ranker = replace(ranker, size_weights=weights)
    sizes = [USUAL_SIZE * np.exp(np.polyval(weights, own)) for own in guesses]
    predictions = [
        prediction._replace(reference_sizes=own) for prediction, own in zip(predictions, sizes, strict=True)
    ]
    budgets = [budget_for(part.batch, Limit()) for part in labels]

    def summaries(candidate: Ranker) -> list[Bools]:
        return [candidate.search(f, budget).chosen for f, budget in zip(predictions, budgets, strict=True)]

    def length(chosen: list[Bools]) -> float:
        return sum(
            (sums(c * b.costs, b.starts) / (b.targets + 1e-9)).sum()
            for c, b in zip(chosen, budgets, strict=True)
        )

    def rouge_2(candidate: Ranker) -> float:
        return sum(
            part.scorer.score(c)[:, ROUGE_2].sum()
            for part, c in zip(labels, summaries(candidate), strict=True)
        )

    longest = _LONGEST * length([in_order(budget) for budget in budgets])
    candidates = []
    for bonus in _LEAD_BONUSES:
        options = [replace(ranker, lead_bonus=bonus, length_penalty=penalty) for penalty in _LENGTH_PENALTIES]
        candidates.append(next((o for o in options if length(summaries(o)) <= longest), options[-1]))
    return max(candidates, key=rouge_2)


def _log_size(sizes: Floats) -> Floats:
    return np.log((sizes + 1) / USUAL_SIZE)
