"""Summarising and training by each interface and method, timed beside the plain pipeline and peers.

    python benchmarks/speed.py CORPORA [--only summarize,methods] [--work FOLDER]

It prints Markdown, and exits 1 if a target is missed. Run it on a quiet machine; it takes about 25 minutes.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import fastavro
import peers
from measuring import PLAIN, SDSUM, Cost, Targets, inputs_of, markdown, measure
from threadpoolctl import threadpool_limits

from sdsum.input.archive import read_stories
from sdsum_core import Model, Summarizer
from sdsum_core.inputs import Stories
from sdsum_core.registry import METHODS, VECTORS

HERE = Path(__file__).parent
DBOW = ["--method", "dpc-sum", "--vectors", "dbow"]
LEARNED_VECTORS = [name for name in VECTORS if name != "imported"]
LARGE = ("radio-zh/train", "tv-zh/train", "news-en/train")
# How many times as fast as the plain pipeline, in CPU time.
DEFAULT_TARGETS = dict(zip(LARGE, (22, 18, 15), strict=True))
DBOW_TARGETS = {"radio-zh/train": 26}


@dataclass
class Bench:
    corpora: Path
    work: Path
    targets: Targets = field(default_factory=Targets)

    @cached_property
    def splits(self) -> dict[str, Path]:
        return {
            "one story": self.first_stories(1),
            "one night": self.first_stories(200),
            **{name: self.corpora / name for name in LARGE},
        }

    def first_stories(self, count: int) -> Path:
        split, wanted = self.work / f"first-{count}", set()
        for kind in ("references", "sentences"):
            (split / kind).mkdir(parents=True, exist_ok=True)
            source = min((self.corpora / "radio-zh/dev" / kind).glob("*.avro"))
            with source.open("rb") as stream, (split / kind / source.name).open("wb") as copy:
                reader = fastavro.reader(stream)
                records = list(reader)
                wanted = wanted or {record["story_id"] for record in records[:count]}
                fastavro.writer(
                    copy, reader.writer_schema, [r for r in records if r["story_id"] in wanted], "deflate"
                )
        return split

    def trained(self, name: str, *options: str) -> Path:
        if not (self.work / name).exists():
            self.train(name, *options)
        return self.work / name

    def train(self, name: str, *options: str) -> Cost:
        return measure(
            [*SDSUM, "train", *inputs_of(self.corpora / LARGE[0]), "--output", self.work / name, *options]
        )

    def train_plain(self, corpus: str) -> Cost:
        return measure(
            [*PLAIN, "train", self.corpora / corpus / "train", self.work / f"plain-{corpus}.model"]
        )

    def plain(self, name: str) -> Cost:
        corpus = "news-en" if name.startswith("news-en") else "radio-zh"
        if not (model := self.work / f"plain-{corpus}.model").exists():
            self.train_plain(corpus)
        return measure([*PLAIN, "run", self.splits[name], model, self.work / "plain" / "part"])

    def summarize(self, split: Path, *options: object, environment: dict[str, str] | None = None) -> Cost:
        shutil.rmtree(self.work / "output", ignore_errors=True)
        return measure(
            [*SDSUM, "summarize", *inputs_of(split), "--output", self.work / "output", *options], environment
        )

    def stories(self, name: str, most: int | None = None) -> Stories:
        stories = Stories.joined(
            list(read_stories(self.splits[name] / "sentences", self.splits[name] / "references"))
        )
        return stories.take(range(0, len(stories), max(1, len(stories) // most))) if most else stories


def train(bench: Bench) -> str:
    night = inputs_of(bench.splits["one night"])
    measure([*SDSUM, "train", *night, "--output", bench.work / "small"])  # compiles
    small = measure([*SDSUM, "train", *night, "--output", bench.work / "small"])
    plain, ours = bench.train_plain("radio-zh"), bench.train("model")
    bench.targets.expect(
        "`train`, CPU against the plain DBOW training", ours.cpu_seconds / plain.cpu_seconds, most=1.5
    )
    rows = [
        ["plain, radio-zh/train", plain],
        ["`train`, radio-zh/train", ours],
        ["`train`, one night", small],
    ]
    return markdown(["training", "cost"], rows)


def summarize(bench: Bench) -> str:
    dbow_options, rows = ["--model", bench.trained("model"), *DBOW], []
    for options in (dbow_options, []):
        bench.summarize(bench.splits["one story"], *options)  # compiles
    for name, split in bench.splits.items():
        plain = bench.plain(name)
        default = bench.summarize(split, "--workers", 1)
        # The model's vectors are Mandarin.
        dbow = None if name.startswith("news-en") else bench.summarize(split, "--workers", 1, *dbow_options)
        others = [
            measure([sys.executable, HERE / "interfaces.py", way, split]) for way in ("library", "transform")
        ]
        ratios = [
            f"{cost.cpu_seconds:.1f} ({plain.cpu_seconds / cost.cpu_seconds:.1f}x)" if cost else ""
            for cost in (default, dbow, *others)
        ]
        memory = f"{plain.megabytes:.0f} / {default.megabytes:.0f}"
        rows.append([name, f"{plain.cpu_seconds:.1f}", *ratios, memory])
        for label, cost, targets in (("the default", default, DEFAULT_TARGETS), ("DBOW", dbow, DBOW_TARGETS)):
            if name in targets:
                times = plain.cpu_seconds / cost.cpu_seconds
                bench.targets.expect(f"{name}, {label}, times the plain", times, targets[name])
    header = ["CPU seconds", "plain", "default", "`dpc-sum`, `dbow`", "library", "PTransform"]
    return markdown([*header, "MB, plain / default"], rows)


def first_run(bench: Bench) -> str:
    """Install a wheel as pip does, and run it with an empty cache elsewhere, as if it were read-only."""
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", scratch, HERE.parent]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        zipfile.ZipFile(next(Path(scratch).glob("*.whl"))).extractall(site)
        compileall.compile_dir(site, quiet=1)
        environment = os.environ | {"PYTHONPATH": str(site), "PYTHONSAFEPATH": "1"}
        environment["NUMBA_CACHE_DIR"] = f"{scratch}/cache"
        night = partial(bench.summarize, bench.splits["one night"], environment=environment)
        first, second = night(), night()
        for cached in list(site.rglob("*.nbi")):
            cached.unlink()
        compiling = night()
    bench.targets.expect("the first run, times the second", first.cpu_seconds / second.cpu_seconds, most=2.5)
    rows = [["the first run", first], ["the second", second], ["the first, on another processor", compiling]]
    return markdown(["one night, after installing", "cost"], rows)


def workers(bench: Bench) -> str:
    large = bench.splits["tv-zh/train"]
    pairs = [[bench.summarize(large, "--workers", count) for count in (1, 2)] for _ in range(3)]
    one, two = (sorted(costs)[1] for costs in zip(*pairs, strict=True))  # medians, as wall time is noisy
    bench.targets.expect("tv-zh/train, two workers, times one", one.seconds / two.seconds, 1.8)
    return markdown(["tv-zh/train", "cost"], [["one worker", one], ["two workers", two]])


def methods(bench: Bench) -> str:
    model = Model.load(
        bench.trained("all-vectors", "--vectors", ",".join(LEARNED_VECTORS), "--until", "2020-08-15")
    )
    chosen = [(method, "tfidf") for method in METHODS] + [
        ("dpc-sum", v) for v in LEARNED_VECTORS if v != "tfidf"
    ]
    summarizers = [Summarizer(model, method=method, vectors=vectors) for method, vectors in chosen]
    columns = {}
    for name in ("one story", *LARGE):
        stories, times = bench.stories(name, most=1000), {}
        for summarizer in summarizers:
            summarizer.summarize_stories(stories.take([0]))  # compiles
            repeats = 1 if len(stories.texts) > 10_000 else 3
            times[summarizer.settings.label] = (
                peers.cpu_seconds(partial(summarizer.summarize_stories, stories), repeats)
                * 1000
                / len(stories)
            )
        columns[name] = times
        if name in LARGE:
            others = {label: t for label, t in times.items() if not label.startswith(("ilp", "dpc-sum"))}
            slowest = max(others, key=others.__getitem__)
            bench.targets.expect(
                f"{name}, `{slowest}`, times `dpc-sum`", others[slowest] / times["dpc-sum:tfidf"], most=3
            )
    labels = [summarizer.settings.label for summarizer in summarizers]
    rows = [[f"`{label}`", *(f"{times[label]:#.3g}" for times in columns.values())] for label in labels]
    return markdown(["ms a story", *columns], rows)


def libraries(bench: Bench) -> str:
    samples = {name: bench.stories(name, most) for name, most in zip(LARGE[:2], (300, 1000), strict=True)}
    contests = {
        "`lexrank`, times sumy's": (
            10,
            lambda stories: peers.beside_sumy(stories, Model.builtin(), "lexrank"),
        ),
        "`lsa`, times sumy's": (10, lambda stories: peers.beside_sumy(stories, Model.builtin(), "lsa")),
        "ROUGE, times rouge-score's": (20, peers.beside_rouge_score),
        "`dm` inference, times gensim's": (5, lambda stories: peers.beside_gensim(stories, "dm")),
        "`dbow` inference, times gensim's": (5, lambda stories: peers.beside_gensim(stories, "dbow")),
    }
    rows = []
    for what, (least, contest) in contests.items():
        ratios = [theirs / ours for theirs, ours in map(contest, samples.values())]
        bench.targets.expect(f"{what}, at worst", min(ratios), least)
        rows.append([what, *(f"{ratio:.0f}x" for ratio in ratios)])
    return markdown(["", *samples], rows)


def main() -> None:
    sections = {
        section.__name__: section for section in (train, summarize, first_run, workers, methods, libraries)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", default=",".join(sections), help=", ".join(sections))
    parser.add_argument("--work", type=Path, help="keeps trained models for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        bench = Bench(args.corpora, args.work or Path(folder))
        for name in args.only.split(","):
            print(sections[name](bench), flush=True)
    bench.targets.report()


if __name__ == "__main__":
    main()
