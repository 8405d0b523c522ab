"""Backfills, reruns and kills, at the size of a real archive.

    python benchmarks/archive.py CORPORA [--only backfill,kills]

CORPORA holds tv-zh/train/{sentences,references}. Exits 1 if a target is missed.
"""

import argparse
import hashlib
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import fastavro
from measuring import SDSUM, Cost, inputs_of, measure

Record = dict[str, Any]

Result = tuple[str, bool]


def command(split: Path, output: Path, workers: int) -> list[str]:
    return [*SDSUM, "summarize", *map(str, [*inputs_of(split), "--output", output, "--workers", workers])]


def summarize(split: Path, output: Path, workers: int = 1) -> Cost:
    return measure(command(split, output, workers))


def rows_digest(output: Path) -> tuple[int, str]:
    """Reads every row, as a user would."""
    if not any(output.glob("*/*.parquet")):
        return 0, ""
    query = f"select md5(r::varchar) from read_parquet('{output}/**/*.parquet') r order by 1"
    hashes = [digest for (digest,) in duckdb.sql(query).fetchall()]
    return len(hashes), hashlib.sha256("".join(hashes).encode()).hexdigest()


def records(paths: Iterable[Path]) -> Iterator[Record]:
    for path in paths:
        with path.open("rb") as stream:
            yield from fastavro.reader(stream)


def write(path: Path, like: Path, rows: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with like.open("rb") as model, path.open("wb") as stream:
        schema = fastavro.reader(model).writer_schema
        fastavro.writer(stream, schema, rows, "deflate", sync_interval=1 << 17, codec_compression_level=1)


def later(rows: Iterable[Record], days: int) -> Iterator[Record]:
    return (row | {"broadcast_date": row["broadcast_date"] + timedelta(days)} for row in rows)


@dataclass
class Bench:
    split: Path
    scratch: Path
    kill_count: int

    @cached_property
    def files(self) -> list[Path]:
        return sorted(self.split.glob("sentences/*.avro"))

    @cached_property
    def first(self) -> Cost:
        shutil.copytree(self.split, self.scratch / "1x", copy_function=shutil.copyfile)
        write(self.scratch / "warm/sentences/a.avro", self.files[0], records(self.files[:1]))
        summarize(self.scratch / "warm", self.scratch / "warm/out")  # compiles, once after installing
        cost = summarize(self.scratch / "1x", self.scratch / "1x/out")
        self.rows = rows_digest(self.scratch / "1x/out")
        return cost

    def backfill(self) -> Iterator[Result]:
        yield f"{self.first}, {self.rows[0]:,} stories (under 1,000 MB)", self.first.megabytes < 1000

    def rerun(self) -> Iterator[Result]:
        split = self.scratch / "1x"
        first, cost = self.first, summarize(split, split / "out")
        yield f"unchanged: {cost} (at most 3 s; the backfill took {first.seconds:.1f})", cost.seconds <= 3
        month = list(records(self.files[-1:]))
        last = max(row["broadcast_date"] for row in month)
        write(
            split / "sentences/night.avro",
            self.files[0],
            later((r for r in month if r["broadcast_date"] == last), 1),
        )
        cost = summarize(split, split / "out")
        yield (
            f"one more day: {cost} (at most 8 s)",
            cost.seconds <= 8 and rows_digest(split / "out")[0] > self.rows[0],
        )

    def workers(self) -> Iterator[Result]:
        first, cost = self.first, summarize(self.split, self.scratch / "two", workers=2)
        same = rows_digest(self.scratch / "two") == self.rows
        yield f"two: {cost}, against {first.seconds:.1f} s (the same rows)", same

    def tenfold(self) -> Iterator[Result]:
        split = self.scratch / "10x"
        for path in self.split.glob("*/*.avro"):
            rows = list(records([path]))
            for copy in range(10):
                write(split / path.parent.name / f"{copy}-{path.name}", path, later(rows, 4000 * copy))
        first, cost = self.first, summarize(split, split / "out")
        times = [after / before for after, before in zip(cost, first, strict=True)]
        yield f"{cost}: {times[0]:.1f} times as long, {times[1]:.1f} in CPU (at most 11)", times[0] <= 11
        yield f"{times[2]:.2f} times the memory (at most 1.3)", times[2] <= 1.3
        shutil.rmtree(split)

    def huge_file(self) -> Iterator[Result]:
        rows = list(records(self.files))
        random.Random(0).shuffle(rows)
        write(self.scratch / "huge/sentences/all.avro", self.files[0], rows)
        yield self._reshaped("huge", "one file, shuffled", most_times=2)

    def small_files(self) -> Iterator[Result]:
        rows = list(records(self.files))
        bounds = [len(rows) * number // 50_000 for number in range(50_001)]
        for number, (start, end) in enumerate(itertools.pairwise(bounds)):
            write(
                self.scratch / f"small/sentences/{number // 100}/{number}.avro",
                self.files[0],
                rows[start:end],
            )
        yield self._reshaped("small", "50,000 files", most_times=2)
        cost = summarize(self.scratch / "small", self.scratch / "small/out")
        yield f"unchanged: {cost} (at most 8 s)", cost.seconds <= 8

    def _reshaped(self, name: str, label: str, most_times: float) -> Result:
        split = self.scratch / name
        (split / "references").symlink_to(self.split / "references")
        first, cost = self.first, summarize(split, split / "out")
        held = cost.megabytes <= 1.3 * first.megabytes and rows_digest(split / "out") == self.rows
        times = cost.cpu_seconds / first.cpu_seconds
        wanted = f"the same rows, in at most {most_times} times the CPU and 1.3 times the memory"
        return f"{label}: {cost}, {times:.2f} times the CPU ({wanted})", held and times <= most_times

    def long_story(self) -> Iterator[Result]:
        rows = list(itertools.islice(records(self.files), 20_000))
        one = {name: rows[0][name] for name in ("story_id", "broadcast_date")}
        write(
            self.scratch / "long/sentences/a.avro",
            self.files[0],
            (r | one | {"sentence_index": n} for n, r in enumerate(rows)),
        )
        cost = summarize(self.scratch / "long", self.scratch / "long/out")
        yield f"20,000 sentences: {cost} (under 1,000 MB)", cost.megabytes < 1000

    def kills(self) -> Iterator[Result]:
        """On the last year, so that each kill has a run of its own: a backfill, or a correction of one."""
        old, new, output = (self.scratch / "kills" / name for name in ("old", "new", "out"))
        for path in self.files[-12:]:
            write(old / "sentences" / path.name, path, (r | {"text": r["text"][1:]} for r in records([path])))
            write(new / "sentences" / path.name, path, (r | {"revision": 1} for r in records([path])))
        summarize(old, old / "out")
        seconds = summarize(new, new / "out", workers=2).seconds
        expected, chance, sound, kills, midway = rows_digest(new / "out"), random.Random(0), 0, 0, 0
        while kills < self.kill_count:
            shutil.rmtree(output, ignore_errors=True)
            if kills % 2:
                shutil.copytree(old / "out", output)
            before = rows_digest(output)
            with subprocess.Popen(command(new, output, 1 + kills // 2 % 2), stdout=subprocess.DEVNULL) as run:
                time.sleep(seconds * chance.random() ** 0.4)  # more often late, when there is more to lose
                run.kill()
            if run.returncode == 0:
                continue
            kills, found = kills + 1, rows_digest(output)
            midway += found not in (before, expected)
            summarize(new, output)
            sound += before[0] <= found[0] <= expected[0] and rows_digest(output) == expected
        yield (
            f"{sound} of {kills} ended in the rows of a clean run; {midway} came mid-publishing",
            sound == kills,
        )


CASES = ("backfill", "rerun", "workers", "tenfold", "huge_file", "small_files", "long_story", "kills")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", default=",".join(CASES), help="default: %(default)s")
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    if unknown := set(arguments.only.split(",")) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    missed = False
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory(prefix="sdsum-archive-") as scratch:
        bench = Bench(arguments.corpora.resolve() / "tv-zh/train", Path(scratch), arguments.kills)
        for case in arguments.only.split(","):
            for line, held in getattr(bench, case)():
                print(f"{'ok' if held else 'MISSED':6} {case:12} {line}", flush=True)
                missed |= not held
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
