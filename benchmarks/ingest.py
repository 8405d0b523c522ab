"""Measures `sdsum ingest` on folders of SRT programmes, and exits 1 if it misses a target.

    python benchmarks/ingest.py PROGRAMMES...

The targets: at most 1 CPU second for 3 hours of broadcast, start-up aside; a 24-hour recording in less than
1 GB; and about the same memory for a whole folder as for a quarter of it.
"""

import argparse
import itertools
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import SDSUM, Cost, markdown, measure

MOST_CPU_S_PER_3_HOURS = 1.0
MOST_MEGABYTES_FOR_A_DAY = 1024
MOST_MEMORY_GROWTH = 1.2
DAY_S = 24 * 3600

_TIME = re.compile(r"(\d\d):(\d\d):(\d\d),(\d{3})")


def seconds_of(time: re.Match[str]) -> float:
    return int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3]) + int(time[4]) / 1000


def length_s(subtitles: str) -> float:
    return max(map(seconds_of, _TIME.finditer(subtitles)))


def shifted(subtitles: str, by_s: float) -> str:
    def later(time: re.Match[str]) -> str:
        ms = round((seconds_of(time) + by_s) * 1000)
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    return _TIME.sub(later, subtitles)


def a_day_of(programmes: Sequence[str]) -> str:
    """Return the programmes one after another, over and over, until they last 24 hours."""
    parts, now = [], 0.0
    for subtitles in itertools.cycle(programmes):
        parts.append(shifted(subtitles, now))
        if (now := now + length_s(subtitles) + 1) >= DAY_S:
            break
    return "\n\n".join(parts)


def ingest(programmes: Sequence[str]) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        for number, subtitles in enumerate(programmes):
            Path(scratch, f"{number}-of-2024-01-01.srt").write_text(subtitles, "utf-8")
        return measure([*SDSUM, "ingest", f"{scratch}/*.srt", "--output", f"{scratch}/avro", "--workers", 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    rows, missed = [], False
    for folder in parser.parse_args().folders:
        programmes = [path.read_text("utf-8") for path in sorted(folder.glob("*.srt"))]
        hours = sum(map(length_s, programmes)) / 3600
        start_up = ingest(["\n\n".join(programmes[0].split("\n\n")[:20])])
        quarter, whole = ingest(programmes[::4]), ingest(programmes)
        day = ingest([a_day_of(programmes)])
        cpu_s = (whole.cpu_seconds - start_up.cpu_seconds) / hours * 3
        growth = whole.megabytes / quarter.megabytes
        rows.append(
            [folder, f"{hours:.1f}", f"{start_up.cpu_seconds:.2f}", f"{cpu_s:.2f}", f"{growth:.2f}", day]
        )
        missed |= cpu_s > MOST_CPU_S_PER_3_HOURS or day.megabytes >= MOST_MEGABYTES_FOR_A_DAY
        missed |= growth > MOST_MEMORY_GROWTH
    header = ["programmes", "hours", "start-up, CPU s", "CPU s for 3 hours", "memory, all over a quarter"]
    print(markdown([*header, "a 24-hour recording"], rows))
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
