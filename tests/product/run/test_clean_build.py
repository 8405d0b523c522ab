"""After any history of deliveries and failures, `ingest` then `summarize` ends where a clean build would."""

import errno
import itertools
import random
import re
import shutil
import string
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum.storage.local import LocalStorage
from tests.helpers.archives import rows_of

DAYS = [date(2024, 5, day) for day in (1, 2, 3)]
LINE_SECONDS = 10


def sdsum(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@dataclass
class Recording:
    path: Path
    lines: list[str]
    rundown: list[tuple[str, int, int]]  # a story's name, its first line, and the line after its last

    def save(self):
        def clock(seconds):
            return f"00:{seconds // 60:02}:{seconds % 60:02},000"

        cues = (
            f"{n + 1}\n{clock(n * LINE_SECONDS)} --> {clock(n * LINE_SECONDS + 5)}\n{line}\n\n"
            for n, line in enumerate(self.lines)
        )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(cues))


class Station:
    """Each line starts with a tag that it keeps through corrections, by which the test follows it."""

    def __init__(self, root, seed):
        self.root, self.chance, self.numbers = root, random.Random(seed), itertools.count(100)
        self.recordings, self.table, self.withdrawn = [], {}, {}
        self.deliver()
        self.add_to_table()

    def line(self):
        words = ("".join(self.chance.choices(string.ascii_lowercase, k=6)) for _ in range(10))
        return f"Tag{next(self.numbers)} {' '.join(words)}."

    def path(self, folder):
        return self.root / "files" / folder / f"show{next(self.numbers)}x-{self.chance.choice(DAYS)}.srt"

    def cut(self, lines):
        bounds = [0, *sorted(self.chance.sample(range(1, lines), self.chance.randint(0, 2))), lines]
        rows = [(f"story{next(self.numbers)}", *pair) for pair in itertools.pairwise(bounds)]
        return [row for number, row in enumerate(rows) if not number or self.chance.random() < 0.8]

    def deliver(self):
        self.recordings.append(Recording(self.path("new"), [self.line() for _ in range(8)], self.cut(8)))
        self.recordings[-1].save()

    def correct(self):
        recording = self.chance.choice(self.recordings)
        place = self.chance.randrange(len(recording.lines))
        words = recording.lines[place].split()
        words[self.chance.randrange(1, 10)] = "corrected"
        recording.lines[place] = " ".join(words)
        recording.save()

    def shorten(self):
        recording = self.chance.choice(self.recordings)
        if len(recording.lines) > 7:
            recording.lines.pop()
            recording.rundown = self.cut(len(recording.lines))
            recording.save()

    def recut(self):
        recording = self.chance.choice(self.recordings)
        recording.rundown = self.cut(len(recording.lines))

    def rename(self):
        recording = self.chance.choice(self.recordings)
        recording.path = recording.path.rename(self.path(recording.path.parent.name))

    def move(self):
        recording = self.chance.choice(self.recordings)
        (folder := self.root / "files" / f"box{next(self.numbers)}").mkdir()
        recording.path = recording.path.rename(folder / recording.path.name)

    def add_to_table(self):
        self.table[f"row{next(self.numbers)}"] = self.chance.choice(DAYS), [self.line() for _ in range(3)]

    def edit_table(self):
        name = self.chance.choice(sorted(self.table))
        day, lines = self.table.pop(name)
        edits = [{name: (day, lines[:2])}, {f"row{next(self.numbers)}": (day, lines)}]
        if len(self.table) > 1 and self.chance.random() < 0.3:
            edits = [{}]
        self.table |= self.chance.choice(edits)

    def withdraw(self):
        if rows := rows_of(self.root / "out"):
            row = self.chance.choice(rows)
            key = row["broadcast_date"], row["story_id"]
            assert not sdsum("withdraw", self.root / "out", "--date", key[0], "--story", key[1]).exit_code
            self.withdrawn[key] = tags(row)

    def undo(self):
        if self.withdrawn:
            self.withdrawn.pop(key := self.chance.choice(sorted(self.withdrawn)))
            assert not sdsum(
                "withdraw", self.root / "out", "--date", key[0], "--story", key[1], "--undo"
            ).exit_code

    def build(self, archive, output):
        """Return the results of `ingest` and `summarize`."""
        rows = [(name, day, line) for name, (day, lines) in self.table.items() for line in lines]
        stories = [
            (recording.path.name, name, first * LINE_SECONDS, end * LINE_SECONDS - 4)
            for recording in self.recordings
            for name, first, end in recording.rundown
        ]
        tables = {
            "files/rows.csv": [("story_id", "date", "text"), *rows],
            "rundown.csv": [("file", "story", "start", "end"), *stories],
        }
        for name, table in tables.items():
            (self.root / name).write_text("".join(",".join(map(str, row)) + "\n" for row in table))
        files, rundown = self.root / "files", self.root / "rundown.csv"
        return (
            sdsum("ingest", files, "--rundown", rundown, "--output", self.root / archive),
            sdsum(
                "summarize",
                self.root / archive,
                "--output",
                self.root / output,
                "--method",
                "lead",
                "--transcripts",
            ),
        )

    def check(self):
        for folder in ("clean-archive", "clean"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
        for result in (*self.build("archive", "out"), *self.build("clean-archive", "clean")):
            assert result.exit_code == 0, result.output
        ours, clean = ({key_of(row): row for row in rows_of(self.root / name)} for name in ("out", "clean"))
        assert len(ours) == len(rows_of(self.root / "out")) and ours.keys() <= clean.keys()
        gone = set().union(*self.withdrawn.values())
        withdrawn_ids = {without_hash(story_id) for _, story_id in self.withdrawn}
        for key, row in clean.items():
            published = tags(ours[key]) if key in ours else set()
            if key[1] in withdrawn_ids:
                assert not published & gone
            elif tags(row) & gone:
                assert published == tags(row) - gone
            else:
                assert ours[key] | {"story_id": 0, "revision": 0} == row | {"story_id": 0, "revision": 0}


def tags(row):
    return {sentence["text"].split()[0] for sentence in row["transcript"]}


def without_hash(story_id):
    """A transcript that is moved keeps the hash of its first path."""
    return re.sub(r"-[0-9a-f]{8}\b", "", story_id)


def key_of(row):
    return row["broadcast_date"], without_hash(row["story_id"])


def full_disk(patch, writes):
    """Let so many writes succeed, and fail all later ones."""
    write, count = LocalStorage.write, itertools.count()

    def failing(storage, path, *arguments, **keywords):
        if next(count) >= writes:
            raise OSError(errno.ENOSPC, "No space left on device", path)
        write(storage, path, *arguments, **keywords)

    patch.setattr(LocalStorage, "write", failing)


@pytest.mark.parametrize("seed", range(3))
def test_any_history_ends_as_a_clean_build(tmp_path, monkeypatch, seed):
    station = Station(tmp_path, seed)
    changes = [station.deliver, station.correct, station.shorten, station.recut, station.rename, station.move]
    changes += [station.add_to_table, station.edit_table, station.withdraw, station.withdraw, station.undo]
    station.check()
    for _ in range(12):
        for change in station.chance.sample(changes, 2):
            print(change.__name__)
            change()
        if station.chance.random() < 0.4:
            with monkeypatch.context() as patch:
                full_disk(patch, writes := station.chance.randrange(5))
                print("full disk after", writes)
                station.build("archive", "out")
        else:
            print("check")
            station.check()
    station.check()
