"""One story gives one row, whatever runs it."""

import random
import shutil
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import apache_beam as beam
import duckdb
import pandas
import pytest
from apache_beam.runners.portability import prism_runner
from apache_beam.testing.util import assert_that, equal_to

import sdsum
from sdsum.pipeline import local
from sdsum_core import Sentence, Summarizer
from tests.helpers.archives import (
    MAY_1,
    REFERENCE,
    TEXTS,
    Archive,
    reference,
    rows_of,
    story,
    write_avro,
)

DETAILS = {
    "channel": "港台",
    "programme": "午间新闻",
    "language": "zh",
    "media_uri": "a.mp3",
    "speaker": "主播",
}
SENTENCES = [
    sentence | {"start_s": 2.0 * sentence["sentence_index"], "end_s": 2.0 * sentence["sentence_index"] + 1.5}
    for number in range(12)
    for sentence in story(
        f"s{number}", MAY_1 + timedelta(number % 4 * 20), random.Random(number).sample(TEXTS, 4), 1, **DETAILS
    )
]
REFERENCES = [reference("s0"), reference("s0", TEXTS[1]), reference("s4")]
OPTIONS = ("--vectors", "dbow", "--ratio", 0.5)


def run(archive, *options, status=0):
    references = write_avro(archive.root / "references.avro", REFERENCES, REFERENCE)
    return archive.run("--references", references, *OPTIONS, *options, method="dpc-sum", status=status)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("plain"))
    archive.add("all.avro", SENTENCES)
    assert "Mean F1 of 2 stories" in run(archive)
    return archive


def test_a_row_is_what_the_library_gives(plain):
    given = [Sentence(s["text"], s["start_s"], s["end_s"], "主播") for s in SENTENCES[:4]]
    summary = Summarizer(method="dpc-sum", vectors="dbow", ratio=0.5).summarize(given, TEXTS[:2])
    row = plain.rows()["s0"]
    assert (row["summary"], row["keywords"], row["flags"]) == (summary.text, summary.keywords, [])
    assert row["sentences"] == [
        {name: SENTENCES[index][name] for name in ("sentence_index", "text", "start_s", "end_s", "speaker")}
        | {"score": score}
        for index, score in zip(summary.indexes, summary.scores, strict=True)
    ]
    assert {name: row[name] for name in summary.rouge} == summary.rouge
    assert (row["channel"], row["programme"], row["language"], row["media_uri"]) == tuple(DETAILS.values())[
        :4
    ]
    assert plain.rows()["s1"]["rouge_1_f"] is None


def test_a_row_has_its_title_kind_times_and_media(archive, without_beam):
    tapes = [("a.mp3", 50.0), (None, 55.0), ("b.mp3", 0.0), ("b.mp3", 4.0)]
    long = [
        s | {"media_uri": uri, "start_s": t, "end_s": t + 3}
        for s, (uri, t) in zip(story("long"), tapes, strict=True)
    ]
    archive.add(
        "a.avro", long, story("ad", kind=" Advert", title="促销"), story("odd", kind="news"), SENTENCES[:4]
    )
    archive.run()
    rows = archive.rows()
    assert [rows[name]["kind"] for name in ("ad", "odd", "long")] == ["advert", "story", "story"]
    assert rows["ad"]["title"] == "促销" and rows["odd"]["title"][:4] in "".join(TEXTS)
    times = {name: (row["start_s"], row["end_s"], row["media_changes"]) for name, row in rows.items()}
    assert (times["s0"], times["ad"]) == ((2, 9.5, None), (None, None, None))
    assert times["long"] == (50, 7, [{"sentence_index": 2, "media_uri": "b.mp3"}])


def test_duckdb_and_pandas_read_the_folder_as_it_lies(plain):
    query = (
        f"select count(distinct story_id), count(distinct broadcast_date) from '{plain.output}/**/*.parquet'"
    )
    assert duckdb.sql(query).fetchall() == [(12, 4)]
    assert len(pandas.read_parquet(plain.output)) == 12
    assert all(path.name.startswith(("_", "broadcast_date=")) for path in plain.output.iterdir())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("options", [("--workers", 3), ("--", "--runner=DirectRunner")])
def test_shuffled_input_on_workers_or_as_one_job(plain, archive, monkeypatch, options):
    monkeypatch.setattr(prism_runner.PrismRunner, "run_pipeline", None)  # or DirectRunner would download it
    monkeypatch.setattr(local, "SMALLEST_CHUNK", 1)
    shuffled = random.Random(0).sample(SENTENCES, len(SENTENCES))
    for part in range(3):
        archive.add(f"{part}.avro", shuffled[part::3])
    run(archive, *options)
    assert rows_of(archive.output) == rows_of(plain.output)
    assert archive.counts() == plain.counts() | {"files_listed": 4, "files_read": 4}


def test_one_job_skips_rereads_rejects_and_prunes_as_a_local_run_does(archive):
    archive.add("a.avro", SENTENCES)
    archive.add("b.avro", story("gone"))
    run(archive)
    twin = replace(archive, root=archive.root / "twin")
    shutil.copytree(archive.output, twin.output)
    archive.add("b.avro", story("new"), story("bad", first=-1))
    options = "--prune", "--since", "2024-01-01", "--until", "2024-12-31"
    archive.run(*options, method=None, status=3)
    twin.run(*options, "--", "--runner=FnApiRunner", inputs=[archive.input], method=None, status=3)
    assert "gone" not in twin.rows() and twin.counts()["dates_unchanged"] == 3
    assert (twin.rows(), twin.rejects(), twin.counts()) == (
        archive.rows(),
        archive.rejects(),
        archive.counts(),
    )


def test_one_job_has_counters(archive, monkeypatch):
    results, run_pipeline = [], beam.Pipeline.run
    monkeypatch.setattr(beam.Pipeline, "run", lambda *a: results.append(run_pipeline(*a)) or results[-1])
    archive.add("a.avro", story("a"), story("bad", first=-1))
    archive.run("--", "--runner=FnApiRunner", status=3)
    totals = Counter()
    for counter in results[-1].metrics().query()["counters"]:
        totals[counter.key.metric.namespace, counter.key.metric.name] += counter.result
    assert [totals["sdsum", name] for name in ("records_read", "stories_written", "faults")] == [8, 1, 1]


def test_the_transform_gives_the_same_rows_and_hands_over_rejects(plain):
    expected = [
        row | {"broadcast_date": date.fromisoformat(row["broadcast_date"])} for row in rows_of(plain.output)
    ]
    bad = [
        *story("twice"),
        *story("twice", texts=["别的。"]),
        {"text": "无主。"},
        *story("odd", first=0, start_s=[1])[:1],
    ]
    with beam.Pipeline("FnApiRunner") as pipeline:
        references = pipeline | "references" >> beam.Create(REFERENCES)
        transform = sdsum.SummarizeStories(references=references, method="dpc-sum", vectors="dbow", ratio=0.5)
        rows, rejects = pipeline | beam.Create(SENTENCES + bad) | transform.with_rejects()
        assert_that(rows, equal_to(expected), "rows")
        assert_that(
            rejects | beam.Map(lambda reject: reject.story_id), equal_to(["twice", None, None]), "rejects"
        )
