"""The features of one batch, each computed when it is first needed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.features.cues import Cues, find_cues
from sdsum_core.features.sentences import RETIRED, Columns, retired_features, speech_features, text_features
from sdsum_core.features.tables import FeatureTables
from sdsum_core.text.terms import Terms


class OwnCounts(NamedTuple):
    """What a training batch added to the lexicons. It is subtracted, or features would give labels away."""

    counted: Bools  # for each story: is it in the lexicons?
    words_taken: Bools  # for each term: do its story's references hold it?
    bigrams_taken: Bools


@dataclass(frozen=True)
class BatchFeatures:
    batch: Batch
    tables: FeatureTables
    own: OwnCounts | None = None

    def under(self, tables: FeatureTables) -> BatchFeatures:
        """Return these features under tables that differ only in their scaling, reusing what is known."""
        other = replace(self, tables=tables)
        vars(other).update({name: getattr(self, name) for name in ("idf", "word_priors", "cues", "columns")})
        return other

    @cached_property
    def idf(self) -> Floats:
        return self.tables.vocabulary.idf_of(self.batch.terms.keys)

    @cached_property
    def word_priors(self) -> Floats:
        lexicon, terms, own = self.tables.words, self.batch.terms, self.own
        return (
            lexicon.look_up_without(terms, own.counted, own.words_taken)
            if own
            else lexicon.look_up(terms.keys)
        )

    def bigram_priors(self, bigrams: Terms, rows: Ints) -> Floats:
        """Return the priors of these rows of `batch.bigrams()`."""
        if self.own:
            return self.tables.bigrams.look_up_without(bigrams, self.own.counted, self.own.bigrams_taken)[
                rows
            ]
        return self.tables.bigrams.look_up(bigrams.keys.take(rows))

    @cached_property
    def cues(self) -> Cues:
        return find_cues(self.batch)

    @cached_property
    def columns(self) -> Columns:
        columns = text_features(self.batch, self.idf, self.word_priors, self.cues) | speech_features(
            self.batch
        )
        if not set(RETIRED).isdisjoint(self.tables.scaling.names):
            columns |= retired_features(self.batch, self.idf)
        return columns

    @cached_property
    def matrix(self) -> Floats:
        """Sentences by standardised features: what a linear ranker weighs."""
        return self.tables.scaling.apply(self.columns)
