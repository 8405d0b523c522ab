"""Fills numba's cache while the image is built, by running every method and every kind of vectors once."""

import tempfile
from pathlib import Path

from sdsum.cli import main
from sdsum_core.registry import METHODS, VECTORS

BULLETIN = Path(__file__).parents[2] / "examples/bulletin"


def run(command: str, output: str, *options: str) -> None:
    given = [f"{BULLETIN}/sentences", f"--references={BULLETIN}/references.csv", f"--output={output}"]
    if status := main([command, *given, *options], standalone_mode=False):
        raise SystemExit(status)


def compile_loops(scratch: str) -> None:
    def summarize(*options: str) -> None:
        run("summarize", f"{scratch}/summaries", "--force", "--workers=1", *options)

    for method in METHODS:
        summarize(f"--method={method}")
    summarize("--rouge-unit=word")

    learned = [name for name in VECTORS if name != "imported"]
    run("train", f"{scratch}/model", f"--vectors={','.join(learned)}")
    for vectors in learned:
        summarize(f"--model={scratch}/model", "--method=dpc", f"--vectors={vectors}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compile_loops(folder)
