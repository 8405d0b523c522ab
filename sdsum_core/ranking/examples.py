"""The training set of a ranker: labelled stories and their features."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.features.batch_features import BatchFeatures, OwnCounts
from sdsum_core.features.lexicon import Lexicon
from sdsum_core.features.tables import FeatureTables, Scaling
from sdsum_core.ranking.labels import LabelledBatch
from sdsum_core.registry import DEFAULT_LABELLING
from sdsum_core.selection.budget import budget_for, by_rank
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.vectors.tfidf import Vocabulary

_MOST_WORDS, _MOST_BIGRAMS = 80_000, 300_000


@dataclass(frozen=True)
class Examples:
    """Training stories, in parts. No story's features are computed from its own references."""

    tables: FeatureTables
    parts: list[LabelledBatch]
    part_features: list[BatchFeatures]
    labelling: int = DEFAULT_LABELLING  # MRLE's

    @classmethod
    def of(cls, parts: list[LabelledBatch], vocabulary: Vocabulary, scaling: Scaling | None = None) -> Self:
        """Learn the feature tables. Give the `scaling` of earlier rankers to start from their weights."""
        words = Lexicon.of(((part.batch.terms, part.words_taken) for part in parts), _MOST_WORDS)
        bigrams = Lexicon.of(
            ((part.batch.bigrams(), part.bigram_chances > 0) for part in parts), _MOST_BIGRAMS
        )
        draft = FeatureTables(vocabulary, words, bigrams, scaling or Scaling([], np.zeros(0), np.zeros(0)))
        samples = [held_out_features(part, draft) for part in parts]
        tables = replace(draft, scaling=draft.scaling.extended([sample.columns for sample in samples]))
        return cls(tables, parts, [sample.under(tables) for sample in samples])

    @cached_property
    def starts(self) -> Ints:
        return offsets(np.concatenate([np.diff(part.batch.starts) for part in self.parts]))

    @cached_property
    def features(self) -> Floats:
        return np.concatenate([features.matrix for features in self.part_features])

    @cached_property
    def rank_share(self) -> Floats:
        return np.concatenate([part.rank_share for part in self.parts])

    def by_part(self, values: Floats) -> list[Floats]:
        """Split a value for each sentence into one array for each part."""
        return np.split(values, np.cumsum([part.batch.starts[-1] for part in self.parts])[:-1])

    def rouge_2(self, scores: Floats) -> Floats:
        """Return each story's ROUGE-2 with its sentences ranked by these scores."""
        return np.concatenate(
            [
                part.scorer.score(by_rank(own, budget_for(part.batch, Limit())).chosen)[:, ROUGE_2]
                for part, own in zip(self.parts, self.by_part(scores), strict=True)
            ]
        )


def held_out_features(
    part: LabelledBatch, tables: FeatureTables, counted: Bools | None = None
) -> BatchFeatures:
    """Return features as if the tables had been learned without these stories, or the `counted` ones."""
    counted = np.ones(len(part.batch), bool) if counted is None else counted
    return BatchFeatures(part.batch, tables, OwnCounts(counted, part.words_taken, part.bigram_chances > 0))
