"""Small archives, written for the tests, and a way to run the command on them."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import fastavro
import pyarrow.dataset
from click.testing import CliRunner

from sdsum.cli import main

SCHEMAS = Path(__file__).parents[2] / "schemas"
SENTENCE = json.loads((SCHEMAS / "sentence.avsc").read_text())
REFERENCE = json.loads((SCHEMAS / "reference.avsc").read_text())
MAY_1, MAY_2, MAY_3 = (date(2024, 5, day) for day in (1, 2, 3))

TEXTS = (
    "港口今天恢复通航，第一艘货轮上午靠岸。",
    "码头工人连夜清理了台风留下的杂物。",
    "港务局说，积压的货物三天内可以运完。",
    "渡轮也将从明天起恢复正常班次。",
)


def story(story_id, day=MAY_1, texts=TEXTS, first=0, **fields):
    return [
        {"story_id": story_id, "broadcast_date": day, "sentence_index": index, "text": text, **fields}
        for index, text in enumerate(texts, first)
    ]


def reference(story_id, text=TEXTS[0], day=MAY_1, **fields):
    return {"story_id": story_id, "broadcast_date": day, "text": text, **fields}


def schema_of(**types):
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    return {"type": "record", "name": "Theirs", "fields": fields}


def write_avro(path, records, schema=SENTENCE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        fastavro.writer(stream, schema, records, **options)
    return path


def rows_of(folder):
    if not any(Path(folder).glob("*/*.parquet")):
        return []
    rows = pyarrow.dataset.dataset(folder, partitioning="hive").to_table().to_pylist()
    return sorted(rows, key=lambda row: (row["broadcast_date"], row["story_id"]))


@dataclass
class Archive:
    root: Path

    @property
    def input(self):
        return self.root / "in"

    @property
    def output(self):
        return self.root / "out"

    def add(self, name, *stories, schema=SENTENCE, **options):
        return write_avro(
            self.input / name, [s for sentences in stories for s in sentences], schema, **options
        )

    def run(self, *options, inputs=None, status=0, method="lead"):
        arguments = [*(inputs or [self.input]), "--output", self.output]
        arguments += [*(["--method", method] if method else []), *options]
        result = CliRunner().invoke(main, ["summarize", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code in (status if isinstance(status, tuple) else [status]), result.output
        return result.output

    def rows(self):
        return {row["story_id"]: row for row in rows_of(self.output)}

    def summaries(self):
        return {story_id: row["summary"] for story_id, row in self.rows().items()}

    def counts(self):
        return json.loads((self.output / "_reports/latest.json").read_text())["counts"]

    def rejects(self):
        paths = sorted(self.output.glob("_rejects/*.jsonl"))
        return [json.loads(line) for path in paths for line in path.read_text().splitlines()]

    def stamps(self, pattern="*/*.parquet"):
        return {str(p.relative_to(self.output)): p.stat().st_mtime_ns for p in self.output.glob(pattern)}
