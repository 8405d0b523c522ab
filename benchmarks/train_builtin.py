"""Train the built-in model on the train splits: python benchmarks/train_builtin.py CORPORA"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sdsum.input.archive import read_stories
from sdsum_core.inputs import Stories
from sdsum_core.manifest import BUILTIN_FOLDER
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.trainer import train

MAX_BYTES = 10_000_000
OPTIONS = TrainingOptions(dimensions=64, embedded_words=34_000, sample_chars=64_000_000)

# Of every twelve stories of a corpus, those to take. Two corpora with the same stories share them out,
# since a story's twin would give its references away to features that must be learned without them.
SHARES = {
    "radio-zh": range(10),
    "radio-zh-noisy": range(10, 12),
    "tv-zh": range(2),
    "talk-zh": range(12),
    "meetings-en": range(3),
    "meetings-en-asr": range(3, 12),
    "news-en": range(12),
    "radio-en-asr": range(12),
    "wire-zh-hant": range(6),
}


def mixture(corpora: Path) -> Iterator[Stories]:
    for name, share in SHARES.items():
        split, read = corpora / name / "train", 0
        references = split / "references" if (split / "references").exists() else None
        for stories in read_stories(split / "sentences", references):
            yield stories.take(np.flatnonzero(np.isin((read + np.arange(len(stories))) % 12, share)))
            read += len(stories)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--output", type=Path, default=BUILTIN_FOLDER)
    args = parser.parse_args()
    training = train(mixture(args.corpora), OPTIONS, None, print)
    training.model.save(args.output)
    for label, rouge in training.validation.items():
        print(f"{label:16}{rouge[:, ROUGE_2].mean():.4f}")
    size = sum(file.stat().st_size for file in args.output.iterdir() if file.is_file())
    print(f"{training.sample_size:,} stories, {training.referenced:,} with references; {size:,} bytes")
    if size > MAX_BYTES:
        raise SystemExit(f"the model is past its limit of {MAX_BYTES:,} bytes")


if __name__ == "__main__":
    main()
