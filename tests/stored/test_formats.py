"""What an earlier release stored still opens. Each `format-N` is the example bulletin, with a tiny model.

Never remake one: add another when a format changes.
"""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum_core import Summarizer
from sdsum_core.registry import METHODS
from tests.helpers.archives import Archive, rows_of, story

BULLETIN = Path(__file__).parents[2] / "examples/bulletin"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    archive = Archive(tmp_path)
    shutil.copytree(request.param, archive.output)
    return archive


def test_its_model_gives_the_same_best_sentences_again(stored):
    """Under --force a later release may round a summary off otherwise, but the model scores as it did."""
    before = rows_of(stored.output)
    inputs, references = [BULLETIN / "sentences"], BULLETIN / "references.csv"
    stored.run("--references", references, "--force", inputs=inputs, method=None)
    assert stored.counts()["stories_read"] == len(before) == 8
    for row, old in zip(rows_of(stored.output), before, strict=True):
        now, then = (max(each["sentences"], key=lambda sentence: sentence["score"]) for each in (row, old))
        assert (now["text"], row["model_id"]) == (then["text"], old["model_id"])
        assert now["score"] == pytest.approx(then["score"], rel=1e-3)


def test_every_part_of_its_model_works(stored):
    [folder] = stored.output.glob("_models/*")
    parts = json.loads((folder / "model.json").read_text())["parts"]
    labels = [name.split(":") for name in parts if ":" in name or name in METHODS]
    assert len(labels) == 19
    for method, *vectors in labels:
        summarizer = Summarizer(folder, method=method, vectors=next(iter(vectors), None), max_sentences=1)
        assert len(summarizer.summarize(["地铁五号线今天开通。", "车站排起了长队。"]).indexes) == 1


def test_a_run_adds_to_it_and_knows_its_stories(stored):
    before = stored.rows()
    day = next(row["broadcast_date"] for row in before.values() if row["story_id"] == "typhoon")
    lines = map(json.loads, (BULLETIN / "sentences.jsonl").read_text(encoding="utf-8").splitlines())
    texts = [line["text"] for line in lines if line["story_id"] == "typhoon"]
    stored.add("late.avro", story("late", day, ["铁路今天增开两班列车。"]), story("typhoon", day, texts[:3]))
    stored.run("--no-references", method=None, status=3)
    assert stored.counts()["stories_partial"] == 1
    after = stored.rows()
    assert after.keys() == {*before, "late"}
    assert all(row.items() <= after[story_id].items() for story_id, row in before.items())


def test_it_is_shown_and_exported(stored, tmp_path):
    shown = CliRunner().invoke(main, ["show", str(stored.output)]).output
    assert all(story_id in shown for story_id in stored.rows())
    CliRunner().invoke(main, ["index", str(stored.output), "--bulk-file", str(tmp_path / "bulk")])
    assert len((tmp_path / "bulk").read_bytes().splitlines()) == 16


def test_a_story_that_format_2_withdrew_stays_out(tmp_path):
    archive = Archive(tmp_path)
    shutil.copytree(Path(__file__).with_name("format-2"), archive.output)
    archive.add("late.avro", story("renamed", date(2024, 9, 9)))
    archive.run("--no-references", method=None)
    assert archive.counts()["stories_withdrawn"] == 1 and "renamed" not in archive.rows()
