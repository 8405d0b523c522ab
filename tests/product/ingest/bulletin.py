"""A small bulletin for the tests of the command, and views of what was stored."""

from pathlib import Path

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
