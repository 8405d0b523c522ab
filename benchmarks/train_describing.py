"""Make the built-in word table and the scorers of titles from the train splits, and report their ROUGE.

python benchmarks/train_describing.py CORPORA [--report-only]
"""

import argparse
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from describing.counting import SEGMENTER, Running, with_title_chances, word_table
from sklearn.linear_model import Ridge
from yardstick import score as yardstick

from sdsum.input.archive import read_stories
from sdsum_core import Model, Reference, Summarizer
from sdsum_core.batch import Batch, in_parts
from sdsum_core.describing.candidates import Candidates, candidates
from sdsum_core.describing.opening import Opening
from sdsum_core.describing.title_features import edge_rows, features
from sdsum_core.describing.titles import Weights
from sdsum_core.describing.word_table import FOLDER, KnownBatch, WordTable
from sdsum_core.inputs import Stories
from sdsum_core.ranking.min_risk import network
from sdsum_core.scoring.overlap import ReferenceTerms, Texts
from sdsum_core.summaries import ROUGE_COLUMNS
from sdsum_core.text import tokens
from sdsum_core.text.script import HAN

STEPS = 12_000
EDGE_PRIOR = 20  # candidates, with which a word's mean gain is drawn towards 0
RIDGE = 0.1  # on standardised features


@cache
def stories_of(split: Path) -> Stories:
    references = split / "references"
    return Stories.joined(
        list(read_stories(split / "sentences", references if references.exists() else None))
    )


def titled(corpora: Path, name: str, split: str) -> Stories:
    """Return the stories that have a title, with it as their one reference."""
    stories = stories_of(corpora / name / split)
    if name == "radio-en-asr":
        with (corpora / "programmes" / name / f"{split}.csv").open(encoding="utf-8") as file:
            title_of = {(Path(row["file"]).stem, row["story"]): row["title"] for row in csv.DictReader(file)}
        headlines = [title_of[re.fullmatch(r".*?/(.*)\W(\d+)", key).groups()] for key in stories.keys]
    else:  # a headline, or the first of the editors' highlights
        headlines = [given[0].text.strip().split("\n")[0] if given else "" for given in stories.references]
    stories = replace(stories, references=[[Reference(title)] for title in headlines])
    return stories.take(np.flatnonzero(list(map(bool, headlines))))


def every(stories: Stories, step: int, first: int = 0) -> Stories:
    return stories.take(np.arange(first, len(stories), step))


def batches(*corpora: Stories) -> Iterator[Batch]:
    return (Batch.of(part, SEGMENTER) for stories in corpora for _, part in in_parts(stories))


def running_text(corpora: Path) -> Iterator[list[str]]:
    for name, step in {"tv-zh": 3, "radio-zh": 2, "wire-zh-hant": 1, "talk-zh": 1, "news-en": 1}.items():
        yield from (part.texts for _, part in in_parts(every(stories_of(corpora / name / "train"), step)))
    for folder in ("train", "unlabelled"):
        for path in sorted((corpora / "programmes/radio-en-asr" / folder).glob("*.srt")):
            yield [" ".join(re.findall(r"(?m)^(?!\d+$|.*-->).+", path.read_text(encoding="utf-8")))]


def judged(
    batch: Batch, table: WordTable, rouge_1_share: float = 0.1
) -> tuple[Opening, Candidates, np.ndarray]:
    """Return the candidates, and by how much each one's ROUGE passes its story's mean."""
    opening = Opening(KnownBatch.of(batch, table))
    offered = candidates(opening)
    stories = offered.story
    spelled = batch.folded.as_written(opening.begins[offered.first], opening.ends[offered.last])
    own = tokens.units(SEGMENTER.fold(spelled))
    theirs = tokens.units(SEGMENTER.fold([given[0].text for given in batch.stories.references])).take(stories)
    wanted = ReferenceTerms.of(Texts(theirs.keys, theirs.starts), np.arange(len(stories) + 1))
    rouge = wanted.scores(Texts(own.keys, own.starts))
    # ROUGE-1 is mixed in because a short English title often shares no pair of words with its story.
    rouge_1, rouge_2 = (rouge[:, ROUGE_COLUMNS.index(name)] for name in ("rouge_1_f", "rouge_2_f"))
    return opening, offered, above_mean(rouge_1_share * rouge_1 + (1 - rouge_1_share) * rouge_2, stories)


def above_mean(values: np.ndarray, stories: np.ndarray) -> np.ndarray:
    return values - np.bincount(stories, values)[stories] / np.bincount(stories)[stories]


def with_edge_gains(table: WordTable, stories: list[Stories]) -> WordTable:
    totals, counts = np.zeros((2, *table.edge_gains.shape))
    for batch in batches(*stories):
        opening, offered, gains = judged(batch, table)
        cells = np.arange(len(totals))[:, None], edge_rows(opening, offered)
        np.add.at(totals, cells, np.broadcast_to(gains, cells[1].shape))
        np.add.at(counts, cells, 1)
    return replace(table, edge_gains=np.round(200 * totals / (counts + EDGE_PRIOR)).astype(np.int8))


def train_titler(table: WordTable, stories: list[Stories]) -> network.Network:
    inputs, gains = [], []
    for batch in batches(*stories):
        opening, offered, own_gains = judged(batch, table)
        inputs.append(features(opening, offered).T.copy())
        gains.append(own_gains)
    wanted = np.concatenate(gains)[:, None]
    return network.fit(np.concatenate(inputs), lambda outputs, rows: outputs - wanted[rows], 1, STEPS, None)


def train_english(table: WordTable, stories: Stories) -> Weights:
    """Return the ridge regression of the differences between a story's candidates."""
    inputs, gains = [], []
    for batch in batches(stories):
        opening, offered, own_gains = judged(batch, table, rouge_1_share=0.5)
        inputs.append(np.transpose([above_mean(row, offered.story) for row in features(opening, offered)]))
        gains.append(own_gains)
    differences = np.concatenate(inputs)
    spreads = differences.std(axis=0).clip(0.01)
    ridge = Ridge(RIDGE * len(differences), fit_intercept=False).fit(
        differences / spreads, np.concatenate(gains)
    )
    return Weights((ridge.coef_ / spreads).astype(np.float32))


def train(corpora: Path) -> Model:
    tv, news = (titled(corpora, name, "train") for name in ("tv-zh", "news-en"))
    # The scorers must not see the stories that the table was counted in, or they would trust it too much.
    counted, fitted = ([every(tv, 2, first), every(news, 2, first)] for first in (0, 1))
    table = with_title_chances(word_table(Running.of(running_text(corpora))), batches(*counted))
    table = with_edge_gains(table, counted)
    scorers = {"titler": train_titler(table, fitted), "english": train_english(table, fitted[1])}
    return Model.empty().with_parts({"words": table, **scorers})


def report(corpora: Path) -> None:
    cut_to_length = re.compile(rf"(?:[^{HAN}]*[{HAN}]){{1,40}}|(?:\s*\S+){{0,14}}")
    print("| ROUGE-2 F1 | stories | first sentence, cut to length | title |\n|---|---|---|---|")
    for name in ("tv-zh/dev", "radio-en-asr/dev", "radio-en-asr/train", "news-en/dev"):
        stories = titled(corpora, *name.split("/"))
        firsts = [cut_to_length.match(stories.texts[first])[0] for first in stories.starts[:-1]]
        made = Summarizer().titles(stories)
        print(
            f"| {name} | {len(stories):,} | {rouge_2(firsts, stories):.3f} | {rouge_2(made, stories):.3f} |"
        )


def rouge_2(made: list[str], stories: Stories) -> float:
    """Return the mean F1 by the independent scorer."""
    pairs = zip(made, stories.references, strict=True)
    bigrams = ([yardstick.bigrams(yardstick.units(text)) for text in (a, b[0].text)] for a, b in pairs)
    return np.mean([yardstick.f1(*pair) for pair in bigrams])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--report-only", action="store_true")
    args = parser.parse_args()
    if not args.report_only:
        train(args.corpora).save(FOLDER)
    report(args.corpora)


if __name__ == "__main__":
    main()
