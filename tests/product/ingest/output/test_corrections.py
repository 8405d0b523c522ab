"""Corrected, renamed, moved and repeated files, and what stays in the output folder after them."""

import os
import shutil
from pathlib import Path

import fastavro
import pytest

from sdsum.ingest.output.folder import Folder
from sdsum.input.ingested import HEADER_KEY, FileContents
from tests.product.ingest.bulletin import srt, stamps

SPOKEN = [
    "The lifeboat was called out twice on Sunday.",
    "Its crew towed a yacht off the sandbank.",
    "Later they picked up three walkers cut off by the tide.",
    "The coastguard said that nobody was hurt.",
]
FIRST = srt(SPOKEN)
FIXED = FIRST.replace("three", "seven")
OTHER = srt(["Apple growers expect a record harvest.", "Pickers are in short supply."])
RETIMED = FIXED.replace("1,000", "2,500")
MONDAY, TUESDAY = "in/news-2024-03-25.srt", "in/news-2024-03-26.srt"


@pytest.fixture
def held(records):
    """The day and the telling word of each stored broadcast."""
    words = ("three", "seven", "Apple")
    return lambda: sorted((r["broadcast_date"].day, w) for r in records() for w in words if w in r["text"])


def contents(path):
    with open(path, "rb") as stream:
        return FileContents.parse(fastavro.reader(stream).metadata[HEADER_KEY])


@pytest.mark.parametrize(
    ("path", "content", "day"),
    [
        (TUESDAY, None, 26),
        ("in/lifeboat-2024-03-25.srt", None, 25),
        ("2024/03/26/news.srt", None, 26),
        (TUESDAY, FIXED, 26),
        ("done/news-2024-03-25.srt", FIXED, 25),
    ],
)
def test_a_renamed_or_moved_file_replaces_itself(write, ingest, held, path, content, day):
    ingest(write(MONDAY, FIRST))
    os.renames(MONDAY, path)
    ingest(write(path, content) if content else path)
    assert held() == [(day, "seven" if content else "three")]


def test_a_renamed_file_gets_the_id_of_a_clean_build_and_names_its_emptied_file(write, ingest, records):
    ingest(write(MONDAY, FIRST))
    (old,) = stamps()
    os.rename(MONDAY, TUESDAY)
    assert "Retired 1 earlier story" in ingest("in")
    (new,) = stamps().keys() - {old}
    assert contents(old).records == 0
    assert contents(new).formerly == (str(old.relative_to("avro")),)
    ids = {record["story_id"] for record in records()}
    shutil.rmtree("avro")
    ingest("in")
    assert {record["story_id"] for record in records()} == ids


def test_dates_that_were_all_a_day_late_move_together(write, ingest, held):
    write(TUESDAY, FIRST)
    write("in/news-2024-03-27.srt", OTHER)
    ingest("in")
    os.rename(TUESDAY, MONDAY)
    os.rename("in/news-2024-03-27.srt", TUESDAY)
    ingest("in")
    assert held() == [(25, "three"), (26, "Apple")]


def test_yesterdays_latest_may_be_filed_under_its_date(write, ingest, held):
    ingest(write("in/latest.srt", FIRST), "--date", "2024-03-25")
    os.rename("in/latest.srt", MONDAY)
    write("in/latest.srt", OTHER)
    ingest("in", "--rundown", write("r.csv", "file,start,date\nlatest,0,2024-03-26\n"))
    assert held() == [(25, "three"), (26, "Apple")]


def test_a_correction_in_another_folder_wins_for_good(write, ingest, records, held):
    ingest(write(MONDAY, FIRST))
    ids = {record["story_id"] for record in records()}
    assert f"replaces {MONDAY}" in ingest(write("fixes/news-2024-03-25.srt", FIXED))
    assert "fixes/news-2024-03-25.srt has replaced it" in ingest("in", "fixes")
    assert held() == [(25, "seven")]
    assert {record["story_id"] for record in records()} == ids


@pytest.mark.parametrize("name", ["late-2024-03-26.srt", "late.srt"])
def test_a_date_that_is_left_out_stays(write, ingest, held, name):
    ingest(write(name, FIRST), "--date", "2024-03-25")
    ingest(write(name, FIXED))
    assert held() == [(25, "seven")]
    assert "1 unchanged" in ingest(name, "--date", "2024-03-25")


@pytest.mark.parametrize(
    ("path", "content", "options", "cleared"),
    [
        (TUESDAY, FIRST, [], False),
        (TUESDAY, RETIMED, [], True),
        ("two/news-2024-03-25.srt", FIRST, ["--channel", "Two"], False),
        ("two/news-2024-03-25.srt", FIRST, ["--channel", "Two"], True),
        ("two/news-2024-03-25.srt", OTHER, [], False),
        ("in/news-2024-03-25-2300.srt", FIRST, [], False),
    ],
)
def test_repeats_and_other_stations_are_broadcasts_of_their_own(
    write, ingest, held, path, content, options, cleared
):
    ingest(write(MONDAY, FIRST), "--channel", "One")
    os.utime(write(path, content), (1, 1))
    if cleared:
        os.remove(MONDAY)
    ingest(path, *options)
    assert len(held()) == 2


@pytest.mark.parametrize("treat_as", ["correction", "repeat"])
@pytest.mark.parametrize(
    ("path", "content", "cleared"),
    [
        ("two/news-2024-03-25.srt", FIRST, False),
        ("two/news-2024-03-25.srt", RETIMED, False),
        ("in/news-2024-03-25 (1).srt", FIXED, False),
        (TUESDAY, FIRST, True),
        (
            TUESDAY,
            srt(
                [*SPOKEN[:3], "Apple growers expect a record harvest of very fine fruit this autumn."]
            ).replace("three", "4"),
            True,
        ),
    ],
)
def test_what_cannot_be_told_is_set_aside_until_the_user_tells(
    write, ingest, held, path, content, cleared, treat_as
):
    ingest(write(MONDAY, FIRST))
    os.utime(write(path, content), (1, 1))
    if cleared:
        os.remove(MONDAY)
    assert f"Set aside {path}: its speech is much the same as that of {MONDAY}" in ingest(path, status=1)
    assert held() == [(25, "three")]
    ingest(path, "--treat-as", treat_as)
    ingest(".")
    assert len(held()) == 1 + (treat_as == "repeat")


def test_of_two_versions_that_come_together_neither_is_taken_for_the_later(write, ingest):
    write("a/news-2024-03-25.srt", FIXED)
    write("b/news-2024-03-25.srt", FIRST)
    assert "a/news-2024-03-25.srt" in ingest("a", "b", status=3)


def test_the_next_run_finishes_a_rename_that_was_stopped(write, ingest, held, monkeypatch):
    ingest(write(MONDAY, FIRST))
    os.rename(MONDAY, TUESDAY)

    def stop(_, versions):
        if versions:
            raise OSError("the power failed")

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "retire", stop)
        ingest("in", status=1)
    assert len(held()) == 2
    assert "1 unchanged" in ingest("in")
    assert held() == [(26, "three")]


@pytest.mark.parametrize("content", [None, b"not an index"])
def test_the_index_is_only_a_cache(write, ingest, held, content):
    ingest(write(MONDAY, FIRST))
    (index,) = Path("avro").glob(".ingest-index*")
    index.write_bytes(content) if content else index.unlink()
    os.rename(MONDAY, TUESDAY)
    ingest("in")
    assert held() == [(26, "three")]


def test_force_does_without_an_option(write, ingest, records):
    ingest(write(MONDAY, FIRST), "--channel", "One")
    ingest(MONDAY, "--force")
    assert {record["channel"] for record in records()} == {None}


def test_a_rundown_may_swap_the_ids_of_two_files(write, ingest, records):
    write(MONDAY, FIRST)
    write("in/farm-2024-03-25.srt", OTHER)
    for news, farm in ("ab", "ba"):
        rundown = f"file,story_id,start\nnews-2024-03-25,{news},0\nfarm-2024-03-25,{farm},0\n"
        ingest("in", "--rundown", write("r.csv", rundown))
        assert [record["story_id"] for record in records()] == [farm] * 2 + [news] * 4


def table(*days):
    return "story_id,date,text\n" + "".join(f"s{day},2024-03-{day},{SPOKEN[day % 4]}\n" for day in days)


@pytest.mark.parametrize(
    ("content", "days"),
    [
        (table(25), [25]),
        (table(26), [26]),
        (table(26, 27), [25, 26, 27]),  # the last two days, a day later
        (table(25, 26).replace("2024-03-25", "2024-03-27"), [26, 27]),
        (table(27), [25, 26, 27]),
        (table(25, 26).replace("2024-03-2", "2024-03-1"), [15, 16]),
    ],
)
def test_the_dates_that_a_table_drops(write, ingest, records, content, days):
    ingest(write("t.csv", table(25, 26)))
    said = ingest(write("t.csv", content))
    assert [record["broadcast_date"].day for record in records()] == days
    assert ("whose stories are kept" in said) == (len(days) == 3)


def test_a_table_with_a_new_date_and_nearly_the_same_text_is_set_aside(write, ingest):
    content = "story_id,date,text\n" + "".join(f"boat,2024-03-25,{line}\n" for line in SPOKEN)
    ingest(write("t.csv", content))
    write("t.csv", content.replace("03-25", "03-26").replace("three walkers", "seven cyclists"))
    assert "t.csv of 2024-03-25" in ingest("t.csv", status=1)


def test_a_renamed_table_replaces_itself(write, ingest, records):
    ingest(write("t.csv", table(25, 26)))
    os.rename("t.csv", "week.csv")
    ingest("week.csv")
    assert len(records()) == 2


def winning(records):
    highest = max(record["revision"] for record in records())
    return [record["text"] for record in records() if record["revision"] == highest]


def test_rows_correct_a_transcripts_story_whatever_their_revision(write, ingest, records):
    ingest(write(MONDAY, FIRST), "--rundown", write("r.csv", "file,story_id,start\nnews-2024-03-25,boat,0\n"))
    fix = "story_id,date,revision,text\nboat,2024-03-25,2,The lifeboat stayed in.\n"
    for content in (fix, fix + "farm,2024-03-25,0,Apples are ripe.\n"):
        ingest(write("fix.csv", content))
        assert winning(records) == ["The lifeboat stayed in."]


def test_a_table_shortened_in_another_folder_wins_and_parts_of_a_story_add_up(write, ingest, records):
    rows = [f"boat,2024-03-25,{index},{line}\n" for index, line in enumerate(SPOKEN)]
    header = "story_id,date,sentence_index,text\n"
    ingest(write("a/t.csv", header + "".join(rows[:3])))
    ingest(write("b/t.csv", header + rows[3]))
    assert len(winning(records)) == 4
    ingest(write("c/t.csv", header + "".join(rows[:2])))
    assert winning(records) == SPOKEN[:2]


def test_rows_that_lose_to_a_stored_story_are_named_with_status_3(write, ingest):
    ingest(write(MONDAY, FIRST), "--rundown", write("r.csv", "file,story_id,start\nnews-2024-03-25,boat,0\n"))
    said = ingest(write("t.csv", "story_id,date,text\nboat,2024-03-25,Apples are ripe.\n"), status=3)
    assert f"boat of 2024-03-25 loses to a higher revision in {MONDAY}" in said


@pytest.mark.parametrize(
    ("still_listed", "is_recut"),
    [
        ("farm-2024-03-25,0,apples\n", True),
        ("late-2024-03-25,0,all\n", False),  # the next programme's rundown, saved under the same name
        ("news-2024-03-26,0,all\n", False),  # the last two days, a day later
    ],
)
def test_a_file_is_recut_when_its_rows_are_deleted_from_its_rundown(
    write, ingest, records, still_listed, is_recut
):
    for name, content in [(MONDAY, FIRST), ("in/farm-2024-03-25.srt", OTHER), (TUESDAY, RETIMED)]:
        write(name, content)
    rows = "news-2024-03-25,0,boat\nfarm-2024-03-25,0,apples\nnews-2024-03-26,0,all\n"
    ingest("in", "--rundown", write("r.csv", "file,start,story\n" + rows))
    write("in/late-2024-03-25.srt", srt(["Good night."]))
    for _ in range(2):
        said = ingest("in", "--rundown", write("r.csv", "file,start,story\n" + still_listed))
        assert any(record["story_id"].endswith("/boat") for record in records()) != is_recut
        assert ("those keep their stories" in said) != is_recut


def test_nearly_the_same_speech_under_another_name_is_kept_and_named(write, ingest, held):
    ingest(write(MONDAY, FIRST))
    assert f"repeats most of {MONDAY}" in ingest(write("in/fixed-news-2024-03-25.srt", FIXED))
    assert len(held()) == 2
