"""Grouped stories and their summaries to output rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.schema import SCHEMA
from sdsum.input.grouping import Grouped
from sdsum_core.summaries import ROUGE_COLUMNS, Summaries

_TRANSCRIPT = SCHEMA.field("transcript").type


def output_rows(grouped: Grouped, summaries: Summaries, settings: RowSettings) -> pa.Table:
    parts = list(SCHEMA.field("sentences").type.value_type)
    chosen = grouped.sentences.select([part.name for part in parts[:-1]]).take(summaries.rows)
    # As in the summary: without what a recogniser made up.
    chosen = chosen.set_column(1, "text", pa.array(summaries.sentence_texts, pa.string()))
    sentences = pa.StructArray.from_arrays(
        [
            *(column.combine_chunks() for column in chosen.columns),
            pa.array(summaries.scores, from_pandas=True),
        ],
        fields=parts,
    )
    flags = list(summaries.flags)
    for story in np.flatnonzero(grouped.incomplete).tolist():
        flags[story] = ["incomplete", *flags[story]]
    for story, key in enumerate(grouped.keys if grouped.redacted else ()):
        if key in grouped.redacted:
            flags[story] = [*flags[story], "part-withdrawn"]
    columns = {
        **{name: grouped.about[name] for name in grouped.about.column_names},
        "summary": summaries.texts,
        "sentences": pa.ListArray.from_arrays(
            summaries.starts.astype(np.int32), sentences, SCHEMA.field("sentences").type
        ),
        "keywords": summaries.keywords,
        "sentence_count": np.diff(grouped.starts),
        "word_count": summaries.word_counts,
        "summary_word_count": summaries.summary_word_counts,
        "flags": flags,
        "title": pc.coalesce(
            grouped.about["title"], pa.array([t or None for t in summaries.titles], pa.string())
        ),
        "transcript": _transcripts(grouped) if settings.transcripts else pa.nulls(len(flags), _TRANSCRIPT),
        "method": pa.repeat(settings.settings.method, len(flags)),
        "model_id": pa.repeat(settings.model_id, len(flags)),
        **{
            name: pa.array(scores, from_pandas=True)
            for name, scores in zip(ROUGE_COLUMNS, summaries.rouge.T, strict=True)
        },
    }
    return pa.table(columns, schema=SCHEMA)


def _transcripts(grouped: Grouped) -> pa.Array:
    parts = list(_TRANSCRIPT.value_type)
    columns = [grouped.sentences[part.name].combine_chunks() for part in parts]
    sentences = pa.StructArray.from_arrays(columns, fields=parts)
    return pa.ListArray.from_arrays(grouped.starts.astype(np.int32), sentences, _TRANSCRIPT)
