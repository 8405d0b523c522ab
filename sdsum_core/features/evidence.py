"""The tables that turn a batch into a ranker's input. Rankers that were trained together share them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.batch import Batch
from sdsum_core.features.cues import Cues, find_cues
from sdsum_core.features.lexicon import Lexicon
from sdsum_core.features.sentences import Columns, speech_features, text_features
from sdsum_core.text.terms import Terms
from sdsum_core.vectors.tfidf import Vocabulary

MISSING = "missing "


class OwnShare(NamedTuple):
    """What a batch itself put into a lexicon, to be taken out again before it is used as evidence."""

    counted: Bools  # for each story
    words_taken: Bools  # for each term
    bigrams_taken: Bools


@dataclass(frozen=True)
class Scaling:
    """Which features a ranker reads. Each is standardised, and a missing value becomes the mean."""

    names: list[str]
    means: Floats
    spreads: Floats

    def extended(self, samples: list[Columns]) -> Scaling:
        """With the features that vary in these samples and are new, so that earlier weights still apply."""
        names, means, spreads = list(self.names), list(self.means), list(self.spreads)
        offered = dict.fromkeys(name for sample in samples for name in sample)
        for name in (prefix + name for prefix in ("", MISSING) for name in sorted(offered)):
            values = np.concatenate([_column(sample, name) for sample in samples])
            known = values[np.isfinite(values)]
            if name not in names and len(known) and known.std() > 1e-9 * max(1e-30, np.abs(known).max()):
                names.append(name)
                means.append(known.mean())
                spreads.append(known.std())
        return Scaling(names, np.array(means), np.array(spreads))

    def apply(self, columns: Columns) -> Floats:
        """A float32 table of sentences by features."""
        table = np.empty((_rows(columns), len(self.names)))
        for number, name in enumerate(self.names):
            table[:, number] = _column(columns, name)
        table = (table - self.means) / self.spreads
        return np.where(np.isfinite(table), np.clip(table, -6, 6), 0).astype(np.float32)


def _rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def _column(columns: Columns, name: str) -> Floats:
    if name.startswith(MISSING):
        return (~np.isfinite(_column(columns, name.removeprefix(MISSING)))).astype(float)
    return np.asarray(columns[name], float) if name in columns else np.full(_rows(columns), np.nan)


@dataclass(frozen=True)
class Evidence:
    """It has an IDF of its own, so that a ranker works the same in any model that inherits it."""

    vocabulary: Vocabulary
    words: Lexicon
    bigrams: Lexicon
    scaling: Scaling


@dataclass(frozen=True)
class Reading:
    """A batch in the light of the evidence."""

    batch: Batch
    evidence: Evidence
    own_share: OwnShare | None = None

    @cached_property
    def idf(self) -> Floats:
        return self.evidence.vocabulary.idf_of(self.batch.terms.keys)

    @cached_property
    def word_priors(self) -> Floats:
        own = self.own_share
        return self._priors(self.evidence.words, self.batch.terms, own.words_taken if own else None)

    def bigram_priors(self, bigrams: Terms) -> Floats:
        own = self.own_share
        return self._priors(self.evidence.bigrams, bigrams, own.bigrams_taken if own else None)

    @cached_property
    def cues(self) -> Cues:
        return find_cues(self.batch)

    @cached_property
    def columns(self) -> Columns:
        return text_features(self.batch, self.idf, self.word_priors, self.cues) | speech_features(self.batch)

    @cached_property
    def features(self) -> Floats:
        return self.evidence.scaling.apply(self.columns)

    def _priors(self, lexicon: Lexicon, terms: Terms, taken: Bools | None) -> Floats:
        if self.own_share is None or taken is None:
            return lexicon.look_up(terms)
        return lexicon.look_up_without(terms, self.own_share.counted, taken)
