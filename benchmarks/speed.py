"""Every command, interface, method and vectoriser, timed beside the plain pipeline and the usual libraries.

    python benchmarks/speed.py CORPORA [--only summarize,methods] [--work FOLDER]

It prints Markdown, and exits 1 if a target is missed. Run it on a quiet machine; it takes about 25 minutes.
"""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import fastavro
import peers
from measuring import PLAIN, SDSUM, Cost, inputs_of, markdown, measure
from threadpoolctl import threadpool_limits

from sdsum.input.archive import read_stories
from sdsum_core import Model, Summarizer
from sdsum_core.inputs import Stories
from sdsum_core.registry import METHODS, VECTORS

HERE = Path(__file__).parent
DBOW = ["--method", "dpc-sum", "--vectors", "dbow"]
LEARNED_VECTORS = [name for name in VECTORS if name != "imported"]
LARGE = ("radio-zh/train", "tv-zh/train")


@dataclass
class Bench:
    corpora: Path
    work: Path
    targets: list[tuple[str, str, str, str]] = field(default_factory=list)

    def expect(self, what: str, value: float, least: float | None = None, most: float | None = None) -> None:
        met = value >= least if least is not None else value <= most
        bound = f"at least {least:g}" if least is not None else f"at most {most:g}"
        self.targets.append((what, f"{value:.2f}", bound, "met" if met else "MISSED"))

    @cached_property
    def splits(self) -> dict[str, Path]:
        return {
            "one story": self.first_stories(1),
            "one night": self.first_stories(200),
            **{name: self.corpora / name for name in LARGE},
            "meetings": self.corpora / "meetings-en-asr/train",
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

    def train_plain(self) -> Cost:
        return measure([*PLAIN, "train", self.corpora / LARGE[0], self.work / "plain.model"])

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
    plain, ours = bench.train_plain(), bench.train("model")
    bench.expect(
        "`train`, CPU against the plain DBOW training", ours.cpu_seconds / plain.cpu_seconds, most=1.5
    )
    rows = [
        ["plain, radio-zh/train", plain],
        ["`train`, radio-zh/train", ours],
        ["`train`, one night", small],
    ]
    return markdown(["training", "cost"], rows)


def summarize(bench: Bench) -> str:
    model, rows = bench.trained("model"), []
    if not (bench.work / "plain.model").exists():
        bench.train_plain()
    for options in (DBOW, []):
        bench.summarize(bench.splits["one story"], "--model", model, *options)  # compiles
    for name, split in bench.splits.items():
        plain = measure([*PLAIN, "run", split, bench.work / "plain.model", bench.work / "plain" / "part"])
        dbow, default = (bench.summarize(split, "--model", model, "--workers", 1, *o) for o in (DBOW, []))
        others = [
            measure([sys.executable, HERE / "interfaces.py", kind, split, model])
            for kind in ("library", "transform")
        ]
        ratios = [
            f"{c.cpu_seconds:.1f} ({plain.cpu_seconds / c.cpu_seconds:.1f}x)"
            for c in (dbow, default, *others)
        ]
        rows.append(
            [name, f"{plain.cpu_seconds:.1f}", *ratios, f"{plain.megabytes:.0f} / {default.megabytes:.0f}"]
        )
        if name in LARGE:
            bench.expect(
                f"{name}, `dpc-sum` with `dbow`, times the plain", plain.cpu_seconds / dbow.cpu_seconds, 12
            )
            bench.expect(f"{name}, the default, times the plain", plain.cpu_seconds / default.cpu_seconds, 8)
    header = [
        "CPU seconds",
        "plain",
        "`dpc-sum`, `dbow`",
        "default",
        "library",
        "PTransform",
        "MB, plain / default",
    ]
    return markdown(header, rows)


def waiting(bench: Bench) -> str:
    night, large = bench.splits["one night"], bench.splits[LARGE[1]]
    bench.summarize(night)
    warm = bench.summarize(night)
    with tempfile.TemporaryDirectory() as cache:
        cold = bench.summarize(night, environment=os.environ | {"NUMBA_CACHE_DIR": cache})
    pairs = [[bench.summarize(large, "--workers", workers) for workers in (1, 2)] for _ in range(3)]
    one, two = (sorted(costs)[1] for costs in zip(*pairs, strict=True))  # medians, as wall time is noisy
    bench.expect(
        "`sdsum --help`, seconds", min(measure([*SDSUM, "--help"]).seconds for _ in range(3)), most=0.3
    )
    bench.expect("one night, seconds", warm.seconds, most=4)
    bench.expect("the first run after installing, seconds more", cold.seconds - warm.seconds, most=10)
    bench.expect("tv-zh/train, two workers, times one", one.seconds / two.seconds, 1.6)
    rows = [
        ["one night", warm],
        ["the same, compiling", cold],
        ["tv-zh/train, one worker", one],
        ["two workers", two],
    ]
    return markdown(["built-in model", "cost"], rows)


def commands(bench: Bench) -> str:
    rows, scratch = [], bench.work / "scratch"
    for name, split in bench.splits.items():
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        stories = bench.stories(name)
        for number, story in enumerate(peers.texts_of(stories.take(range(min(2000, len(stories)))))):
            (scratch / f"2024-05-01-{number}.txt").write_text("\n".join(story), encoding="utf-8")
        bench.summarize(split)
        calls = [
            ["ingest", *sorted(scratch.glob("*.txt")), "--output", scratch / "avro"],
            [
                "evaluate",
                *inputs_of(split.with_name("dev") if split.name == "train" else split),
                "--methods",
                "default,dpc-sum",
            ],
            ["show", bench.work / "output"],
            ["index", bench.work / "output", "--bulk-file", scratch / "bulk.ndjson"],
        ]
        rows.append([name, *(f"{measure([*SDSUM, *call]).cpu_seconds:.1f}" for call in calls)])
    return markdown(
        ["CPU seconds", "`ingest`, up to 2,000 files", "`evaluate`, on dev", "`show`", "`index --bulk-file`"],
        rows,
    )


def methods(bench: Bench) -> str:
    model = Model.load(
        bench.trained("all-vectors", "--vectors", ",".join(LEARNED_VECTORS), "--until", "2020-08-15")
    )
    chosen = [(method, "tfidf") for method in METHODS] + [
        ("dpc-sum", v) for v in LEARNED_VECTORS if v != "tfidf"
    ]
    summarizers = [Summarizer(model, method=method, vectors=vectors) for method, vectors in chosen]
    columns = {}
    for name in bench.splits:
        stories, times = bench.stories(name), {}
        for summarizer in summarizers:
            summarizer.summarize_stories(stories.take([0]))  # compiles
            repeats = 1 if len(stories.texts) > 10_000 else 3
            times[summarizer.settings.label] = peers.cpu_seconds(
                partial(summarizer.summarize_stories, stories), repeats
            )
        columns[name] = times
        if name not in ("one story", "one night"):
            others = {label: t for label, t in times.items() if not label.startswith(("ilp", "dpc-sum"))}
            slowest = max(others, key=others.__getitem__)
            bench.expect(
                f"{name}, `{slowest}`, times `dpc-sum`", others[slowest] / times["dpc-sum:tfidf"], most=3
            )
    labels = [summarizer.settings.label for summarizer in summarizers]
    rows = [[f"`{label}`", *(f"{times[label]:#.3g}" for times in columns.values())] for label in labels]
    return markdown(["CPU seconds, library", *columns], rows)


def libraries(bench: Bench) -> str:
    samples = {
        name: bench.stories(name, most)
        for name, most in zip((*LARGE, "meetings"), (500, 2000, 4), strict=True)
    }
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
        bench.expect(f"{what}, at worst", min(ratios), least)
        rows.append([what, *(f"{ratio:.0f}x" for ratio in ratios)])
    return markdown(["", *samples], rows)


def main() -> None:
    sections = {
        section.__name__: section for section in (train, summarize, waiting, commands, methods, libraries)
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
    print(markdown(["target", "measured", "bound", ""], bench.targets))
    sys.exit(any(verdict != "met" for *_, verdict in bench.targets))


if __name__ == "__main__":
    main()
