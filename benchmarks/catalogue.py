"""The whole way from subtitles to a searchable catalogue, and each command on a small and a large archive.

    python benchmarks/catalogue.py CORPORA [--programmes 1,365,3650]

The programmes are the days of tv-zh/train, each written as one SRT file with no rundown. It prints Markdown,
and exits 1 if a command's CPU time grows faster than the archive.
"""

import argparse
import datetime
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from measuring import SDSUM, Cost, Targets, markdown, measure

from sdsum.input.archive import read_stories

FORMAT_1 = Path(__file__).parents[1] / "tests/stored/format-1"
MS_A_CHARACTER = 200  # a newsreader's rate in Mandarin
THE_WHOLE_WAY = ("`ingest`", "`summarize --transcripts`", "the first `search`")


def programmes(split: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each date with all its sentences."""
    for stories in read_stories(split / "sentences"):
        for date, numbers in itertools.groupby(
            range(len(stories)), lambda n, keys=stories.keys: keys[n][:10]
        ):
            yield date, list(stories.take(list(numbers)).texts)


def subtitles(sentences: list[str]) -> str:
    def clock(ms: int) -> str:
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    times = itertools.accumulate((MS_A_CHARACTER * len(text) for text in sentences), initial=0)
    cues = zip(itertools.pairwise(map(clock, times)), sentences, strict=True)
    return "".join(f"{n}\n{start} --> {end}\n{text}\n\n" for n, ((start, end), text) in enumerate(cues, 1))


def format_1_dataset(folder: Path, dates: int) -> Path:
    """Return a dataset of format 1 with this many dates, each a copy of the one that the tests keep."""
    shutil.copytree(FORMAT_1, folder, ignore=shutil.ignore_patterns("broadcast_date=*"))
    for day in range(dates):
        date = datetime.date(2000, 1, 1) + datetime.timedelta(day)
        shutil.copytree(min(FORMAT_1.glob("broadcast_date=*")), folder / f"broadcast_date={date}")
    return folder


def commands(days: list[tuple[str, list[str]]], folder: Path) -> dict[str, Cost]:
    srt, avro, dataset = folder / "srt", folder / "avro", folder / "dataset"
    srt.mkdir()
    for date, sentences in days:
        (srt / f"bulletin-{date}.srt").write_text(subtitles(sentences), encoding="utf-8")
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    last = days[-1][0]
    ingest, search = ["ingest", srt, "--output", avro], ["search", "经济发展", dataset]
    summarize = ["summarize", avro, "--output", dataset, "--transcripts"]
    calls = {
        **dict(zip(THE_WHOLE_WAY, (ingest, summarize, search), strict=True)),
        "`ingest`, unchanged": ingest,
        "`summarize`, unchanged": summarize,
        "`search`": search,
        "`show`": ["show", dataset],
        "`index --bulk-file`": ["index", dataset, "--bulk-file", folder / "bulk.ndjson"],
        "`evaluate`, of boundaries": ["evaluate", avro],
        "`train --vectors tfidf`": ["train", avro, "--output", folder / "model", "--vectors", "tfidf"],
    }
    costs = {label: measure([*SDSUM, *call]) for label, call in calls.items()}
    story = pq.read_table(dataset / f"broadcast_date={last}/summaries.parquet")["story_id"][0]
    costs["`withdraw`"] = measure([*SDSUM, "withdraw", dataset, "--date", last, "--story", story])
    costs["`search`, after that"] = measure([*SDSUM, *search])
    old = format_1_dataset(folder / "format-1", len(days))
    costs["`summarize` of one date, migrating"] = measure(
        [*SDSUM, "summarize", avro / last, "--output", old, "--no-references"]
    )
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--programmes", default="1,365,3650", help="the sizes of archive, smallest first")
    arguments = parser.parse_args()
    days, columns = list(programmes(arguments.corpora / "tv-zh/train")), {}
    for size in map(int, arguments.programmes.split(",")):
        with tempfile.TemporaryDirectory() as scratch:
            costs = commands(days[-size:], Path(scratch))
        seconds, cpu_seconds, megabytes = zip(*(costs[label] for label in THE_WHOLE_WAY), strict=True)
        whole = Cost(sum(seconds), sum(cpu_seconds), max(megabytes))
        columns[size] = {"the whole way: the next three": whole, **costs}
    rows = [[label, *(costs[label] for costs in columns.values())] for label in columns[size]]
    print(markdown(["programmes", *(f"{size:,}" for size in columns)], rows))

    targets = Targets()
    for (few, small), (many, large) in list(itertools.pairwise(columns.items()))[-1:]:
        label = max(large, key=lambda label: large[label].cpu_seconds / small[label].cpu_seconds)
        times = large[label].cpu_seconds / small[label].cpu_seconds
        targets.expect(f"{label}, {many:,} programmes, times {few:,}", times, most=1.1 * many / few)
    targets.report()


if __name__ == "__main__":
    main()
