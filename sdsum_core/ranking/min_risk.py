"""Choose the summary of least risk (Lo et al. 2012, equation 1), where the loss is 1 - ROUGE-2.

A small network forecasts which of the story's bigrams a reference would hold, from their counts and places,
MRLE's and DPC's opinion of their sentences, and how often training references took them up.
"""

from dataclasses import dataclass, replace

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, owners, sums
from sdsum_core.features.evidence import Reading
from sdsum_core.ranking import mrle
from sdsum_core.ranking.bigram_inputs import bigram_inputs
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.expected_rouge import Forecast, best_sets
from sdsum_core.ranking.linear import Linear
from sdsum_core.ranking.network import Network, fit
from sdsum_core.selection.budget import Budget, Selection, budget_for, in_order
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.text.sounds import syllable_table

_USUAL_SIZE = 100  # of a reference, in bigrams
_FOLDS = 3
_MOST_BIGRAMS = 2_000_000
_TUNING_PARTS = 32
_LENGTH_PENALTIES = (0.0, 0.005, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.11, 0.16, 0.32)
_LONGEST = 1.06  # of lead's length: F1 must not be bought with longer summaries
_LEAD_BONUSES = (0.0, 0.04, 0.08, 0.16)


@dataclass(frozen=True)
class Ranker:
    sentences: Linear
    bigrams: Network
    syllables: Ints
    size_weights: Floats  # a story's reference size from its bigrams' mean guess, in logs
    length_penalty: float = 0.0
    lead_bonus: float = 0.0  # the best of many forecasts is likely too hopeful, and the lead's is not

    def choose(self, reading: Reading, budget: Budget) -> Selection:
        forecast = self.forecast(reading, self.sentences.scores(reading.features))
        return self.search(forecast, _without_studio_talk(budget, reading))

    def search(self, forecast: Forecast, budget: Budget) -> Selection:
        return best_sets(forecast, budget, self.length_penalty, self.lead_bonus)

    def forecast(self, reading: Reading, sentence_scores: Floats) -> Forecast:
        bigrams = reading.batch.bigrams()
        outputs = self.bigrams(bigram_inputs(reading, bigrams, sentence_scores, self.syllables))
        chances, repeats = _sigmoid(outputs[:2])
        guesses = np.bincount(bigrams.story, outputs[2], len(reading.batch)) / np.maximum(
            np.diff(bigrams.starts), 1
        )
        sizes = _USUAL_SIZE * np.exp(np.polyval(self.size_weights, guesses))
        return Forecast(
            bigrams.bags, np.diff(bigrams.token_starts), chances, repeats, sizes, _credit(reading)
        )


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _log_size(sizes: Floats) -> Floats:
    return np.log((sizes + 1) / _USUAL_SIZE)


def _without_studio_talk(budget: Budget, reading: Reading) -> Budget:
    """Greetings and links are passed over, unless a story has nothing else."""
    news = budget.allowed & ~reading.cues.studio_talk
    has_news = sums(news, budget.starts) > 0
    return budget._replace(allowed=np.where(has_news[reading.batch.story], news, budget.allowed))


def _credit(reading: Reading) -> Floats:
    """ROUGE cannot tell a sentence that stands alone from one that does not, so this much is set by rule."""
    cues = reading.cues
    credit = np.where(cues.courtesy, 0.8, 1) * np.where(cues.dangling, 0.85, 1)
    doubt = np.clip(np.nan_to_num(reading.columns["confidence in story"]), -0.9, 0)
    return credit * (1 - cues.fillers**2) * (1 + doubt)


def learn(examples: Examples, start: Ranker | None) -> Ranker:
    earlier = start.sentences if start else None
    scores = examples.by_part(_out_of_fold_scores(examples, earlier))
    syllables = start.syllables if start else syllable_table()
    network = _learn_network(examples, scores, syllables, start.bigrams if start else None)
    ranker = Ranker(mrle.learn(examples, earlier), network, syllables, np.array([1.0, 0.0]))
    parts = np.unique(np.linspace(0, len(scores) - 1, _TUNING_PARTS).astype(int))
    return _tuned(ranker, examples, scores, parts)


def _out_of_fold_scores(examples: Examples, start: Linear | None) -> Floats:
    """The network must learn how far MRLE can be trusted on stories that MRLE has not seen."""
    fold = np.arange(len(examples.starts) - 1) % _FOLDS
    rankers = [mrle.learn_from(examples, start, np.flatnonzero(fold != held)) for held in range(_FOLDS)]
    return np.choose(fold[owners(examples.starts)], [ranker.scores(examples.features) for ranker in rankers])


def _learn_network(
    examples: Examples, scores: list[Floats], syllables: Ints, start: Network | None
) -> Network:
    total = sum(len(labels.bigram_chances) for labels in examples.labels)
    random, tables = np.random.default_rng(0), []
    for reading, labels, own in zip(examples.readings, examples.labels, scores, strict=True):
        kept = np.flatnonzero(random.random(len(labels.bigram_chances)) * total < _MOST_BIGRAMS)
        bigrams = reading.batch.bigrams()
        inputs = bigram_inputs(reading, bigrams, own, syllables).T[kept].astype(np.float16)  # half the memory
        sizes = _log_size(labels.reference_sizes).astype(np.float32)[bigrams.story[kept]]
        tables.append((inputs, labels.bigram_chances[kept], labels.bigram_counts[kept], sizes))
    inputs, chances, counts, sizes = map(np.concatenate, zip(*tables, strict=True))
    del tables

    def errors(outputs: Floats, rows: Ints) -> Floats:
        """Of the log likelihood, where a count that is not 0 is geometric."""
        held, again = _sigmoid(outputs[:, :2]).T
        repeats = again * counts[rows] - counts[rows] + chances[rows]
        return np.stack([held - chances[rows], 0.3 * repeats, 0.03 * (outputs[:, 2] - sizes[rows])], axis=1)

    return fit(inputs, errors, 3, int(np.clip(len(inputs) // 250, 200, 8000)), start)


def _tuned(ranker: Ranker, examples: Examples, scores: list[Floats], parts: Ints) -> Ranker:
    """Set the reference's size, the length penalty and the lead's bonus on some of the training stories."""
    labels = [examples.labels[part] for part in parts]
    forecasts = [ranker.forecast(examples.readings[part], scores[part]) for part in parts]
    guesses = [np.log(forecast.reference_sizes / _USUAL_SIZE) for forecast in forecasts]
    # A mean of weak guesses is too timid; the ridge holds the correction back where the guesses hardly vary.
    table = np.vander(np.concatenate(guesses), 2)
    errors = np.concatenate([_log_size(part.reference_sizes) for part in labels]) - table[:, 0]
    weights = ranker.size_weights + np.linalg.solve(table.T @ table + np.diag([30, 1]), table.T @ errors)
    ranker = replace(ranker, size_weights=weights)
    sizes = [_USUAL_SIZE * np.exp(np.polyval(weights, own)) for own in guesses]
    forecasts = [
        forecast._replace(reference_sizes=own) for forecast, own in zip(forecasts, sizes, strict=True)
    ]
    budgets = [budget_for(part.batch, Limit()) for part in labels]

    def summaries(candidate: Ranker) -> list[Bools]:
        return [candidate.search(f, budget).chosen for f, budget in zip(forecasts, budgets, strict=True)]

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
