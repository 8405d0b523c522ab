"""Measure the story finder on the dev splits: python benchmarks/stories.py CORPORA [--leave-out VECTORS]"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from finder import simulation, sources
from finder.mixture import TELEVISION, Corpora
from finder.reporting import print_scores
from finder.sources import Line
from finder.training import train
from finder.word_vectors import MODEL
from threadpoolctl import threadpool_limits

from sdsum_core import Sentence, StoryFinder
from sdsum_core.evaluation.texttiling import texttiling
from sdsum_core.stories.finder import segments_of
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.segments import Segment
from sdsum_core.stories.weights import Weights

type Split = list[list[Line]]

# Each set leaves out one Mandarin and one English source, and the splits that come from them are scored.
LEFT_OUT = [
    (set(TELEVISION), ["tv-zh", "tv-zh-asr", "tv-en-captions"]),
    ({"radio-zh", "radio-en-asr"}, ["radio-zh", "radio-en-asr"]),
]


def dev_splits(corpora: Path) -> dict[str, Split]:
    def strung(day: sources.Day) -> list[Line]:
        return [line for story in day for line in simulation.segment(story.sentences)]

    splits = {"tv-zh": list(map(strung, sources.days(corpora / "tv-zh/dev")))}
    for name in ("tv-zh-asr", "tv-en-captions", "radio-en-asr"):
        splits[name] = list(sources.labelled_programmes(corpora / "programmes" / name / "dev"))
    splits["radio-zh"] = [strung(day[:12]) for day in sources.days(corpora / "radio-zh/dev") if len(day) > 1]
    return splits


def cutter(weights: Weights) -> Callable[[Programme], list[Segment]]:
    return lambda p: segments_of(weights.scores(p.recording, p.units), p.recording, p.units, weights.order)


def print_split(label: str, split: Split, cut: Callable[[Programme], list[Segment]]) -> None:
    print_scores(label, ((p, cut(p)) for p in map(simulation.programme, split)))


def print_whole(corpora: Path) -> None:
    finder = StoryFinder()
    for name in ("radio-zh", "news-en", "talk-zh", "meetings-en-asr"):
        stories = [story.sentences for day in sources.days(corpora / name / "dev") for story in day]
        stories = Random(0).sample(stories, min(len(stories), 600))
        whole = sum(len(finder.find(story)) == 1 for story in stories)
        print(f"{name:34}{whole / len(stories):.1%} of {len(stories):,} stories stay whole")


def print_cost(name: str, split: Split) -> None:
    finder = StoryFinder()
    for hours in (3, 24):
        sentences = _lasting(split, 3600 * hours)
        started = time.process_time()
        finder.find(sentences)
        seconds = time.process_time() - started
        tracemalloc.start()
        finder.find(sentences)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name:34}{hours:2} hours in {seconds:.2f} CPU s and {peak / 1e6:.0f} MB")


def _lasting(split: Split, seconds: float) -> Sequence[Sentence]:
    sentences: list[Sentence] = []
    while True:
        for lines in split:
            before = sentences[-1].end_s if sentences else 0
            for line in lines:
                if before + line.end > seconds:
                    return sentences
                sentences.append(Sentence(line.text, before + line.start, before + line.end))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument(
        "--leave-out",
        type=Path,
        metavar="VECTORS",
        help=f"train without each source, given a folder with {MODEL}",
    )
    args = parser.parse_args()
    splits = dev_splits(args.corpora)
    if args.leave_out:
        corpora = Corpora.read(args.corpora)
        for left_out, scored in LEFT_OUT:
            weights, _ = train(corpora.without(left_out), args.leave_out, networks=1, report=lambda _: None)
            for name in scored:
                print_split(f"{name}, left out", splits[name], cutter(weights))
        return
    weights = Weights.builtin()
    for name, split in splits.items():
        print_split(name, split, cutter(weights))
        bare = [simulation.unlabelled(simulation.unpunctuated(lines)) for lines in split]
        print_split("  from words alone", list(map(simulation.untimed, bare)), cutter(weights))
        print_split("  TextTiling", split, lambda p: texttiling(p.units, weights.topics))
    print_whole(args.corpora)
    for name in ("tv-zh-asr", "tv-en-captions"):
        print_cost(name, splits[name])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
