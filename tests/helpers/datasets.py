"""Small datasets written directly, and the command line called in this process."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
from click.testing import CliRunner

from sdsum.cli import main
from sdsum.dataset.layout import DESCRIPTION, FORMAT
from sdsum.dataset.schema import SCHEMA


def sdsum(*arguments, env=None):
    return CliRunner().invoke(main, [str(a) for a in arguments], env=env, catch_exceptions=False)


def row(story_id, text="今天天气晴朗。", start_s=65.5, **columns):
    sentence = {"sentence_index": 1, "text": text, "start_s": start_s, "speaker": "主播", "score": 1.0}
    return {
        "story_id": story_id,
        "summary": text,
        "sentences": [sentence],
        "keywords": [],
        "flags": [],
        "sentence_count": 3,
        "method": "lead",
        "kind": "story",
        **columns,
    }


def spoken(story_id, *texts, **columns):
    """A story with a transcript: a greeting, which is its summary, then a sentence every ten seconds."""
    sentences = enumerate(["今天天气晴朗。", *texts])
    transcript = [{"sentence_index": n, "text": text, "start_s": 10.0 * n} for n, text in sentences]
    return row(story_id, transcript=transcript, **columns)


def make_dataset(folder, dates, identity="ours"):
    folder.mkdir(exist_ok=True)
    (folder / DESCRIPTION).write_text(json.dumps({"format": FORMAT, "id": identity}))
    for date, rows in dates.items():
        publish(folder, date, rows)
    return folder


def partition(folder, date):
    return folder / f"broadcast_date={date}" / "summaries.parquet"


def publish(folder, date, rows):
    partition(folder, date).parent.mkdir(exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), partition(folder, date))
