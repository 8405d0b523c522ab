import datetime
import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from sdsum.ingest import archive
from sdsum.ingest.names import date_in

DAY = datetime.date(2024, 3, 25)
NEWS = "in/news-2024-03-25.srt"
LINES = ["Good evening.", "The bridge is open.", "It took a year.", "A storm is coming."]
RUNDOWN = "file,story,start,end\nnews-2024-03-25.srt,bridge,0:10,0:30\nnews-2024-03-25.srt,storm,0:30,0:40\n"


def srt(lines=LINES):
    return "".join(f"{n + 1}\n00:00:{n}1,000 --> 00:00:{n}8,000\n{line}\n\n" for n, line in enumerate(lines))


def stories(records, field="text"):
    found = {}
    for record in records():
        found.setdefault(record["story_id"].rpartition("/")[2], []).append(record[field])
    return found


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("avro").rglob("*.avro")}


@pytest.mark.parametrize(
    "name",
    [
        *(
            "2024-03-25",
            "news_2024_03_25_1900",
            "cctv1.2024.3.25",
            "20240325",
            "r20240325190000",
            "2024年3月25日新闻",
        ),
        *("25-03-2024", "25Mar2024", "2024-03-25T19-00-00", "19-00-2024-03-25", "id20249999-20240325"),
    ],
)
def test_dates_in_names(name):
    assert date_in(name) == DAY


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("books-24-03-25", "no date"),
        ("clip-1202403251", "no date"),
        ("2024-03-25_2024-03-26", "more than one date"),
        ("news-01-02-2024", "could be 2024-01-02 or 2024-02-01"),
    ],
)
def test_a_date_is_never_guessed(name, message):
    with pytest.raises(ValueError, match=message):
        date_in(name)


def test_the_date_is_the_rundowns_then_the_options_then_the_names(write, ingest, records):
    write(NEWS, srt())
    write("r.csv", "file,story,start,date\nnews-2024-03-25,all,0,2024-03-27\n")
    for day, options in [
        (25, []),
        (26, ["--date", "2024-03-26"]),
        (27, ["--date", "20240326", "--rundown", "r.csv"]),
    ]:
        ingest(NEWS, *options)
        assert [record["broadcast_date"].day for record in records()] == [day] * 4


def test_ingesting_again_by_any_route_touches_nothing(write, ingest, records):
    ingest(write(NEWS, srt()))
    before = stamps()
    os.symlink("in", "link")
    for route in ("in", "in/*.srt", os.path.abspath(NEWS), "link"):
        assert "1 unchanged" in ingest(route)
    assert stamps() == before


def test_files_of_one_name_do_not_collide_even_across_runs_and_outputs(write, sdsum, ingest, records):
    for station in ("one", "two"):
        sdsum("ingest", write(f"{station}/2024/20240325.srt", srt()), "--output", f"avro/{station}")
    assert len(stories(records)) == 2
    shutil.rmtree("avro")
    ingest("one")
    ingest("two")
    assert list(stories(records).values()) == [LINES, LINES]


def test_a_moved_file_stays_the_same_story(write, ingest, records):
    ingest(write(NEWS, srt()))
    before = records()
    os.rename("in", "done")
    ingest("done")
    assert records() == before
    ingest(write(NEWS, srt(["Another station."])))
    assert len(stories(records)) == 2


def test_one_path_can_bring_a_new_broadcast_each_day(write, ingest, records):
    ingest(write("latest.txt", "Monday's news."), "--date", "2024-03-25")
    ingest(write("latest.txt", "Tuesday's news."), "--date", "2024-03-26")
    assert [record["text"] for record in records()] == ["Monday's news.", "Tuesday's news."]


def test_several_formats_of_one_recording_are_one_story(write, ingest, records):
    ingest(write("in/news-2024-03-25.txt", " ".join(LINES)))
    (story_id,) = stories(records)
    write(NEWS, srt())
    write("in/news-2024-03-25.mp4", b"\0")
    assert "1 passed over" in ingest("in/*")
    assert stories(records, "start_s") == {story_id: [1, 11, 21, 31]}
    ingest(write("in/news-2024-03-25.vtt", srt(["Quite other words."])))
    assert len(stories(records)) == 2


def test_only_a_corrected_story_gets_a_higher_revision(write, ingest, records):
    ingest(write(NEWS, srt()), "--rundown", write("r.csv", RUNDOWN))
    before = stories(records, "revision")
    ingest(write(NEWS, srt([*LINES[:3], "A gale is coming."])), "--rundown", "r.csv")
    after = stories(records, "revision")
    assert after["bridge"] == before["bridge"]
    assert after["storm"][0] > before["storm"][0]


@pytest.mark.parametrize(
    ("rundown", "options"),
    [
        (RUNDOWN, []),
        ("Late\r\nFile;Story;In;Out\r\nNEWS-2024-03-25.mp3;storm;29,5;\r\nnews-2024-03-25;bridge;10;30", []),
        (RUNDOWN + RUNDOWN, []),
        ("file,story,start,duration\nnews-2024-03-25,bridge,0:00:12,17\nnews-2024-03-25,storm,0:00:30,9", []),
        (("晚间新闻\n" + RUNDOWN).encode("gbk"), ["--rundown-encoding", "gb18030"]),
    ],
)
def test_a_rundown_divides_and_what_it_leaves_out_is_kept(write, ingest, records, rundown, options):
    output = ingest(write(NEWS, srt()), "--rundown", write("in/r.csv", rundown), *options)
    assert stories(records) == {"bridge": LINES[1:3], "storm": LINES[3:], "(unlisted)": LINES[:1]}
    assert stories(records, "sentence_index")["bridge"] == [0, 1]
    assert "1 sentence outside the rundown's stories" in output


def test_a_story_in_parts_and_one_without_speech(write, ingest, records):
    write("r.csv", "file,story,start,channel\nn,a,0,One\nn,b,10,\nn,a,30,\nn,music,50,\n")
    ingest(write("n.srt", srt()), "--rundown", "r.csv", "--date", "2024-03-25")
    assert stories(records) == {"a": [LINES[0], LINES[3]], "b": LINES[1:3], "music": [""]}
    assert {record["channel"] for record in records()} == {"One"}


def test_a_changed_rundown_replaces_the_stories_and_says_how_to_prune(write, ingest, records):
    ingest(write(NEWS, srt()), "--rundown", write("r.csv", RUNDOWN))
    output = ingest(NEWS, "--rundown", write("r.csv", RUNDOWN.replace("storm", "gale")))
    assert set(stories(records)) == {"bridge", "gale", "(unlisted)"}
    assert "/storm" in output
    assert "--prune --since 2024-03-25 --until 2024-03-25" in output


def test_a_forgotten_option_rewrites_nothing(write, ingest, records):
    ingest(write(NEWS, srt()), "--rundown", write("r.csv", RUNDOWN), "--channel", "One")
    before = records()
    assert "1 unchanged" in ingest(NEWS)
    assert "1 unchanged" in ingest(NEWS, "--rundown", write("next.csv", RUNDOWN.replace("03-25", "03-26")))
    assert "ingested with --channel and --rundown before" in ingest(write(NEWS, srt(LINES[:3])), status=1)
    assert records() == before


def test_a_story_id_from_the_rundown_is_used_as_it_is_but_only_once(write, ingest, records):
    ingest(write(NEWS, srt()), "--rundown", write("r.csv", RUNDOWN.replace("story", "Story ID", 1)))
    assert {"bridge", "storm"} < {record["story_id"] for record in records()}
    write("r.csv", "file,story_id,start\nlate-20240325,storm,0\n")
    assert "already belongs to" in ingest(write("late-20240325.srt", srt()), "--rundown", "r.csv", status=1)


@pytest.mark.parametrize(
    ("rundown", "status", "message"),
    [
        (RUNDOWN.replace("0:10,0:30", "0:10,0:35"), 2, "r.csv: lines 2 and 3: bridge and storm overlap"),
        (RUNDOWN.replace("0:10,0:30", "0:10,0:05"), 2, "line 2: bridge ends before it starts"),
        (RUNDOWN.replace("start", "from"), 2, "no column named start"),
        (("晚间\n" + RUNDOWN).encode("gbk"), 2, "name its encoding with --rundown-encoding"),
        (RUNDOWN.replace(",0:", ",19:00:"), 1, "line 3 of the rundown starts at 19:00:30"),
        (RUNDOWN.replace(",0:", ",5:"), 1, "none of its speech is within the rundown's times"),
        (RUNDOWN.replace("news-", "D:\\media\\news-"), 1, "has its name in another folder"),
    ],
)
def test_a_wrong_rundown_writes_nothing(write, ingest, records, rundown, status, message):
    assert message in ingest(write(NEWS, srt()), "--rundown", write("r.csv", rundown), status=status)
    assert not records()


def test_a_rundown_must_tell_files_of_one_name_apart(write, ingest, records):
    files = [write(f"{station}/20240325.srt", srt()) for station in ("one", "two")]
    write("r.csv", "file,story,start\n20240325.srt,a,0\n")
    assert "could mean" in ingest(*files, "--rundown", "r.csv", status=1)
    write("r.csv", "file,story,start\none/20240325.srt,a,0\ntwo\\20240325.srt,a,0\n")
    ingest(*files, "--rundown", "r.csv")
    assert len({record["story_id"] for record in records()}) == 2


def test_each_recording_of_a_ctm_is_a_story_with_its_own_date(write, ingest, records):
    ingest(write("all.ctm", "a_20240325 1 0 1 rain\nb_20240326 1 0 1 snow\n"))
    assert stories(records, "broadcast_date") == {"a_20240325": [DAY], "b_20240326": [DAY.replace(day=26)]}


def test_unreadable_files_are_named_and_the_others_go_on(write, ingest, records):
    write(NEWS, srt())
    write("in/gb-20240325.txt", "台风来了。".encode("gbk"))
    write("in/gb-20240325.json", '{"text": "台风来了。"}'.encode("gbk"))
    write("in/undated\x1b.txt", "Rain.")
    os.symlink("nowhere", "in/lost-20240325.srt")
    output = ingest("in", status=3)
    for name in ("gb-20240325.txt", "gb-20240325.json"):
        assert (
            f"in/{name}: the file is not UTF-8 text; save it as UTF-8, or name its encoding with --enc"
            in output
        )
    assert "in/undated\\x1b.txt: its name has no date" in output
    assert "in/lost-20240325.srt: cannot be read" in output
    assert list(stories(records).values()) == [LINES]
    ingest("in/gb-20240325.txt", "--encoding", "GBK")
    assert ["台风来了。"] in stories(records).values()


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.srt"],
        [NEWS, "--date", "01/02/2024"],
        [NEWS, "--encoding", "hex"],
        [NEWS, "--rundown", "no.csv"],
    ],
)
def test_wrong_calls(write, ingest, arguments):
    write(NEWS, srt())
    assert arguments[-1] in ingest(*arguments, status=2)
    assert not Path("avro").exists()


def test_a_bad_correction_or_a_full_disk_leaves_the_old_file(write, ingest, records, monkeypatch):
    ingest(write(NEWS, srt()))
    before = records()
    ingest(write(NEWS, "garbage"), status=1)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in ingest(write(NEWS, srt(LINES[:2])), status=1)
    assert records() == before


def test_a_damaged_avro_file_is_made_anew_and_a_later_format_is_refused(write, ingest, records, monkeypatch):
    ingest(write(NEWS, srt()))
    (path,) = stamps()
    path.write_bytes(path.read_bytes()[:-30])
    ingest(NEWS)
    assert list(stories(records).values()) == [LINES]
    monkeypatch.setattr(archive, "FORMAT_VERSION", 0)
    assert "a later release of sdsum wrote it" in ingest(NEWS, status=1)


ROW = {
    "story_id": "007",
    "broadcast_date": DAY,
    "sentence_index": 3,
    "text": "Rain. Snow.",
    "revision": 2,
    "language": "en",
    "channel": "One",
    "programme": "News",
    "media_uri": "a.mp3",
    "start_s": 1.5,
    "end_s": 3.0,
    "speaker": "Ann",
    "confidence": 0.5,
    "features": {"loud": 1.0},
}


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.csv"])
def test_rows_with_our_field_names_pass_as_they_are(write, ingest, records, name):
    csv = (
        ";".join(ROW) + "\n" + ";".join(json.dumps(v) if k == "features" else str(v) for k, v in ROW.items())
    )
    ingest(write(name, csv if name == "t.csv" else json.dumps(ROW, default=str)))
    assert records() == [ROW]


def test_rows_are_numbered_and_dated_where_the_table_does_not(write, ingest, records):
    ingest(write("t-20240325.csv", "story_id,text\na,One\nb,Two\na,\na,Three\n"))
    assert stories(records, "sentence_index") == {"a": [0, 1, 2], "b": [0]}
    assert {record["broadcast_date"] for record in records()} == {DAY}
    assert "line 1 has no text" in ingest(write("t.jsonl", '{"story_id": "a", "words": "One"}'), status=1)
    write("t.csv", "story_id,broadcast_date,text\na,2024-03-26,One\na,,Two\n")
    assert "line 3: only some rows have a broadcast_date" in ingest("t.csv", status=1)


def test_a_date_corrected_in_a_table_moves_its_story_and_a_new_day_adds_one(write, ingest, records):
    ingest(write("t.csv", "story_id,date,text\na,2023-03-25,One\n"))
    assert "--prune --since 2023-03-25" in ingest(write("t.csv", "story_id,date,text\na,2024-03-25,One\n"))
    ingest(write("t.csv", "story_id,date,text\na,2024-03-26,Two\n"))
    assert stories(records, "broadcast_date") == {"a": [DAY, DAY.replace(day=26)]}


def test_a_folder_of_summaries_is_no_output(write, ingest):
    write("avro/_dataset.json", "{}")
    assert "holds summaries" in ingest(write("a-20240325.txt", "One."), status=2)
