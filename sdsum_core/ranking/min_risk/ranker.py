"""The trained `min-risk` ranker, and how it chooses a summary."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints, sums
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.ranking.linear import Linear
from sdsum_core.ranking.min_risk.inputs import INPUTS, BigramInputs
from sdsum_core.ranking.min_risk.network import Network
from sdsum_core.ranking.min_risk.search import Prediction, best_sets
from sdsum_core.selection.budget import Budget, Selection

USUAL_SIZE = 100  # of a reference, in bigrams


@dataclass(frozen=True)
class Ranker:
    sentences: Linear
    bigrams: Network
    syllables: Ints
    size_weights: Floats  # a story's reference size from its bigrams' mean guess, in logs
    length_penalty: float = 0.0
    lead_bonus: float = 0.0  # the best of many predictions is likely too hopeful, and the lead's is not

    def choose(self, features: BatchFeatures, budget: Budget) -> Selection:
        prediction = self.predict(features, self.sentences.scores(features.matrix))
        return self.search(prediction, _without_studio_talk(budget, features))

    def search(self, prediction: Prediction, budget: Budget) -> Selection:
        return best_sets(prediction, budget, self.length_penalty, self.lead_bonus)

    def predict(self, features: BatchFeatures, sentence_scores: Floats) -> Prediction:
        bigrams = features.batch.bigrams()
        outputs = self.bigrams(
            BigramInputs(features, bigrams, sentence_scores, self.syllables).matrix(list(INPUTS))
        )
        chances, repeats = sigmoid(outputs[:2])
        guesses = np.bincount(bigrams.story, outputs[2], len(features.batch)) / np.maximum(
            np.diff(bigrams.starts), 1
        )
        sizes = USUAL_SIZE * np.exp(np.polyval(self.size_weights, guesses))
        return Prediction(
            bigrams.bags, np.diff(bigrams.token_starts), chances, repeats, sizes, _credit(features)
        )


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _without_studio_talk(budget: Budget, features: BatchFeatures) -> Budget:
    """Return the budget with greetings and links ruled out, unless a story has nothing else."""
    news = budget.allowed & ~features.cues.studio_talk
    has_news = sums(news, budget.starts) > 0
    return budget._replace(allowed=np.where(has_news[features.batch.story], news, budget.allowed))


def _credit(features: BatchFeatures) -> Floats:
    """Return the share of each sentence's hits that count. ROUGE cannot tell if it stands alone; rules do."""
    cues = features.cues
    credit = np.where(cues.courtesy, 0.8, 1) * np.where(cues.dangling, 0.85, 1)
    doubt = np.clip(np.nan_to_num(features.columns["confidence in story"]), -0.9, 0)
    return credit * (1 - cues.fillers**2) * (1 + doubt)
