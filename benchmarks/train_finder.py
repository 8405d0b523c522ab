"""Train the built-in story finder on the train splits: python benchmarks/train_finder.py CORPORA"""

import argparse
from pathlib import Path

from finder.mixture import Corpora
from finder.training import train
from threadpoolctl import threadpool_limits

from sdsum_core.model import Model
from sdsum_core.stories.weights import FINDER_FOLDER

MAX_BYTES = 6_000_000
NETWORKS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--output", type=Path, default=FINDER_FOLDER)
    args = parser.parse_args()
    # More threads would change the rounding, and with it the weights, from one machine to the next.
    with threadpool_limits(1):
        weights = train(Corpora.read(args.corpora), NETWORKS)
    Model.empty().with_parts({"finder": weights}).save(args.output)
    size = sum(file.stat().st_size for file in args.output.iterdir())
    print(f"Wrote {size:,} bytes to {args.output}")
    if size > MAX_BYTES:
        raise SystemExit(f"the finder is past its limit of {MAX_BYTES:,} bytes")


if __name__ == "__main__":
    main()
