"""Turning transcripts on and off, and what a redone date keeps."""

import json

import pytest

from sdsum.dataset import upkeep
from sdsum_core import Summarizer
from tests.helpers.archives import MAY_1, MAY_2, REFERENCE, TEXTS, reference, story, write_avro


def transcripts(archive):
    rows = archive.rows().items()
    return {name: row["transcript"] and [part["text"] for part in row["transcript"]] for name, row in rows}


def test_on_needs_only_the_flag_and_off_reaches_dates_that_have_no_input(archive):
    first = archive.add("a.avro", story("a"))
    archive.add("b.avro", story("b", MAY_2))
    archive.run()
    plain = archive.rows()
    assert "without a transcript: 1 story on 2024-05-02" in archive.run("--transcripts", inputs=[first])
    archive.run()
    assert transcripts(archive) == {"a": list(TEXTS), "b": list(TEXTS)}
    archive.run("--no-transcripts", "--until", MAY_1, inputs=[first])
    assert archive.rows() == plain
    assert "Still" not in archive.run() and archive.counts()["files_read"] == 0


def test_the_next_run_finishes_turning_them_off(archive, monkeypatch):
    archive.add("a.avro", story("a"))
    archive.run("--transcripts")
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(upkeep, "rewrite_partition", None)
        archive.run("--no-transcripts")
    archive.run("--until", "2000-01-01")
    assert transcripts(archive) == {"a": None}
    assert not any(json.loads((archive.output / "_dataset.json").read_text())["pending"].values())


def test_a_release_that_would_choose_otherwise_changes_only_changed_stories(archive, monkeypatch):
    archive.add("a.avro", story("same"), story("retimed"))
    archive.run()
    later = Summarizer(method="lead", max_sentences=3)
    monkeypatch.setattr(Summarizer, "from_settings", lambda model, settings: later)
    archive.add("a.avro", story("same"), story("retimed", start_s=1.0))
    path = write_avro(archive.root / "r.avro", [reference("same")], REFERENCE)
    archive.run("--transcripts", "--references", path)
    assert archive.summaries() == {"same": TEXTS[0], "retimed": "".join(TEXTS[:3])}
    assert archive.rows()["same"]["rouge_2_f"] == 1 and transcripts(archive)["same"] == list(TEXTS)
    archive.run("--force")
    assert archive.summaries()["same"] == "".join(TEXTS[:3])
