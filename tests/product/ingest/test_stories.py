"""Found stories, and the rundown that is written of them."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import fastavro
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sdsum_core.stories.finder import StoryFinder
from tests.product.ingest.bulletin import NEWS, srt, stamps, stories

REAL_FIND = StoryFinder.find  # before any test replaces it
ROOT = Path(__file__).parents[3]
LINES = ["The bridge is open.", "It took a year.", "Buy two, get one free.", "Next, a storm is coming."]
CUT = {"00-00-01": LINES[:2], "00-00-21": LINES[2:3], "00-00-31": LINES[3:]}


def read(path="r.csv"):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig"))))


def save(rows):
    with open("r.csv", "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])


def unrevised(records):
    return [record | {"revision": 0} for record in records()]


def test_stories_are_found_and_named_by_their_starts(write, ingest, records):
    ingest(write(NEWS, srt(LINES)))
    assert stories(records) == CUT
    assert [kinds[0] for kinds in stories(records, "kind").values()] == ["story", "advert", "story"]


def test_a_boundary_splits_a_run_on_sentence(write, ingest, records):
    ingest(
        write(NEWS, "0:01.0 --> 0:03.0\nthe bridge is open\n\n0:03.0 --> 0:05.0\nnext a storm is coming\n")
    )
    assert stories(records) == {"00-00-01": ["the bridge is open"], "00-00-03": ["next a storm is coming"]}


def test_stories_without_times_are_named_by_their_first_sentence(write, ingest, records):
    ingest(write("20240325.txt", " ".join(LINES)))
    assert list(stories(records)) == ["00001", "00003", "00004"]


def test_only_content_or_an_explicit_option_recuts_a_file(write, ingest, records):
    ingest(write(NEWS, srt(LINES)), "--stories", "whole")
    (whole,) = stories(records)
    assert "1 unchanged" in ingest(NEWS)
    ingest(NEWS, "--channel", "One")
    os.rename("in", "done")
    ingest("done", "--channel", "Two")
    assert stories(records, "channel") == {whole: ["Two"] * 4}
    assert f"such as {whole}" in ingest("done", "--channel", "Two", "--stories", "auto")
    assert stories(records) == CUT
    assert "1 unchanged" in ingest("done", "--stories", "auto")


def test_a_written_rundown_covers_unchanged_files_and_changes_nothing(write, ingest, records):
    ingest(write(NEWS, srt(LINES)))
    before = records()
    ingest("in", "--write-rundown", "in/r.csv")
    rows = read("in/r.csv")
    assert [(row["file"], row["start"], row["kind"], row["confidence"]) for row in rows] == [
        ("news-2024-03-25.srt", start, kind, "0.75")
        for start, kind in [("0:00:01", "story"), ("0:00:21", "advert"), ("0:00:31", "story")]
    ]
    assert all(row["title"].lower() in " ".join(LINES).lower() and row["title"] for row in rows)
    ingest("in", "--rundown", "in/r.csv", "--write-rundown", "in/r.csv")
    assert records() == before
    assert read("in/r.csv") == rows


def test_an_edited_rundown_wins_and_is_never_overwritten(write, ingest, records):
    ingest(write(NEWS, srt(LINES)), "--write-rundown", "r.csv")
    first, _, last = read()
    save([first | {"story": "bridge", "title": "Bridge opens"}, last | {"start": "0:11", "kind": "link"}])
    ingest(NEWS, "--rundown", "r.csv")
    assert stories(records) == {"bridge": LINES[:1], "00-00-11": LINES[1:]}
    assert (records()[0]["kind"], records()[0]["title"]) == ("story", "Bridge opens")
    assert records()[1]["kind"] == "link"
    edited = Path("r.csv").read_bytes()
    ingest(NEWS, "--force", "--write-rundown", "r.csv")
    assert Path("r.csv.1.bak").read_bytes() == edited


def test_no_cell_of_a_written_rundown_is_a_formula(write, ingest, records):
    ingest(write("=in/@20240325.txt", "=SUM(A1) is up.\n\nNext, rain."), "--write-rundown", "r.csv")
    assert not any(cell.startswith(tuple("=+-@")) for row in read() for cell in row.values())
    before = records()
    assert "not in the rundown" not in ingest("=in", "--rundown", "r.csv")
    assert records() == before


def test_a_given_rundown_is_written_again_with_its_names_and_labels(write, ingest, records):
    rundown = (
        "file,story,story_id,start,end,channel,date\nn,a,,10,20,One,2024-03-25\nn,b,B7,20,,,\nn,a,,30,,,\n"
    )
    ingest(write("n.srt", srt(LINES)), "--rundown", write("given.csv", rundown), "--write-rundown", "r.csv")
    before = records()
    ingest("n.srt", "--rundown", "r.csv")
    assert records() == before


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Next.", "Next, rain.", "next we go", "and so on", "Buy now!", "台风来了。"]),
            st.sampled_from([0.3, 0.45, 2.0]),
        ),
        min_size=1,
        max_size=12,
    ),
    st.booleans(),
)
def test_no_speech_is_dropped_and_the_written_rundown_gives_the_same_stories(
    write, ingest, records, cues, timed
):
    now, segments = 0.0, []
    for text, length in cues:
        segments.append({"text": text, "start": now, "end": (now := round(now + length, 2))})
    content = json.dumps({"segments": segments}) if timed else "\n".join(text for text, _ in cues)
    path = write("20240325.json" if timed else "20240325.txt", content)
    written = []
    for options in (["--stories", "whole"], ["--write-rundown", "r.csv"], ["--rundown", "r.csv"]):
        shutil.rmtree("avro", ignore_errors=True)
        ingest(path, *options)
        written.append(unrevised(records))
    whole, found, listed = written
    assert listed == found
    assert "".join(r["text"] for r in found).replace(" ", "") == "".join(r["text"] for r in whole).replace(
        " ", ""
    )


def test_the_built_in_finder_cuts_the_example_bulletins(ingest, records, monkeypatch):
    monkeypatch.setattr(StoryFinder, "find", REAL_FIND)
    ingest(str(ROOT / "examples" / "broadcasts"))
    for station in ("fernley", "qingyu"):
        assert len({r["story_id"] for r in records() if r["story_id"].startswith(station)}) >= 5


@pytest.fixture
def format_1(write):
    """A folder that the first release ingested, as if that had been done here."""
    shutil.copytree(ROOT / "tests" / "stored" / "ingested-1", ".", dirs_exist_ok=True)
    for path in Path("avro").rglob("*.avro"):
        reader = fastavro.reader(io.BytesIO(path.read_bytes()))
        header = reader.metadata["sdsum.ingest"].replace("/tmp/newsroom", os.getcwd())
        with path.open("wb") as stream:
            fastavro.writer(stream, reader.writer_schema, reader, metadata={"sdsum.ingest": header})


@pytest.mark.parametrize(
    "options", [[], ["--rundown", "rundown.csv", "--channel", "One", "--stories", "whole"]]
)
def test_an_upgrade_rewrites_nothing(format_1, ingest, options):
    before = stamps()
    assert "3 unchanged" in ingest("transcripts/[wlr][hio]*", *options)
    assert stamps() == before


def test_files_of_format_1_keep_their_ids_and_cuts_until_they_change(format_1, write, ingest, records):
    before = stories(records)
    options = ["--rundown", "rundown.csv", "--channel", "One", "--media-url", "{stem}.mp3"]
    os.rename("transcripts", "moved")
    ingest("moved", *options)
    assert stories(records) == before
    assert {record["broadcast_date"].month for record in records()} == {9}  # one name was read as 4 March
    path = Path("moved/whole-2024-09-09.srt")
    ingest(write(str(path), path.read_text().replace("all", "both")), *options)
    assert {"00-00-01", "00-00-12"} < stories(records).keys()
