"""Skipping, revisions, parts of stories, other input, settings and pruning."""

import shutil

import pyarrow.parquet as pq
import pytest

from sdsum.dataset.layout import Dataset
from sdsum_core.errors import UsageError
from sdsum_core.model import Model
from tests.helpers.archives import (
    MAY_1,
    MAY_2,
    MAY_3,
    REFERENCE,
    TEXTS,
    reference,
    story,
    write_avro,
)

OTHER = ("铁路今天增开两班列车。", "车票已经开始发售。")
PRUNE = ("--prune", "--since", MAY_1, "--until", MAY_2)


def rewritten(archive, *options, **keywords):
    before = archive.stamps()
    archive.run(*options, **keywords)
    return sorted(name[20:25] for name, stamp in archive.stamps().items() if before.get(name) != stamp)


def test_only_changed_dates_are_redone_from_all_files_that_hold_them(archive):
    archive.add("month.avro", story("a")[:2], story("b", MAY_2))
    assert rewritten(archive) == ["05-01", "05-02"]
    assert rewritten(archive) == [] and archive.counts()["files_read"] == 0
    archive.add("month.avro", story("c", MAY_3), story("b", MAY_2)[::-1], story("a")[:2], codec="deflate")
    assert rewritten(archive) == ["05-03"] and archive.counts()["stories_read"] == 1
    archive.add("late.avro", story("a")[2:])
    assert rewritten(archive) == ["05-01"] and archive.rows()["a"]["sentence_count"] == 4
    shutil.rmtree(archive.output / "broadcast_date=2024-05-02")
    (archive.output / "_catalog.arrow").write_bytes(b"damaged")
    assert rewritten(archive) == ["05-02"]
    assert rewritten(archive, "--force") == [] and archive.counts()["stories_read"] == 3


def test_two_inputs_share_a_date_and_both_are_skipped(archive):
    one, two = archive.add("one.avro", story("b")), archive.add("two.avro", story("a", texts=OTHER))
    for path in (one, two, one, two):
        archive.run(inputs=[path])
    assert archive.counts()["stories_read"] == 0
    assert Dataset.open(archive.output).rows(MAY_1)["summary"].to_pylist() == [OTHER[0], TEXTS[0]]


def test_skipping_never_changes_the_result(archive):
    one, two = archive.add("one.avro", story("a")), archive.add("two.avro", story("a", texts=OTHER))
    for path, text in ((one, TEXTS[0]), (two, OTHER[0]), (one, TEXTS[0])):
        archive.run(inputs=[path])
        assert archive.summaries() == {"a": text}


@pytest.mark.parametrize("force", [False, True])
def test_what_replaces_a_stored_row(archive, force):
    offers = {  # each with the number of sentences that its row ends with, without and with --force
        "older": (story("older", texts=OTHER, revision=0), 4, 4),
        "newer-with-hole": (story("newer-with-hole", revision=2)[::2], 2, 2),
        "hole": (story("hole", revision=1)[::2], 4, 2),
        "no-start": (story("no-start", revision=1)[2:], 4, 2),
        "lost-tail": (story("lost-tail", revision=1)[:3], 4, 3),
        "lost-first": (story("lost-first", revision=1)[1:], 4, 3),
        "shorter-but-other": (story("shorter-but-other", texts=OTHER, revision=1), 2, 2),
    }
    archive.add("a.avro", *(story(name, revision=1) for name in offers))
    archive.run()
    archive.add("a.avro", *(offer for offer, _, _ in offers.values()))
    output = archive.run(*["--force"] * force, status=3)
    rows = archive.rows()
    assert {name: rows[name]["sentence_count"] for name in offers} == {
        n: o[1 + force] for n, o in offers.items()
    }
    flagged = {name for name, row in rows.items() if "incomplete" in row["flags"]}
    assert flagged == ({"newer-with-hole", "hole", "no-start"} if force else {"newer-with-hole"})
    assert ("only a part" in output) != force and "2024-05-01/older" in output
    stayed = {"older"} if force else {"older", "hole", "no-start", "lost-tail", "lost-first"}
    assert {reject["story_id"] for reject in archive.rejects()} == stayed


def test_the_dataset_remembers_settings_references_and_model(archive):
    Model.builtin().with_default("vsm", "tfidf").save(model := archive.root / "model")
    references = write_avro(archive.root / "r.avro", [reference("a"), reference("b", day=MAY_2)], REFERENCE)
    archive.add("a.avro", story("a"))
    archive.run("--model", model, "--max-sentences", 2, "--references", references)
    shutil.rmtree(model)
    archive.add("b.avro", story("b", MAY_2))
    assert rewritten(archive, method=None) == ["05-02"]
    first, second = ({**row, "story_id": 0, "broadcast_date": 0} for row in archive.rows().values())
    assert first == second and first["model_id"] != Model.builtin().id and first["rouge_1_r"] == 1
    assert (
        b'"max_sentences": 2' in pq.read_metadata(next(archive.output.glob("*/*.parquet"))).metadata[b"sdsum"]
    )
    references.unlink()
    assert "--no-references" in archive.run(status=2)
    assert rewritten(archive, "--no-references") == ["05-01", "05-02"]


def test_another_setting_needs_force_and_then_makes_old_dates_stale(archive):
    archive.add("a.avro", story("a"), story("b", MAY_2))
    archive.run()
    before = archive.stamps("**/*")
    assert "--force" in archive.run("--ratio", 0.5, status=2)
    assert archive.stamps("**/*") == before
    assert rewritten(archive, "--ratio", 0.5, "--force", "--until", MAY_1) == ["05-01"]
    assert rewritten(archive) == ["05-02"]
    assert archive.summaries()["b"] == TEXTS[0] + TEXTS[1]


def test_a_changed_reference_redoes_its_date_and_a_damaged_one_costs_no_score(archive):
    archive.add("a.avro", story("a"), story("b", MAY_2))
    path = archive.root / "references.csv"
    header = f"story_id,broadcast_date,text\na,2024-05-01,{TEXTS[0]}\n"
    path.write_text(header + "x,2024-05-01,无主。\ny,2031-01-01,无主。\n")
    for _ in range(2):
        assert "2 references matched no story: 2024-05-01/x, 2031-01-01" in archive.run("--references", path)
    path.write_text(path.read_text() + f"b,2024-05-02,{TEXTS[0]}\n")
    assert rewritten(archive) == ["05-02"]
    path.write_text(header + "b,yesterday,错。\n")
    assert rewritten(archive, status=3) == [] and "line 3" in archive.rejects()[0]["reason"]
    assert [row["rouge_2_f"] for row in archive.rows().values()] == [1, 1]


def test_prune_removes_only_what_is_gone_from_this_input_in_the_range(archive):
    archive.add("a.avro", story("stays"), story("gone"), story("conflict"), story("late", MAY_3))
    archive.add("b.avro", story("whole-date", MAY_2))
    archive.add("excluded.avro", story("excluded"))
    archive.run(inputs=[archive.input, write_avro(archive.root / "in2" / "a.avro", story("elsewhere"))])
    archive.add("a.avro", story("stays"), story("conflict"), story("conflict", texts=OTHER))
    (archive.input / "b.avro").unlink()
    archive.run(status=3)
    assert len(archive.rows()) == 7

    before = archive.stamps("**/*")
    output = archive.run(*PRUNE, "--exclude", "excl*", "--dry-run", status=3)
    assert "prune 1 (gone)" in output and "2024-05-02: prune 1 (whole-date)" in output
    assert archive.stamps("**/*") == before
    archive.run(*PRUNE, "--exclude", "excl*", status=3)
    assert set(archive.rows()) == {"stays", "conflict", "late", "excluded", "elsewhere"}
    assert list(Dataset.open(archive.output).dates()) == [MAY_1, MAY_3]


def test_prune_needs_a_range_and_input_that_was_all_read(archive):
    archive.add("a.avro", story("a"), story("b", MAY_2))
    archive.run()
    identity = Dataset.open(archive.output).identity()
    archive.add("a.avro")
    (archive.input / "empty.avro").touch()
    archive.run("--prune", "--since", MAY_1, status=2)
    assert "Pruned nothing" in archive.run(*PRUNE, status=3) and len(archive.rows()) == 2
    (archive.input / "empty.avro").unlink()
    archive.run(*PRUNE)
    assert (Dataset.open(archive.output).identity(), archive.rows()) == (identity, {})
    with pytest.raises(UsageError, match="not a dataset"):
        Dataset.open(archive.input)


def test_a_story_whose_file_was_renamed_is_not_pruned_with_the_old_name(archive):
    archive.add("old/a.avro", story("a"))
    archive.add("old/b.avro", story("b"))
    archive.run()
    (archive.input / "old/a.avro").rename(archive.input / "a.avro")
    archive.run()
    archive.run(*PRUNE, inputs=[archive.input / "old"])
    assert set(archive.rows()) == {"a", "b"}


def test_stories_behind_a_broken_link_are_not_pruned(archive):
    archive.add("a.avro", story("a"))
    disk = write_avro(archive.root / "disk" / "b.avro", story("b")).parent
    (archive.input / "mounted").symlink_to(disk)
    archive.run()
    disk.rename(archive.root / "unmounted")
    archive.run(*PRUNE)
    assert set(archive.rows()) == {"a", "b"}


def test_the_mapping_is_remembered_and_another_zone_needs_force(archive):
    archive.add("a.avro", story("a", programme="午间"))
    archive.run("--field", "channel=programme", "--timezone", "UTC")
    assert rewritten(archive) == [] and archive.rows()["a"]["channel"] == "午间"
    assert "--timezone UTC" in archive.run("--timezone", "Asia/Taipei", status=2)
    archive.run("--field", "channel=channel")
    assert archive.rows()["a"]["channel"] is None


def test_a_first_dry_run_makes_nothing(archive):
    archive.add("a.avro", story("a"), story("b"))
    assert "2024-05-01: add 2" in archive.run("--dry-run")
    assert not archive.output.exists()
