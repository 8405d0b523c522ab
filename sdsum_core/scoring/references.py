"""A batch's references, ready to score any number of selections against."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets, spans
from sdsum_core.batch import Batch
from sdsum_core.scoring.overlap import ReferenceTerms, Texts
from sdsum_core.scoring.summary_level import union_scores
from sdsum_core.settings import RougeUnit
from sdsum_core.text import tokens
from sdsum_core.text.folding import FOLDING_NAMES, Folded
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.tokens import Tokens


def tokenise(folded: Folded, unit: RougeUnit, segmenter: Segmenter) -> Tokens:
    return segmenter.words(folded) if unit == "word" else tokens.units(folded)


def signature(unit: RougeUnit, segmenter: Segmenter) -> str:
    """Return a line that says how ROUGE is worked out; scores compare only if theirs are equal."""
    words = f"word({segmenter.library}{'+user-dict' if segmenter.user_dictionary else ''})"
    counted = words if unit == "word" else unit
    return f"rouge|unit:{counted}|fold:{FOLDING_NAMES[segmenter.folding]}|stem:no|refs:pooled|l:whole-text"


@dataclass(frozen=True)
class Scorer:
    story_starts: Ints
    sentences: Tokens
    references: Texts
    reference_starts: Ints  # story `s` has the references `reference_starts[s]:reference_starts[s + 1]`
    line_starts: Ints  # where each line of a reference begins among their tokens
    wanted: ReferenceTerms

    @classmethod
    def of(cls, batch: Batch, unit: RougeUnit, segmenter: Segmenter) -> Self:
        given = batch.stories.references
        texts = [reference.text.splitlines() for references in given for reference in references]
        lines = tokenise(segmenter.fold([line for text in texts for line in text]), unit, segmenter)
        whole = Texts(lines.keys, lines.starts[offsets([len(text) for text in texts])])
        sentences = (
            segmenter.words(batch.spoken).take(batch.source_rows) if unit == "word" else batch.spoken_units
        )
        starts = offsets([len(references) for references in given])
        return cls(batch.starts, sentences, whole, starts, lines.starts, ReferenceTerms.of(whole, starts))

    def score(self, chosen: Bools) -> Floats:
        """Return the ROUGE of the chosen sentences: a row for each story, in the order of `ROUGE_COLUMNS`."""
        sentences, starts = self._summaries(chosen)
        return self.wanted.scores(Texts(sentences.keys, sentences.starts[starts]))

    def summary_level(self, chosen: Bools) -> Floats:
        """Return each story's summary-level ROUGE-L, taking a reference's lines as its sentences."""
        return union_scores(*self._summaries(chosen), self.wanted, self.line_starts)

    def _summaries(self, chosen: Bools) -> tuple[Texts, Ints]:
        rows = np.flatnonzero(chosen)
        starts, positions = spans(self.sentences.starts, rows)
        return Texts(self.sentences.keys[positions], starts), rows.searchsorted(self.story_starts)
