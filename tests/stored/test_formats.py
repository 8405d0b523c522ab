"""What an earlier release stored still opens. Each `format-N` is the example bulletin, with a tiny model.

Never remake one: add another when a format changes.
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum_core import Summarizer
from sdsum_core.registry import METHODS
from tests.product.pipeline.archives import Archive, rows_of, story

BULLETIN = Path(__file__).parents[2] / "examples/bulletin"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    archive = Archive(tmp_path)
    shutil.copytree(request.param, archive.output)
    return archive


def test_its_model_gives_the_same_rows_again(stored):
    before = rows_of(stored.output)
    inputs, references = [BULLETIN / "sentences"], BULLETIN / "references.csv"
    stored.run("--references", references, "--force", inputs=inputs, method=None)
    assert stored.counts()["stories_read"] == len(before) == 8
    for row, old in zip(rows_of(stored.output), before, strict=True):
        assert (row["summary"], row["model_id"]) == (old["summary"], old["model_id"])
        scores = ([sentence["score"] for sentence in each["sentences"]] for each in (row, old))
        assert next(scores) == pytest.approx(next(scores), rel=1e-3)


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
    stored.add("late.avro", story("late", day), story("typhoon", day, texts[:3]))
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
