"""Training stories as a ranker sees them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.features.evidence import Evidence, OwnShare, Reading, Scaling
from sdsum_core.features.lexicon import Lexicon
from sdsum_core.features.sentences import speech_features
from sdsum_core.ranking.labels import Labels
from sdsum_core.registry import DEFAULT_LABELLING
from sdsum_core.selection.budget import budget_for, by_rank
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.vectors.tfidf import Vocabulary

_MOST_WORDS, _MOST_BIGRAMS = 50_000, 160_000


@dataclass(frozen=True)
class Examples:
    """No story's features were made with its own references."""

    evidence: Evidence
    readings: list[Reading]
    labels: list[Labels]  # beside the readings
    labelling: int = DEFAULT_LABELLING  # MRLE's

    @classmethod
    def of(cls, labels: list[Labels], vocabulary: Vocabulary, scaling: Scaling | None = None) -> Self:
        """A `scaling` is that of earlier rankers, whose weights then serve as a start."""
        words = Lexicon.of(((part.batch.terms, part.words_taken) for part in labels), _MOST_WORDS)
        bigrams = Lexicon.of(
            ((part.batch.bigrams(), part.bigram_chances > 0) for part in labels), _MOST_BIGRAMS
        )
        draft = Evidence(vocabulary, words, bigrams, scaling or Scaling([], np.zeros(0), np.zeros(0)))
        scaling = scaling or draft.scaling.extended([read_apart(part, draft).columns for part in labels])
        evidence = replace(draft, scaling=scaling.extended([speech_features(part.batch) for part in labels]))
        return cls(evidence, [read_apart(part, evidence) for part in labels], labels)

    @cached_property
    def starts(self) -> Ints:
        return offsets(np.concatenate([np.diff(part.batch.starts) for part in self.labels]))

    @cached_property
    def features(self) -> Floats:
        return np.concatenate([reading.features for reading in self.readings])

    @cached_property
    def depth(self) -> Floats:
        """What `labels.grades` takes."""
        return np.concatenate([part.depth for part in self.labels])

    def by_part(self, values: Floats) -> list[Floats]:
        """A value for each sentence, split to lie beside the readings."""
        return np.split(values, np.cumsum([part.batch.starts[-1] for part in self.labels])[:-1])

    def rouge_2(self, scores: Floats) -> Floats:
        """What each story's summary would score if its sentences were ranked like this."""
        return np.concatenate(
            [
                part.scorer.score(by_rank(own, budget_for(part.batch, Limit())).chosen)[:, ROUGE_2]
                for part, own in zip(self.labels, self.by_part(scores), strict=True)
            ]
        )


def read_apart(labels: Labels, evidence: Evidence, counted: Bools | None = None) -> Reading:
    """Read stories as if the evidence had been gathered without them: all, or those that were `counted`."""
    counted = np.ones(len(labels.batch), bool) if counted is None else counted
    return Reading(labels.batch, evidence, OwnShare(counted, labels.words_taken, labels.bigram_chances > 0))
