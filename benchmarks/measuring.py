"""What a whole process costs, and how figures are set against targets."""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SDSUM = [sys.executable, "-m", "sdsum"]
PLAIN = [sys.executable, Path(__file__).parent / "yardstick" / "plain_beam.py"]

# The parent of a measured run. A child's peak memory starts from its parent's, so that must be small.
_PARENT = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.megabytes:.0f} MB"


def measure(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Cost:
    started = time.monotonic()
    run = subprocess.run(
        [sys.executable, "-c", _PARENT, *map(str, command)], env=environment, capture_output=True, text=True
    )
    if run.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
    return Cost(time.monotonic() - started, *map(float, run.stdout.split()))


class Targets:
    """The targets of one benchmark, each with what was measured."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str, str, str]] = []

    def expect(self, what: str, value: float, least: float | None = None, most: float | None = None) -> None:
        met = value >= least if least is not None else value <= most
        bound = f"at least {least:g}" if least is not None else f"at most {most:g}"
        self.rows.append((what, f"{value:.2f}", bound, "met" if met else "MISSED"))

    def report(self) -> None:
        """Print the targets, and exit with 1 if any was missed."""
        print(markdown(["target", "measured", "bound", ""], self.rows))
        sys.exit(any(verdict != "met" for *_, verdict in self.rows))


def inputs_of(split: Path) -> list[object]:
    references = ["--references", split / "references"] if (split / "references").exists() else []
    return [split / "sentences", *references]


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return (
        "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows]) + "\n"
    )
