"""A dataset of format 1 becomes one of format 2, and keeps its summaries."""

import json
import shutil
from datetime import date
from pathlib import Path

import duckdb
import pandas
import pyarrow.parquet as pq
import pytest

from sdsum.dataset.layout import Dataset
from sdsum.dataset.schema import SCHEMA
from sdsum.run.withdrawing import withdraw
from sdsum.storage.local import LocalStorage
from sdsum_core import Summarizer
from tests.helpers.archives import Archive, story

BULLETIN = Path(__file__).parents[2] / "examples/bulletin"


class Killed(BaseException):
    pass


@pytest.fixture
def stored(tmp_path):
    archive = Archive(tmp_path)
    shutil.copytree(Path(__file__).with_name("format-1"), archive.output)
    return archive


def kept(before, after):
    return all(row.items() <= after[story_id].items() for story_id, row in before.items())


@pytest.mark.parametrize("runner", [(), ("--", "--runner=FnApiRunner")])
def test_without_input_it_survives_kills_and_is_readable_throughout(stored, monkeypatch, runner):
    before, write = stored.rows(), LocalStorage.write
    stored.add("early.avro", story("early", date(2020, 1, 1)))

    def write_one_date(storage, path, *arguments, **keywords):
        write(storage, path, *arguments, **keywords)
        rows = duckdb.sql(f"from '{stored.output}/**/*.parquet'").fetchall()
        assert len(rows) == len(pandas.read_parquet(stored.output)) >= 8
        if "broadcast_date=2024" in path and not runner:
            raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(LocalStorage, "write", write_one_date)
        for _ in range(0 if runner else 2):
            with pytest.raises(Killed):
                stored.run("--no-references", method=None)
        stored.run("--no-references", *runner, method=None)
    after = stored.rows()
    assert kept(before, after) and "early" in after
    assert all(row["title"] and row["kind"] == "story" for row in after.values())
    assert all(pq.read_schema(path).names == SCHEMA.names for path in stored.output.glob("*/*.parquet"))
    description = json.loads((stored.output / "_dataset.json").read_text())
    assert description["format"] == 2 and not any(description["pending"].values())


def test_input_fills_the_new_columns_and_changes_no_summary(stored, monkeypatch):
    before, other = stored.rows(), Summarizer(method="lead", max_sentences=1)
    monkeypatch.setattr(Summarizer, "from_settings", lambda model, settings: other)
    for _ in range(2):
        stored.run("--references", BULLETIN / "references.csv", inputs=[BULLETIN / "sentences"], method=None)
    assert stored.counts()["files_read"] == 0
    for story_id, row in stored.rows().items():
        old = before[story_id]
        assert all(row[name] == old[name] for name in ("summary", "sentences", "keywords", "model_id"))
        assert row["rouge_2_f"] == pytest.approx(old["rouge_2_f"]) and row["start_s"] < row["end_s"]


def test_a_story_is_withdrawn_from_format_1_and_known_under_another_id(stored):
    withdraw(Dataset.open(stored.output), date(2024, 9, 9), "typhoon")
    mapping = ("--field", "story_id=channel+story_id")
    stored.run("--no-references", *mapping, inputs=[BULLETIN / "sentences"], method=None)
    assert len(stored.rows()) == 7 and all("/" in name and "typhoon" not in name for name in stored.rows())
