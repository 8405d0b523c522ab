"""The library's entry point: a summary, a title and keywords for each story."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, Self

import numpy as np

from sdsum_core.arrays import offsets, sums
from sdsum_core.batch import Batch, in_parts
from sdsum_core.describing.keywords import keywords
from sdsum_core.describing.opening import Opening
from sdsum_core.describing.titles import titles
from sdsum_core.describing.word_table import KnownBatch
from sdsum_core.inputs import Reference, Sentence, Stories
from sdsum_core.methods import select
from sdsum_core.model import Model
from sdsum_core.scoring.references import Scorer, signature
from sdsum_core.seen import Seen
from sdsum_core.selection.task import Task
from sdsum_core.settings import Limit, RougeUnit, Settings
from sdsum_core.summaries import ROUGE_COLUMNS, Summaries, Summary
from sdsum_core.text.joining import join_sentences
from sdsum_core.vectors.tfidf import Vocabulary

type Story = str | Iterable[str | Sentence | Mapping[str, Any]]  # or a table with a `text` column
type References = str | Reference | Iterable[str | Reference | Mapping[str, Any]] | None


class Summarizer:
    """Summarises stories. Settings that are left out come from the model, by default the built-in one."""

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        method: str | None = None,
        vectors: str | None = None,
        ratio: float | None = None,
        max_sentences: int | None = None,
        max_chars: int | None = None,
        max_seconds: float | None = None,
        rouge_unit: RougeUnit | None = None,
    ) -> None:
        self.model = Model.of(model)
        limit = Limit.given(ratio, max_sentences, max_chars, max_seconds)
        self.settings = self.model.settings(method, vectors, limit, rouge_unit)

    @classmethod
    def from_settings(cls, model: Model, settings: Settings) -> Self:
        summarizer = cls(model)
        summarizer.settings = model.settings(
            settings.method, settings.vectors, settings.limit, settings.rouge_unit
        )
        return summarizer

    @property
    def signature(self) -> str:
        """How its ROUGE figures were worked out."""
        return signature(self.settings.rouge_unit, self.model.segmenter)

    def summarize(self, sentences: Story, references: References = ()) -> Summary:
        """Return the summary of one story, scored against its references if it has any."""
        return self.summarize_batch([sentences], [references])[0]

    def summarize_batch(
        self,
        stories: Iterable[Story],
        references: Iterable[References] | None = None,
    ) -> list[Summary]:
        """Return the summaries that `summarize` would give these stories, many times as fast."""
        batch = Stories.of(stories, references)
        return list(_one_by_one(batch, self.summarize_stories(batch)))

    def summarize_stories(self, stories: Stories) -> Summaries:
        """Return the summaries of a batch in columns, as the pipeline takes them."""
        parts = [(first_row, self._summarize(part)) for first_row, part in in_parts(stories)]
        return Summaries(
            starts=offsets(np.concatenate([np.diff(part.starts) for _, part in parts])),
            rows=np.concatenate([part.rows + first_row for first_row, part in parts]),
            scores=np.concatenate([part.scores for _, part in parts]),
            sentence_texts=[text for _, part in parts for text in part.sentence_texts],
            texts=[text for _, part in parts for text in part.texts],
            titles=[title for _, part in parts for title in part.titles],
            keywords=[words for _, part in parts for words in part.keywords],
            flags=[flags for _, part in parts for flags in part.flags],
            word_counts=np.concatenate([part.word_counts for _, part in parts]),
            summary_word_counts=np.concatenate([part.summary_word_counts for _, part in parts]),
            rouge=np.concatenate([part.rouge for _, part in parts]),
            trained_on=np.concatenate([part.trained_on for _, part in parts]),
        )

    def titles(self, stories: Stories) -> list[str]:
        """Return the titles that `summarize_stories` would give, without choosing any sentences."""
        batches = (Batch.of(part, self.model.segmenter) for _, part in in_parts(stories))
        return [title for batch in batches for title in titles(Opening(KnownBatch.of(batch))).texts]

    def _summarize(self, stories: Stories) -> Summaries:
        model = self.model
        batch = Batch.of(stories, model.segmenter)
        chosen, scores = select(Task(batch, model, self.settings))
        rows = np.flatnonzero(chosen)
        starts = np.searchsorted(rows, batch.starts)
        for story in np.flatnonzero((np.diff(starts) == 0) & (np.diff(batch.starts) > 0)).tolist():
            batch.flags[story].append("over-budget")
        rouge, trained_on = np.full((len(batch), len(ROUGE_COLUMNS)), np.nan), np.zeros(len(batch), bool)
        if any(stories.references):
            rouge = Scorer.of(batch, self.settings.rouge_unit, model.segmenter).score(chosen)
            trained_on = model.part("seen", Seen).holds(batch) & ~np.isnan(rouge[:, 0])
        texts = [batch.stories.texts[row] for row in rows.tolist()]
        opening = Opening(KnownBatch.of(batch))
        titled = titles(opening)
        return Summaries(
            starts=starts,
            rows=batch.source_rows[rows],
            scores=scores[rows].astype(float),
            sentence_texts=texts,
            texts=[join_sentences(texts[begin:end]) for begin, end in pairwise(starts.tolist())],
            titles=titled.texts,
            keywords=keywords(opening, model.part("tfidf", Vocabulary), rows, titled.terms),
            flags=batch.flags,
            word_counts=batch.word_counts,
            summary_word_counts=sums(batch.words.lengths[rows], starts).astype(np.int64),
            rouge=rouge,
            trained_on=trained_on,
        )


def _one_by_one(stories: Stories, summaries: Summaries) -> Iterator[Summary]:
    indexes, scores = stories.indexes[summaries.rows].tolist(), summaries.scores.tolist()
    rouge = summaries.rouge.tolist()
    for story, (begin, end) in enumerate(pairwise(summaries.starts.tolist())):
        yield Summary(
            text=summaries.texts[story],
            indexes=indexes[begin:end],
            scores=scores[begin:end],
            keywords=summaries.keywords[story],
            flags=summaries.flags[story],
            title=summaries.titles[story],
            rouge=dict(zip(ROUGE_COLUMNS, rouge[story], strict=True)) if stories.references[story] else None,
        )
