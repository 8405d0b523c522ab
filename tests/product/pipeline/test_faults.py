"""Bad input, wrong calls, full disks, and files that change under a run."""

import errno
import json
import os
import shutil

import pytest

from sdsum.input import dates
from sdsum.run import planning, publishing
from sdsum_core.manifest import BUILTIN_FOLDER
from tests.helpers.archives import MAY_2, REFERENCE, TEXTS, reference, story, write_avro

CONFLICT = story("a") + story("a", texts=["别的说法。"])


def test_bad_input_is_set_aside_known_next_time_and_cleared_once_mended(archive):
    archive.add("a.avro", story("a"), story("b"))
    archive.run()
    archive.add("a.avro", CONFLICT, story("b"))
    cut = archive.add("cut.avro", story("c", MAY_2))
    cut.write_bytes(cut.read_bytes()[:-20])
    archive.add("foreign.avro", [reference("a")], schema=REFERENCE)
    (archive.input / "link.avro").symlink_to("nowhere")
    assert "4 new faults and 0 known" in archive.run(status=3)
    assert "0 new faults and 4 known" in archive.run(status=3)
    assert archive.summaries() == {"a": TEXTS[0], "b": TEXTS[0]}
    listed = [(os.path.basename(reject["file"]), reject["story_id"]) for reject in archive.rejects()]
    assert listed == [("a.avro", "a"), ("cut.avro", None), ("foreign.avro", None), ("link.avro", None)]

    archive.run(inputs=[write_avro(archive.root / "other.avro", story("z"))])
    assert len(archive.rejects()) == 4
    archive.run(inputs=[archive.add("fix.avro", story("a", revision=1))])
    assert len(archive.rejects()) == 3
    archive.add("cut.avro", story("c", MAY_2))
    archive.run("--exclude", "foreign.avro", "--exclude", "link.avro")
    assert len(archive.rejects()) == 2 and "c" in archive.rows()


def test_a_date_with_nothing_but_rejects_has_no_file(archive):
    archive.add("a.avro", CONFLICT)
    for _ in range(2):
        archive.run(status=3)
    assert not list(archive.output.glob("broadcast_date=*")) and archive.counts()["faults_known"] == 1


def test_a_date_past_the_limit_is_refused(archive, monkeypatch):
    monkeypatch.setattr(dates, "MAX_DATE_BYTES", 5000)
    archive.add("a.avro", story("a", texts=TEXTS * 50), story("b", MAY_2))
    assert "2024-05-01" in archive.run(status=3)
    assert set(archive.rows()) == {"b"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "no such file or folder"),
        ("in missing/*.avro", "no file matches"),
        ("empty", "no .avro file"),
        ("references.avro", "Avro of another schema: it has no sentence_index"),
        ("notes.txt", "sdsum ingest"),
        ("in --references missing", "no such file or folder"),
        ("in --references in", "covers all of the input"),
        ("in --references notes.txt", "no column named"),
        ("in --model empty", "not a model"),
        ("in --output .", "a.avro is inside --output"),
        ("in --method best", "no method 'best'"),
        ("in --ratio 10", "at most 1"),
        ("in --ratio 0.1 --max-chars 0", "above 0"),
        ("in --since 2024-05-02 --until 2024-05-01", "is after"),
        ("in --field txt=words", "NAME=THEIR_NAME"),
        ("in --timezone Mars/Olympus", "such as Asia/Taipei"),
        ("in --watch --dry-run", "cannot go with"),
        ("in -- --dry-run", "before the --"),
        ("in -- --runner=Walker", "Beam options"),
        ("in -- --runner=DirectRunner --direct_num_workers=2", "--workers"),
        ("nosuch://bucket/in", "no file system"),
    ],
)
def test_a_wrong_call_is_a_short_message_and_writes_nothing(archive, monkeypatch, arguments, message):
    archive.add("a.avro", story("a"))
    write_avro(archive.root / "references.avro", [reference("a")], REFERENCE)
    (archive.root / "empty").mkdir()
    (archive.root / "notes.txt").write_text("Some notes")
    monkeypatch.chdir(archive.root)
    first, *rest = arguments.split()
    output = archive.run(*rest, inputs=[first], status=2)
    assert message in output and len(output.splitlines()) == 1 and not archive.output.exists()


def test_a_damaged_model_is_refused_and_a_sound_one_mends_the_copy(archive):
    archive.add("a.avro", story("a"))
    model = shutil.copytree(BUILTIN_FOLDER, archive.root / "model")
    (model / "arrays.safetensors").write_bytes(b"cut")
    assert "is damaged" in archive.run("--model", model, status=1) and not archive.output.exists()
    archive.run("--until", "2000-01-01")
    next(archive.output.glob("_models/*/arrays.safetensors")).write_bytes(b"cut")
    assert "is damaged" in archive.run(status=1)
    archive.run("--model", "builtin")
    assert set(archive.rows()) == {"a"}


def test_stored_files_that_are_damaged_or_later_are_never_overwritten(archive):
    archive.add("a.avro", story("a"))
    archive.run()
    partition = next(archive.output.glob("*/*.parquet"))
    partition.write_bytes(b"PAR1 and no more")
    assert "move it away" in archive.run(status=1) and partition.read_bytes() == b"PAR1 and no more"
    description = archive.output / "_dataset.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"format": 3}))
    assert "later release" in archive.run(status=1)


def test_a_full_disk_leaves_the_old_rows_and_the_next_run_mends_it(archive, monkeypatch):
    archive.add("a.avro", story("a"))
    archive.run()
    archive.add("b.avro", story("b"))
    sync = os.fsync

    def full(descriptor):
        if os.fstat(descriptor).st_size > 3000:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        output = archive.run(status=1)
    assert "No space left" in output and "summaries.parquet" in output and len(output.splitlines()) == 1
    assert set(archive.rows()) == {"a"} and not list(archive.output.glob("_work/*"))
    archive.run()
    assert set(archive.rows()) == {"a", "b"}


def test_a_date_written_by_another_run_meanwhile_is_merged_again(archive, monkeypatch):
    theirs = archive.add("theirs.avro", story("theirs"))
    archive.run(inputs=[theirs])
    partition = next(archive.output.glob("*/*.parquet"))
    held, encode = partition.rename(archive.root / "held"), publishing.encode

    def encode_as_the_other_run_publishes(*arguments):
        if held.exists():
            held.rename(partition)
        return encode(*arguments)

    monkeypatch.setattr(publishing, "encode", encode_as_the_other_run_publishes)
    archive.run(inputs=[archive.add("ours.avro", story("ours"))])
    assert set(archive.rows()) == {"ours", "theirs"}


def test_a_file_that_changes_after_planning_defers_its_date(archive, monkeypatch):
    archive.add("a.avro", story("a"))
    archive.run()
    archive.add("b.avro", story("b"))
    pieces = planning.unchanged_pieces
    with monkeypatch.context() as patch:
        patch.setattr(
            planning, "unchanged_pieces", lambda *a: archive.add("a.avro", story("c")) and pieces(*a)
        )
        assert "Left 1 date for the next run" in archive.run(status=3)
    assert set(archive.rows()) == {"a"}
    archive.run()
    assert set(archive.rows()) == {"a", "b", "c"} and not archive.rejects()
