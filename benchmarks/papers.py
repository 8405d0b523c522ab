"""Rebuild the tables of Chen et al. 2015 and Lo et al. 2012 on other corpora, and print them as Markdown.

    python benchmarks/papers.py CORPORA --work DIR

CORPORA holds NAME/{train,dev}/{sentences,references} for each name in PAIRS. Models are trained on train,
from nothing, and scored on dev. Models and scores are kept in DIR, so a run that was stopped carries on;
empty it after changing the code.
"""

import argparse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sdsum.console import note
from sdsum.input.archive import read_stories
from sdsum.views.evaluation.wording import interval
from sdsum_core.arrays import Floats
from sdsum_core.evaluation.held_out import evaluate
from sdsum_core.inputs import Stories
from sdsum_core.manifest import MANIFEST_FILE
from sdsum_core.model import Model
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.training.options import RANKERS, TrainingOptions
from sdsum_core.training.sample import MAX_CHARS
from sdsum_core.training.trainer import train

PAIRS = (("radio-zh", "radio-zh-noisy"), ("meetings-en", "meetings-en-asr"))  # clean, then recognised
CORPORA = [name for pair in PAIRS for name in pair]
WORD_VECTORS, PARAGRAPH_VECTORS = ("cbow", "sg", "glove"), ("dm", "dbow")
EMBEDDINGS = (*WORD_VECTORS, *PARAGRAPH_VECTORS)
BY_VECTORS = ("vsm", "mmr", "dpc", "dpc-sum")
PEAKS = ("dpc", "dpc-sum")

Scores = Mapping[str, Floats]  # by label: the F1 of each story by ROUGE-1, 2 and L


def crossed(methods: Iterable[str], vectors: Sequence[str] = ("tfidf",)) -> list[str]:
    return [f"{method}:{name}" for method in methods for name in vectors]


RIVALS = [*crossed(["vsm", "lsa", "mmr"]), "ulm", *crossed(["mrw", "lexrank", "submodular"]), "ilp"]
UNSUPERVISED = [*RIVALS, *crossed(PEAKS, ["tfidf", "dbow"])]


class Job(NamedTuple):
    name: str
    options: TrainingOptions
    methods: dict[str, str]  # by their labels in the tables


def same(labels: Iterable[str]) -> dict[str, str]:
    return {label: label for label in labels}


JOBS = [
    Job(
        "vectors",
        TrainingOptions(EMBEDDINGS, ()),
        same(["lead", "oracle", *RIVALS, *crossed(BY_VECTORS, ["tfidf", *EMBEDDINGS])]),
    ),
    Job("rankers", TrainingOptions((), tuple(RANKERS), labelling=3), same(RANKERS) | {"mrle.3": "mrle"}),
    *(Job(f"mrle-{n}", TrainingOptions((), ("mrle",), labelling=n), {f"mrle.{n}": "mrle"}) for n in (1, 2)),
]

# Each is a comparison that a paper draws. Where a side has several methods, their mean stands for it.
CHEN = {
    "SG over CBOW": (["vsm:sg"], ["vsm:cbow"]),
    "GloVe over CBOW": (["vsm:glove"], ["vsm:cbow"]),
    "DBOW over DM": (["vsm:dbow"], ["vsm:dm"]),
    "paragraph over word vectors": (crossed(["vsm"], PARAGRAPH_VECTORS), crossed(["vsm"], WORD_VECTORS)),
    "embeddings over TF-IDF, in VSM": (crossed(["vsm"], EMBEDDINGS), ["vsm:tfidf"]),
    "MMR over VSM": (["mmr:tfidf"], ["vsm:tfidf"]),
    "DPC over VSM": (crossed(PEAKS), ["vsm:tfidf"]),
    "DPC over MMR": (crossed(PEAKS), ["mmr:tfidf"]),
    "DPC over VSM, on paragraph vectors": (
        crossed(PEAKS, PARAGRAPH_VECTORS),
        crossed(["vsm"], PARAGRAPH_VECTORS),
    ),
    "paragraph vectors over TF-IDF, in DPC": (crossed(PEAKS, PARAGRAPH_VECTORS), crossed(PEAKS)),
    "graphs over VSM, LSA and MMR": (crossed(["mrw", "lexrank"]), crossed(["vsm", "lsa", "mmr"])),
    "LSA over VSM": (["lsa:tfidf"], ["vsm:tfidf"]),
    "ILP over the other seven": (["ilp"], RIVALS[:-1]),
    "DBOW with DPC over all eight": (crossed(PEAKS, ["dbow"]), RIVALS),
}
LO = {
    "RankSVM and AdaRank over SVM and CRF": (["ranksvm", "adarank"], ["svm", "crf"]),
    "AdaRank over RankSVM": (["adarank"], ["ranksvm"]),
    "MRE and MRLE over SVM": (["mre", "mrle"], ["svm"]),
    "MRLE over RankSVM and AdaRank": (["mrle"], ["ranksvm", "adarank"]),
    "MRLE over MRE": (["mrle"], ["mre"]),
    "labelling 2 over 1": (["mrle.2"], ["mrle.1"]),
    "labelling 3 over 2": (["mrle.3"], ["mrle.2"]),
}
OURS = {
    "DBOW with DPC over lead": (crossed(PEAKS, ["dbow"]), ["lead"]),
    "TF-IDF with DPC over lead": (crossed(PEAKS), ["lead"]),
    "MRLE over lead": (["mrle"], ["lead"]),
    "min-risk over MRLE": (["min-risk"], ["mrle"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--sample-chars", type=int, default=MAX_CHARS, help="train on a sample of this size")
    parser.add_argument("--workers", type=int, default=2, help="processes")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.workers) as pool:
        running = [
            (corpus, pool.submit(scored, job, args.corpora / corpus, args.work, args.sample_chars))
            for job in JOBS
            for corpus in CORPORA
        ]
    scores: dict[str, dict[str, Floats]] = {corpus: {} for corpus in CORPORA}
    for corpus, future in running:
        scores[corpus] |= future.result()
    print("\n".join(tables(scores)))


def scored(job: Job, corpus: Path, work: Path, sample_chars: int) -> Scores:
    folder = work / f"{corpus.name}-{job.name}-{sample_chars}"

    def split(name: str) -> Iterator[Stories]:
        return read_stories(corpus / name / "sentences", corpus / name / "references")

    def report(step: str) -> None:
        note(f"{folder.name}: {step}")

    model, kept = folder / "model", folder / "scores.npz"
    if not (model / MANIFEST_FILE).exists():
        train(split("train"), replace(job.options, sample_chars=sample_chars), None, report).model.save(model)
    if not kept.exists():
        report("scoring")
        results = evaluate(split("dev"), Model.load(model), list(job.methods.values())).results
        table = {
            label: np.column_stack([results[method].f1[f"rouge_{n}"] for n in "12l"])
            for label, method in job.methods.items()
        }
        np.savez(folder / "unfinished.npz", allow_pickle=False, **table)
        (folder / "unfinished.npz").rename(kept)
    with np.load(kept) as stored:
        return dict(stored)


def tables(scores: Mapping[str, Scores]) -> Iterator[str]:
    sizes = [f"{len(scores[corpus]['lead']):,}" for corpus in CORPORA]
    yield from section("Stories scored", ["", *CORPORA], [["dev", *sizes]])
    for title, claims in (("Chen et al.", CHEN), ("Lo et al.", LO), ("Beyond the papers", OURS)):
        rows = [[claim, *(difference(scores[c], *sides) for c in CORPORA)] for claim, sides in claims.items()]
        yield from section(f"{title}: differences in ROUGE-2", ["", *CORPORA], rows)
    for pair in PAIRS:
        rows = [
            [
                name,
                *(
                    " / ".join(f"{scores[c][f'{m}:{name}'][:, 1].mean():.3f}" for c in pair)
                    for m in BY_VECTORS
                ),
            ]
            for name in ("tfidf", *EMBEDDINGS)
        ]
        yield from section(f"Vectors by method: ROUGE-2 on {' / '.join(pair)}", ["", *BY_VECTORS], rows)
    for title, labels in (
        ("Unsupervised methods, clean against recognised", ["lead", *UNSUPERVISED, "oracle"]),
        ("The rankers", ["lead", *RANKERS]),
        ("MRLE's labellings", ["mrle.1", "mrle.2", "mrle.3"]),
    ):
        rows = [[label, *(means(scores[corpus][label]) for corpus in CORPORA)] for label in labels]
        yield from section(f"{title}: ROUGE-1, 2 and L", ["", *CORPORA], rows)


def means(f1: Floats) -> str:
    return " ".join(f"{mean:.3f}" for mean in f1.mean(0))


def difference(scores: Scores, ahead: Sequence[str], behind: Sequence[str]) -> str:
    """In bold if its 95% interval leaves out zero."""
    gain = paired_gain(
        *(np.mean([scores[label][:, 1] for label in side], axis=0) for side in (ahead, behind))
    )
    return f"**{interval(gain)}**" if abs(gain.mean) > gain.margin else interval(gain)


def section(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    yield f"### {title}\n"
    for cells in (headings, ["---"] * len(headings), *rows):
        yield f"| {' | '.join(cells)} |"
    yield ""


if __name__ == "__main__":
    main()
