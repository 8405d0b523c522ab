"""The dataset follows the archive: retired stories, channels, new ids, references and `--force`."""

import errno
import json
import shutil

import pytest

from sdsum.input.spill import temporary_spill
from sdsum.storage.local import LocalStorage
from tests.helpers.archives import (
    MAY_1,
    MAY_2,
    REFERENCE,
    TEXTS,
    reference,
    rows_of,
    schema_of,
    story,
    write_avro,
)
from tests.product.run.recordings import ingested, speech

ONE_JOB = ("--", "--runner=FnApiRunner")


def told(name, day=MAY_1, count=4, **fields):
    return story(name, day, speech(name, count), **fields)


@pytest.mark.parametrize("runner", [(), ONE_JOB])
def test_what_has_left_an_ingested_file_is_retired(archive, runner):
    ingested(archive, "news", told("a", revision=5), told("b"))
    ingested(archive, "late", told("c", MAY_2), day=MAY_2)
    archive.run(inputs=[archive.input, write_avro(archive.root / "other.avro", told("theirs"))])
    ingested(archive, "news", told("a", count=2, revision=1), told("renamed"))
    ingested(archive, "late", day=MAY_2)
    assert "retire 1 (b)" in archive.run("--dry-run")
    assert "Retired 2 stories" in archive.run(*runner)
    assert {name: row["sentence_count"] for name, row in archive.rows().items()} == {
        "a": 2,
        "renamed": 4,
        "theirs": 4,
    }
    archive.run()
    assert archive.counts()["files_read"] == 0


def test_a_file_that_goes_back_to_an_earlier_form_retires_again(archive):
    for names in ("a", "ab", "a"):
        ingested(archive, "news", *map(told, names))
        archive.run()
        assert set(archive.rows()) == set(names)


def test_a_moved_folder_retires_and_another_folder_with_the_same_names_does_not(archive):
    ingested(archive, "news", told("a"), told("b"))
    archive.run(inputs=[first := archive.input.rename(archive.root / "first")])
    ingested(archive, "news", told("c"))
    archive.run()
    assert set(archive.rows()) == {"a", "b", "c"}
    shutil.rmtree(first)
    ingested(archive, "news", told("a"), told("c"))
    archive.run()
    assert set(archive.rows()) == {"a", "c"}


def test_an_ingested_file_that_was_cut_between_blocks_retires_nothing(archive):
    path = ingested(archive, "news", told("a"), told("b"), sync_interval=1)
    archive.run()
    content = path.read_bytes()
    path.write_bytes(content[: content.rindex(content[-16:], 0, -16) + 16])
    assert "it has 7 records" in archive.run(status=3)
    assert [row["sentence_count"] for row in archive.rows().values()] == [4, 4]


@pytest.mark.parametrize("revision", [0, 1, 2])
@pytest.mark.parametrize("together", [False, True])
def test_another_channels_story_of_the_same_id_is_set_aside(archive, revision, together):
    radio = archive.add(
        "radio.avro", story("1", texts=["Hello.", *speech("radio")], channel="radio", revision=1)
    )
    archive.run()
    tv = archive.add("tv.avro", story("1", texts=["Hello.", *speech("tv")], channel="tv", revision=revision))
    output = archive.run("--force", inputs=[tv, radio] if together else [tv], status=3)
    assert "'radio'" in output and "'tv'" in output and archive.rows()["1"]["channel"] == "radio"
    archive.run("--field", "story_id=channel+story_id")
    assert set(archive.rows()) == {"radio/1", "tv/1"} and not archive.rejects()


def test_a_channels_name_can_be_corrected(archive):
    archive.add("a.avro", told("a", channel="raido"), told("b", channel="raido"))
    archive.run()
    archive.add("a.avro", told("a", channel="radio"), told("b", channel="raido"))
    archive.add("fix.avro", told("b", channel="radio", revision=1))
    archive.run()
    assert {row["channel"] for row in archive.rows().values()} == {"radio"}


def test_new_ids_replace_the_old_and_rows_whose_input_is_gone_are_named(archive):
    archive.add("tonight.avro", told("old", channel="tv"))
    archive.run()
    archive.add("tonight.avro", told("new", channel="tv"))
    archive.run()
    output = archive.run("--field", "story_id=channel+story_id")
    assert set(archive.rows()) == {"old", "tv/new"}
    assert "1 story on 2024-05-01" in output and "--prune --since 2024-05-01 --until 2024-05-01" in output
    assert "--prune" not in archive.run("--prune", "--since", MAY_1, "--until", MAY_1)


def test_a_story_that_another_zone_moves_leaves_its_old_date(archive):
    late = [sentence | {"broadcast_date": "2024-05-01T23:00:00+00:00"} for sentence in told("late")]
    types = {"story_id": "string", "broadcast_date": "string", "sentence_index": "int", "text": "string"}
    archive.add("a.avro", late, schema=schema_of(**types))
    archive.run("--timezone", "UTC")
    output = archive.run("--timezone", "Asia/Taipei", "--force")
    assert [row["broadcast_date"] for row in rows_of(archive.output)] == [str(MAY_2)]
    assert "Retired 1 story" in output and "Still" not in output


def test_a_new_setting_lets_no_fragment_in_and_names_what_is_left_behind(archive):
    archive.add("a.avro", told("a"), told("b", MAY_2), told("c", MAY_2))
    archive.run()
    archive.add("a.avro", told("a", count=2), told("b", MAY_2))
    for _ in range(2):  # as after a run that was stopped
        output = archive.run("--force", "--max-sentences", 2, status=3)
        assert "2024-05-01/a" in output and "old model or setting: 2 stories on 2 dates" in output
    assert archive.rows()["a"]["sentence_count"] == 4
    assert "old model or setting: 1 story on 2024-05-02" in archive.run("--force", method=None)
    archive.add("c.avro", told("c", MAY_2))
    assert "old model" not in archive.run()
    assert not any(json.loads((archive.output / "_dataset.json").read_text())["pending"].values())


def scored(archive):
    return {story_id for story_id, row in archive.rows().items() if row["rouge_1_f"] is not None}


def test_references_add_up_and_scores_outlast_their_file(archive):
    archive.add("a.avro", story("a"), story("b"), story("c", MAY_2))
    files = [
        write_avro(archive.root / f"{name}.avro", [reference(name, day=day)], REFERENCE)
        for name, day in (("a", MAY_1), ("b", MAY_1), ("c", MAY_2))
    ]
    for path in files[:2]:
        archive.run("--references", path)
    assert scored(archive) == {"a", "b"}
    files[0].unlink()
    files[1].unlink()
    assert "Kept the scores of 2 stories" in archive.run("--references", files[2])
    archive.add("late.avro", story("late"))
    archive.run()
    assert scored(archive) == {"a", "b", "c"}
    assert "Removed the scores of 2 stories" in archive.run("--no-references", "--references", files[2])
    assert scored(archive) == {"c"}


def test_a_reference_that_is_deleted_from_among_others_takes_its_score_along(archive):
    archive.add("a.avro", story("a"), story("b"))
    path = write_avro(archive.root / "r.avro", [reference("a"), reference("b", TEXTS[1])], REFERENCE)
    archive.run("--references", path)
    write_avro(path, [reference("a")], REFERENCE)
    assert "Removed the scores of 1 story" in archive.run() and scored(archive) == {"a"}


def test_a_damaged_file_of_other_dates_does_not_stop_pruning(archive):
    damaged, gone = archive.add("a.avro", told("a")), archive.add("b.avro", told("b", MAY_2))
    archive.run()
    damaged.write_bytes(damaged.read_bytes()[:-20])
    gone.unlink()
    archive.run("--prune", "--since", MAY_1, "--until", MAY_2, status=3)
    assert set(archive.rows()) == {"a"}


def test_only_what_killed_runs_left_is_cleared_from_the_work_folder(archive):
    work = archive.output / "_work"
    theirs = ["notes.txt", "plan.draft", "sdsum-archives/19000/notes.txt"]
    ours = [f"{'0a' * 16}.draft", "sdsum-k3x_91ab/620/4711", "sdsum-zz3_91ab/sdsum-spill.lock"]
    for name in (*theirs, *ours):
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).touch()
    archive.add("a.avro", story("a"))
    with temporary_spill(str(work)) as in_use:
        archive.run()
        left = [str(path.relative_to(work)) for path in work.rglob("*") if path.is_file()]
    assert sorted(left) == sorted([*theirs, f"{in_use.folder.rpartition('/')[2]}/sdsum-spill.lock"])


def test_a_failing_disk_is_a_failure_and_not_bad_input(archive, monkeypatch):
    path = str(archive.add("a.avro", story("a")))

    def failing(method):
        def call(storage, name):
            if name == path:
                raise OSError(errno.EIO, "Input/output error")
            return method(storage, name)

        return call

    for name in ("open", "read"):
        monkeypatch.setattr(LocalStorage, name, failing(getattr(LocalStorage, name)))
    assert "a.avro" in archive.run(status=1) and not archive.rejects()


def test_a_description_without_its_id_is_named(archive):
    archive.add("a.avro", story("a"))
    archive.run()
    (archive.output / "_dataset.json").write_text('{"format": 2}')
    assert "_dataset.json: damaged" in archive.run(status=1)


@pytest.mark.parametrize("change", [["--transcripts"], ["--field", "speaker="], ["--no-references"]])
def test_force_with_any_change_of_what_is_remembered_lets_no_fragment_in(archive, change):
    archive.add("a.avro", story("a"))
    archive.run("--references", write_avro(archive.root / "references.avro", [reference("a")], REFERENCE))
    archive.add("a.avro", story("a")[:2])
    assert "only a part" in archive.run("--force", *change, status=3, method=None)
    archive.run("--force", method=None)
    assert archive.rows()["a"]["sentence_count"] == 2


def test_the_stored_story_and_more_is_no_fragment_though_it_has_a_hole(archive):
    archive.add("a.avro", story("a")[:2])
    archive.run()
    archive.add("b.avro", story("a")[3:])
    archive.run()
    assert (archive.rows()["a"]["sentence_count"], archive.rows()["a"]["flags"]) == (3, ["incomplete"])


def test_scores_outlast_their_file_when_the_next_one_has_the_same_date(archive):
    archive.add("a.avro", story("a"), story("b"))
    for name in "ab":
        path = write_avro(archive.root / f"{name}.avro", [reference(name)], REFERENCE)
        archive.run("--references", path)
        path.unlink()
    assert all(row["rouge_1_f"] for row in archive.rows().values())
