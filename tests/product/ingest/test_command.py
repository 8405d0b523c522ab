import datetime
import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

from sdsum.ingest.listing import list_files
from sdsum.ingest.options import Options
from sdsum.ingest.output import stored
from sdsum.ingest.output.folder import Folder, opened_folder
from sdsum.ingest.run import Run
from sdsum.storage import ConflictError
from tests.product.ingest.bulletin import LINES, NEWS, RUNDOWN, srt, stamps, stories

DAY = datetime.date(2024, 3, 25)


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
    ingest("in/*")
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
        ("file,story,start\nnews-2024-03-25,bridge,00:00:10:12\nnews-2024-03-25,storm,00:00:30;02", []),
        ("file,story,start,duration\nnews-2024-03-25,bridge,0:00:12,17\nnews-2024-03-25,storm,0:00:30,9", []),
        (("晚间新闻\n" + RUNDOWN).encode("gbk"), ["--rundown-encoding", "gb18030"]),
    ],
)
def test_a_rundown_divides_and_what_it_leaves_out_is_kept(write, ingest, records, rundown, options):
    output = ingest(write(NEWS, srt()), "--rundown", write("in/r.csv", rundown), *options)
    assert stories(records) == {"bridge": LINES[1:3], "storm": LINES[3:], "(unlisted)": LINES[:1]}
    assert stories(records, "sentence_index")["bridge"] == [0, 1]
    assert "1 sentence outside the rundown's stories" in output


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_a_rundown_is_written_in_the_encoding_that_it_is_read_in(write, ingest, records, encoding):
    write(NEWS, srt(["台风来了。", "港口关闭。"]).encode(encoding))
    ingest(NEWS, "--encoding", encoding, "--write-rundown", "r.csv")
    before = records()
    assert "台风来了" in Path("r.csv").read_text(encoding)
    ingest(NEWS, "--encoding", encoding, "--rundown", "r.csv")
    assert records() == before
    refusal = ingest(NEWS, "--write-rundown", "r2.csv", "--rundown-encoding", "cp1252", status=2)
    assert "give --rundown-encoding utf-8" in refusal


def test_files_that_a_rundown_lists_in_vain_are_named(write, ingest):
    write("all-20240325.ctm", "rain 1 0 1 rain\nsnow 1 0 1 snow\n")
    write("r.csv", "file,start\nrain,0\nsnow,0\nhail,0\n")
    for _ in ("new", "unchanged"):
        assert "lists 1 file not in this run, such as hail" in ingest(
            "all-20240325.ctm", "--rundown", "r.csv"
        )


def test_a_story_in_parts_and_one_without_speech(write, ingest, records):
    write("r.csv", "file,story,start,channel\nn,a,0,One\nn,b,10,\nn,a,30,\nn,music,50,\n")
    ingest(write("n.srt", srt()), "--rundown", "r.csv", "--date", "2024-03-25")
    assert stories(records) == {"a": [LINES[0], LINES[3]], "b": LINES[1:3], "music": [""]}
    assert {record["channel"] for record in records()} == {"One"}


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
        [NEWS, "--model", "no-model"],
        [NEWS, "--date-pattern", "%d%m"],
        [NEWS, "--media-url", "https://media.example/{stem.__class__}"],
        [NEWS, "--write-rundown", NEWS],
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
    monkeypatch.setattr(stored, "FORMAT_VERSION", 0)
    path.touch()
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
    "kind": "advert",
    "title": "Weather",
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


def test_a_folder_of_summaries_is_no_output(write, ingest):
    write("avro/_dataset.json", "{}")
    assert "holds summaries" in ingest(write("a-20240325.txt", "One."), status=2)


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("start,end", "1.5,3"),
        ("Start Time,End Time", "0:01.5,0:03"),
        ("start_ms,end_ms", "1500,3000"),
        ("TC In,TC Out", "0:01.5,0:03"),
    ],
)
def test_times_of_rows_are_read_under_their_usual_headings(write, ingest, records, header, times):
    ingest(write("t-20240325.csv", f"story_id,text,{header}\na,Rain.,{times}\n"))
    assert [(record["start_s"], record["end_s"]) for record in records()] == [(1.5, 3)]


@pytest.mark.parametrize(
    "content", ["story_id,text,from,\na,Rain.,1,\n", '{"story_id":"a","text":"Rain.","from":1}']
)
def test_columns_that_are_not_read_are_named(write, ingest, content):
    assert "are not read: from\n" in ingest(write("t-20240325.csv", content))


def test_milliseconds_in_rows_are_not_taken_for_seconds(write, ingest):
    assert "start_ms" in ingest(
        write("t-20240325.csv", "story_id,text,start,end\na,Rain.,1500,3000\n"), status=1
    )


def test_a_misspelt_kind_is_refused_and_a_column_of_another_meaning_is_not_read(write, ingest, records):
    assert "line 3: kind 'advrt'" in ingest(
        write("t-20240325.csv", "story_id,text,kind\na,One,Link\nb,Two,advrt\n"), status=1
    )
    assert "not read" in ingest(write("t-20240325.csv", "story_id,text,kind\na,One,live\nb,Two,taped\n"))
    assert [record["kind"] for record in records()] == [None, None]


def test_a_rundown_may_be_a_workbook_with_kinds_and_titles(write, ingest, records):
    book = openpyxl.Workbook()
    book.active.append(["File", "Story", "Start", "Kind", "Title"])
    book.active.append([NEWS, "hello", datetime.time(0, 0, 0), "Link"])
    book.active.append([NEWS, 7, datetime.time(0, 0, 10), None, "Bridge opens"])
    write(NEWS, srt())
    book.save("r.xlsx")
    ingest(NEWS, "--rundown", "r.xlsx")
    assert stories(records, "kind") == {"hello": ["link"], "7": ["story"] * 3}
    assert stories(records, "title") == {"hello": [None], "7": ["Bridge opens"] * 3}


@pytest.mark.parametrize("hours", ["0", "10"])
def test_a_rundown_may_count_from_zero_or_as_the_tape_does(write, ingest, records, hours):
    write(NEWS, srt().replace("\n00:", "\n10:").replace("> 00:", "> 10:"))
    ingest(NEWS, "--rundown", write("r.csv", RUNDOWN.replace(",0:", f",{hours}:00:")))
    assert stories(records) == {"bridge": LINES[1:3], "storm": LINES[3:], "(unlisted)": LINES[:1]}


def test_each_file_that_is_passed_over_is_named(write, ingest):
    others = [write("in/notes.docx", b"PK"), write("in/late.mp3", b"ID3"), write("in/order.csv", RUNDOWN)]
    write("in/news-2024-03-25.mp3", b"ID3")
    write(NEWS, srt())
    named = [line.partition(":")[0] for line in ingest("in").splitlines()[:-1]]
    assert sorted(named) == sorted(f"Passed over {path}" for path in others)


@pytest.mark.parametrize(
    ("template", "address"),
    [
        ("https://media.example/{date}/{stem}.mp3", "https://media.example/2024-03-25/late%20%231.mp3"),
        ("gs://tapes/{channel}/{date:%Y/%m}/{day}/{name}", "gs://tapes/One/2024/03/25/late #1.srt"),
    ],
)
def test_media_addresses_come_from_a_template(write, ingest, records, template, address):
    ingest(write("2024/03/25/late #1.srt", srt()), "--media-url", template, "--channel", "One")
    assert {record["media_uri"] for record in records()} == {address}


def test_a_second_ingest_waits_for_the_first(write, records):
    write(NEWS, srt())
    command = [sys.executable, "-m", "sdsum", "ingest", NEWS, "--output", "avro", "--stories", "whole"]
    with opened_folder(os.path.abspath("avro")):
        second = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert second.stderr.readline().startswith("Waiting for another ingest")
        assert not records()
    second.communicate()
    assert second.returncode == 0
    assert list(stories(records).values()) == [LINES]


def test_without_a_lock_a_file_that_another_run_wrote_meanwhile_is_read_again(write, ingest, records):
    output = os.path.abspath("avro")
    stale = Folder(output)
    ingest(write(NEWS, srt()))
    listing = list_files([write(NEWS, srt(LINES[:3]))], output, None, "utf-8")
    assert [result.state for result in Run(listing, stale, Options(), 1).results()] == ["written"]
    assert list(stories(records).values()) == [LINES[:3]]


def test_workers_write_what_one_process_does(write, records):
    for day in range(20, 26):
        write(f"in/2024-03-{day}.srt", srt([f"It is day {day}.", *LINES[1:]]))
    write("in/2024-03-26.srt", b"\xff garbage")
    # In a process of its own, Python's warning of a fork beside threads would be about the command's.
    command = [sys.executable, "-W", "always:This process", "-m", "sdsum", "ingest", "in", "--output", "avro"]
    written = []
    for workers in ("1", "2"):
        shutil.rmtree("avro", ignore_errors=True)
        done = subprocess.run([*command, "--workers", workers], capture_output=True, text=True)
        assert done.returncode == 3, done.stderr
        said = [line for line in (done.stderr + done.stdout).splitlines() if not line.startswith("Ingesting")]
        written.append((said, [record | {"revision": 0} for record in records()]))
    assert written[0] == written[1]


def test_a_lasting_conflict_ends_the_run_as_a_failure(write, ingest, monkeypatch):
    def refuse(*_):
        raise ConflictError("avro")

    monkeypatch.setattr(Folder, "write", refuse)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    assert "refused as conflicts" in ingest(write(NEWS, srt()), status=1)
