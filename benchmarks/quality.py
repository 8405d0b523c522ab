"""The summaries of `sdsum train` and `sdsum summarize`, judged by the independent scorer in yardstick/.

    python benchmarks/quality.py CORPORA [--only own,builtin] [--corpus radio-zh ...] [--work FOLDER]

It prints Markdown, and exits 1 if a target is missed.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import fastavro
import numpy as np
import opencc
from measuring import PLAIN, SDSUM, inputs_of, markdown, measure
from yardstick import score as yardstick

Record = dict[str, Any]
CORPORA = ("radio-zh", "news-en", "radio-zh-noisy", "talk-zh", "meetings-en-asr", "tv-zh")
OWN_TARGETS = {"radio-zh": 0.190, "news-en": 0.140, "radio-zh-noisy": 0.114, "meetings-en-asr": 0.309}
OWN_TARGETS |= {"talk-zh": 0.350, "tv-zh": 0.352}
BUILTIN_TARGETS = {"radio-zh": 0.187, "news-en": 0.138, "radio-en-asr": 0.107, "radio-zh-noisy": 0.111}
BUILTIN_TARGETS |= {"talk-zh": 0.309, "meetings-en-asr": 0.299, "tv-zh": 0.350}
SUMYS_BEST = 0.142  # on radio-zh/dev, by `yardstick/score.py SPLIT --peers`
HEADER = ["", "ROUGE-1", "ROUGE-2", "ROUGE-L", "lead's", "ROUGE-2 over lead", "gap closed", "length / lead's"]

stories_of = cache(yardstick.load)


@cache
def baseline(split: Path, choose: Callable[..., Any]) -> np.ndarray:
    return yardstick.scores_of(stories_of(split), choose)


@dataclass
class Bench:
    corpora: Path
    work: Path
    names: list[str] | None = None  # the corpora that `own` and `builtin` keep to
    missed: list[str] = field(default_factory=list)

    def expect(self, met: bool, what: str) -> None:
        self.missed += [] if met else [what]

    def among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.names or name in self.names]

    def train(self, split: Path, name: str) -> Path:
        if not (self.work / name).exists():
            measure([*SDSUM, "train", *inputs_of(split), "--output", self.work / name])
        return self.work / name

    def scores(self, split: Path, *options: object) -> np.ndarray:
        """Return each story's ROUGE-1, 2 and L, and its summary's share of its words."""
        shutil.rmtree(self.work / "output", ignore_errors=True)
        options = ("--ratio", 0.1, "--output", self.work / "output", *options)
        measure([*SDSUM, "summarize", *inputs_of(split), *options])
        return yardstick.scores_of_output(stories_of(split), self.work / "output")

    def rewritten(self, name: str, splits: list[Path], change: Callable[[Record], Record | None]) -> Path:
        """Return a new split, of the records that `change` gives."""
        for kind in ("sentences", "references"):
            (self.work / name / kind).mkdir(parents=True, exist_ok=True)
            with min((splits[0] / kind).glob("*.avro")).open("rb") as stream:
                schema = fastavro.reader(stream).writer_schema
            records = (change(record) for split in splits for record in yardstick.read(split / kind))
            with (self.work / name / kind / "all.avro").open("wb") as stream:
                fastavro.writer(stream, schema, filter(None, records))
        return self.work / name


def over_lead(split: Path, scores: np.ndarray) -> tuple[float, float, float]:
    """Return the gain in ROUGE-2, its 95% margin, and its share of the oracle's."""
    lead, oracle = (baseline(split, choose)[:, 1] for choose in (yardstick.lead, yardstick.oracle))
    gain = scores[:, 1] - lead
    return gain.mean(), 1.96 * gain.std() / len(gain) ** 0.5, gain.mean() / (oracle - lead).mean()


def row(label: str, split: Path, scores: np.ndarray) -> list[str]:
    ours, lead = scores.mean(0), baseline(split, yardstick.lead).mean(0)
    gain, margin, gap = over_lead(split, scores)
    figures = [*(f"{mean:.3f}" for mean in ours[:3]), " / ".join(f"{mean:.3f}" for mean in lead[:3])]
    return [label, *figures, f"{gain:+.3f} ± {margin:.3f}", f"{gap:.0%}", f"{ours[3] / lead[3]:.2f}"]


def expect_sound(bench: Bench, label: str, split: Path, scores: np.ndarray) -> None:
    ratios = scores.mean(0) / baseline(split, yardstick.lead).mean(0)
    bench.expect(min(ratios[0], ratios[2]) >= 1, f"{label}: ROUGE-1 and L at least lead's")
    bench.expect(ratios[3] <= 1.1, f"{label}: at most 10% longer than lead")


def own(bench: Bench) -> str:
    rows = []
    for name in bench.among(CORPORA):
        dev = bench.corpora / name / "dev"
        scores = bench.scores(dev, "--model", bench.train(bench.corpora / name / "train", name))
        target = OWN_TARGETS[name]
        bench.expect(round(scores[:, 1].mean(), 3) >= target, f"{name}: ROUGE-2 of {target}")
        expect_sound(bench, name, dev, scores)
        rows.append(row(name, dev, scores))
    return markdown(["own model", *HEADER[1:]], rows)


def builtin(bench: Bench) -> str:
    rows = []
    for name in bench.among(BUILTIN_TARGETS):
        dev = bench.corpora / name / "dev"
        scores = bench.scores(dev)
        target = BUILTIN_TARGETS[name]
        bench.expect(round(scores[:, 1].mean(), 3) >= target, f"built-in, {name}: ROUGE-2 of {target}")
        expect_sound(bench, f"built-in, {name}", dev, scores)
        rows.append(row(name, dev, scores))
    return markdown(["built-in model", *HEADER[1:]], rows)


def methods(bench: Bench) -> str:
    """Return the table of the papers' two methods, as training tuned them."""
    dev, model = bench.corpora / "radio-zh/dev", bench.train(bench.corpora / "radio-zh/train", "radio-zh")
    chosen = [
        ("mrle", "tfidf"),
        *((method, vectors) for method in ("dpc", "dpc-sum") for vectors in ("tfidf", "dbow")),
    ]
    scores = {(m, v): bench.scores(dev, "--model", model, "--method", m, "--vectors", v) for m, v in chosen}
    bench.expect(over_lead(dev, scores["mrle", "tfidf"])[0] >= 0, "mrle level with lead")
    tuned = bench.scores(dev, "--model", model, "--method", "dpc")
    bench.expect(tuned[:, 1].mean() >= SUMYS_BEST, "DPC as tuned level with sumy")
    plain = plain_scores(bench, dev)
    bench.expect(scores["dpc-sum", "dbow"][:, 1].mean() >= plain[:, 1].mean() - 0.003, "level with the plain")
    rows = [row("`mrle`" if m == "mrle" else f"`{m}:{v}`", dev, table) for (m, v), table in scores.items()]
    rows.append(row("the plain pipeline", dev, plain))
    return markdown(["radio-zh, own model", *HEADER[1:]], rows)


def plain_scores(bench: Bench, dev: Path) -> np.ndarray:
    model, output = bench.work / "plain.model", bench.work / "plain"
    if not model.exists():
        measure([*PLAIN, "train", dev.with_name("train"), model])
    measure([*PLAIN, "run", dev, model, output / "part"])
    return yardstick.scores_of_output(stories_of(dev), output)


def taiwan(bench: Bench) -> str:
    dev, convert = bench.corpora / "radio-zh/dev", opencc.OpenCC("s2twp").convert
    converted = bench.rewritten("taiwan", [dev], lambda record: record | {"text": convert(record["text"])})
    rows = []
    for name, options in {
        "own": ["--model", bench.train(dev.with_name("train"), "radio-zh")],
        "built-in": [],
    }.items():
        before, after = (bench.scores(split, *options) for split in (dev, converted))
        bench.expect(before[:, 1].mean() - after[:, 1].mean() <= 0.005, f"{name} model in Taiwan's script")
        rows.append(row(f"{name} model", converted, after))
    return markdown(["radio-zh through `s2twp`", *HEADER[1:]], rows)


def few_references(bench: Bench) -> str:
    rows = []
    for name in ("radio-zh", "radio-zh-noisy", "tv-zh"):
        train, dev = (bench.corpora / name / split for split in ("train", "dev"))
        story_ids, built_in = [r["story_id"] for r in yardstick.read(train / "references")], bench.scores(dev)
        for count in (20, 200):
            kept = set(np.random.default_rng(count).choice(story_ids, count, replace=False))
            few = bench.rewritten("few", [train], lambda r, kept=kept: r if r["story_id"] in kept else None)
            scores = bench.scores(dev, "--model", bench.train(few, f"{name}-{count}"))
            bench.expect(
                scores[:, 1].mean() >= built_in[:, 1].mean(),
                f"{name}, {count}: level with the built-in model",
            )
            rows.append(row(f"{name}, {count} references", dev, scores))
    return markdown(["own model", *HEADER[1:]], rows)


def talk(bench: Bench) -> str:
    """Five folds over both splits, by meeting. The built-in model saw some, so training starts afresh."""
    from sdsum.input.archive import read_stories
    from sdsum_core.training.options import TrainingOptions
    from sdsum_core.training.trainer import train

    whole = bench.rewritten("talk", [bench.corpora / "talk-zh" / split for split in ("train", "dev")], dict)
    meetings = sorted({story_id.split("_")[0] for story_id in stories_of(whole)})
    scores = {}
    for fold in range(5):
        held = set(meetings[fold::5])
        rest, test = (
            bench.rewritten(
                f"talk-{fold}-{is_test}",
                [whole],
                lambda r, held=held, is_test=is_test: (
                    r if (r["story_id"].split("_")[0] in held) == is_test else None
                ),
            )
            for is_test in (False, True)
        )
        train(read_stories(rest / "sentences", rest / "references"), TrainingOptions(), None).model.save(
            bench.work / "fold"
        )
        scores |= zip(stories_of(test), bench.scores(test, "--model", bench.work / "fold"), strict=True)
    ours = np.array([scores[story_id] for story_id in stories_of(whole)])
    peers = {name: baseline(whole, choose) for name, choose in yardstick.sumy_peers().items()}
    best = max(peers, key=lambda name: peers[name][:, 1].mean())
    bench.expect(ours[:, 1].mean() >= peers[best][:, 1].mean() + 0.05, "talk-zh: .05 above sumy")
    expect_sound(bench, "talk-zh", whole, ours)
    return markdown(
        ["talk-zh, five folds", *HEADER[1:]], [row("default", whole, ours), row(best, whole, peers[best])]
    )


def main() -> None:
    sections = {
        section.__name__: section for section in (own, builtin, methods, taiwan, few_references, talk)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", default=",".join(sections), help=", ".join(sections))
    parser.add_argument("--corpus", action="append", choices=BUILTIN_TARGETS, help="for own and builtin")
    parser.add_argument("--work", type=Path, help="keeps trained models for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.corpora, args.work or Path(folder), args.corpus)
        for name in args.only.split(","):
            print(sections[name](bench), flush=True)
    sys.exit("\n".join(f"MISSED {what}" for what in bench.missed) or None)


if __name__ == "__main__":
    main()
