"""Fills numba's cache while the image is built, by running every method once."""

import tempfile
from pathlib import Path

from sdsum.cli import main
from sdsum_core.registry import METHODS

BULLETIN = Path(__file__).parents[2] / "examples/bulletin"


def compile_loops(scratch: str) -> None:
    def summarize(*options: str) -> None:
        given = [f"{BULLETIN}/sentences", f"--references={BULLETIN}/references.csv", f"--output={scratch}"]
        if status := main(["summarize", *given, "--force", "--workers=1", *options], standalone_mode=False):
            raise SystemExit(status)

    for method in METHODS:
        summarize(f"--method={method}")
    summarize("--rouge-unit=word")

    summarize("--method=dpc", "--vectors=dbow")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compile_loops(folder)
