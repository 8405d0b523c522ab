"""An unchanged story keeps its stored summary when its date is redone, even by a later release."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sdsum.dataset.partition import Partition
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import RowSettings, summary_settings
from sdsum.dataset.schema import SCHEMA
from sdsum.run.summarizing import Summarized
from sdsum_core.inputs import Reference
from sdsum_core.summaries import ROUGE_COLUMNS

_SUMMARY = ["summary", "sentences", "keywords", "word_count", "summary_word_count", "flags"]
_TIMING = ["sentence_index", "start_s", "end_s", "speaker"]


@dataclass(frozen=True)
class Keeper:
    """Puts stored summaries into the new rows of one date, which begin at story `first` of the batch."""

    batch: Summarized
    first: int
    settings: RowSettings
    keeps_scores: bool  # whether scores stay too where the input has no reference

    def rows(self, stored: Partition, offered: Partition) -> tuple[pa.Table, int]:
        """Return the offered rows, and how many of them kept scores for which there is no reference now."""
        places = {story_id: row for row, story_id in enumerate(stored.provenance)}
        pairs = {
            row: places[story_id]
            for row, (story_id, new) in enumerate(offered.provenance.items())
            if story_id in places and _is_unchanged(stored.provenance[story_id], new)
        }
        if not pairs:
            return offered.rows, 0
        columns = [*_SUMMARY, *ROUGE_COLUMNS]
        before = stored.rows.select(columns).take(list(pairs.values()))
        if before.equals(offered.rows.select(columns).take(list(pairs))):
            return offered.rows, 0
        rows, scores_kept = offered.rows.to_pylist(), 0
        for row, old in zip(pairs, before.to_pylist(), strict=True):
            new, story = rows[row], self.first + row
            if stored.provenance[new["story_id"]].details is None and not self._is_timed_alike(old, story):
                continue
            if references := self.batch.grouped.references[story]:
                if old["summary"] != new["summary"]:
                    new |= self._scores(old, references)
            elif self.keeps_scores and old["rouge_1_f"] is not None:
                new |= {name: old[name] for name in ROUGE_COLUMNS}
                scores_kept += 1
            new |= {name: old[name] for name in _SUMMARY}
        return pa.Table.from_pylist(rows, SCHEMA), scores_kept

    def _is_timed_alike(self, old: Mapping[str, Any], story: int) -> bool:
        """Return whether a summary's times and speakers still hold. Format 1 has no hash of those."""
        grouped = self.batch.grouped
        now = grouped.sentences.select(_TIMING)[grouped.starts[story] : grouped.starts[story + 1]].to_pylist()
        return all({name: sentence[name] for name in _TIMING} in now for sentence in old["sentences"])

    def _scores(self, old: Mapping[str, Any], references: list[Reference]) -> Mapping[str, float]:
        """Return the ROUGE scores of a stored summary: those of choosing all of its sentences."""
        from sdsum_core import Summarizer

        unit = self.settings.settings.rouge_unit
        everything = Summarizer(self.batch.model.load(), method="lead", ratio=1, rouge_unit=unit)
        texts = [sentence["text"] for sentence in old["sentences"]]
        return everything.summarize(texts, [reference.text for reference in references]).rouge or {}


def _is_unchanged(old: Provenance, new: Provenance) -> bool:
    return (
        (old.fingerprint, old.incomplete) == (new.fingerprint, new.incomplete)
        and summary_settings(old.settings) == summary_settings(new.settings)
        and (old.revision == new.revision if old.details is None else old.details == new.details)
    )
