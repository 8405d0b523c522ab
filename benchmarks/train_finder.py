"""Train the built-in story finder on the train splits: python benchmarks/train_finder.py CORPORA VECTORS"""

import argparse
from pathlib import Path

from finder.mixture import BROADCAST, Corpora
from finder.reporting import print_scores
from finder.training import train
from finder.word_vectors import MODEL
from threadpoolctl import threadpool_limits

from sdsum_core.model import Model
from sdsum_core.stories.finder import segments_of
from sdsum_core.stories.weights import FINDER_FOLDER

MAX_BYTES = 8_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("vectors", type=Path, help=f"a folder with the files of {MODEL}")
    parser.add_argument("--output", type=Path, default=FINDER_FOLDER)
    args = parser.parse_args()
    # More threads would change the rounding, and with it the weights, from one machine to the next.
    with threadpool_limits(1):
        weights, held_out = train(Corpora.read(args.corpora), args.vectors)
    for name in BROADCAST:
        own = [(r.programme, scores) for r, scores in held_out if r.source == name and not r.copy]
        cuts = [(p, segments_of(scores, p.recording, p.units, weights.order)) for p, scores in own]
        print_scores(f"{name}, cross-validated", cuts)
    Model.empty().with_parts({"finder": weights}).save(args.output)
    size = sum(file.stat().st_size for file in args.output.iterdir())
    print(f"Wrote {size:,} bytes to {args.output}")
    if size > MAX_BYTES:
        raise SystemExit(f"the finder is past its limit of {MAX_BYTES:,} bytes")


if __name__ == "__main__":
    main()
