"""The recordings that the built-in finder learns from, all made of the corpora's train splits."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from finder import simulation, sources
from finder.sources import Day, Line, Story
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.segments import STORY

FOLDS = 4
_DAY_STEP = 4  # one in so many days of written stories is for the networks, and the rest for cue words
BROADCAST = {"tv-en-captions": 4, "radio-en-asr": 5}  # and how many copies of each programme to make
_RECOMBINED = {"tv-en-captions": 7, "radio-en-asr": 5}
# Language; bulletins to string together; stories to give as recordings of their own.
WRITTEN = {
    "tv-zh": ("zh", 850, 500),
    "radio-zh": ("zh", 190, 1000),
    "wire-zh-hant": ("zh", 160, 200),
    "talk-zh": ("zh", 40, 129),
    "news-en": ("en", 420, 800),
    "meetings-en-asr": ("en", 0, 12),
    "meetings-en": ("en", 0, 12),
}
TELEVISION = ("tv-zh", "tv-en-captions")


class Recording(NamedTuple):
    source: str
    fold: int
    programme: Programme
    copy: int = 0  # 0 is a broadcast as it was transcribed

    @property
    def is_television(self) -> bool:
        return self.source in TELEVISION


@dataclass(frozen=True)
class Corpora:
    written: dict[str, list[Day]]
    broadcast: dict[str, list[list[Line]]]
    unlabelled: list[list[Line]]

    @classmethod
    def read(cls, folder: Path) -> Self:
        programmes = folder / "programmes"
        return cls(
            {name: sources.days(folder / name / "train") for name in WRITTEN},
            {name: list(sources.labelled_programmes(programmes / name / "train")) for name in BROADCAST},
            list(map(sources.transcript, sorted(programmes.glob("radio-en-asr/unlabelled/*.srt")))),
        )

    def without(self, names: set[str]) -> Corpora:
        return Corpora(
            {name: days for name, days in self.written.items() if name not in names},
            {name: programmes for name, programmes in self.broadcast.items() if name not in names},
            [] if "radio-en-asr" in names else self.unlabelled,
        )

    def topic_texts(self, language: str) -> list[str]:
        """Return the openings of a sample of each source's stories, and passages of unlabelled programmes."""
        texts = []
        for name, days in self.written.items():
            if WRITTEN[name][0] == language and WRITTEN[name][1]:
                stories = [
                    " ".join(story.sentences)[: 600 if language == "zh" else 2500]
                    for day in days
                    for story in day
                ]
                texts += Random(0).sample(stories, min(len(stories), 9000 if name == "tv-zh" else 10000))
        for lines in self.unlabelled if language == "en" else ():
            texts += [
                " ".join(line.text for line in some) for some in itertools.batched(lines, 20, strict=False)
            ]
        return texts

    def excerpts(self) -> Iterator[Recording]:
        """Yield shortened stories for cue words to learn from, of the days that `recordings` skips."""
        random = Random(1)
        for name, days in self.written.items():
            if name in ("tv-zh", "radio-zh", "wire-zh-hant", "news-en"):
                stories = [story for at, day in enumerate(days) if at % _DAY_STEP for story in day]
                for some in itertools.batched(stories, 200, strict=False):
                    lines = [
                        line
                        for story in some
                        for line in simulation.segment(_shortened(story.sentences, random))
                    ]
                    yield Recording(name, 0, simulation.programme(lines))

    def recordings(self) -> Iterator[Recording]:
        random = Random(2)
        for name, days in self.written.items():
            yield from _made_of_written(name, days[::_DAY_STEP], self.written["talk-zh"][0], random)
        for name, programmes in self.broadcast.items():
            # Neighbouring programmes share stories and adverts, so they share a fold.
            for fold in range(FOLDS):
                own = [lines for at, lines in enumerate(programmes) if at * FOLDS // len(programmes) == fold]
                for lines in own:
                    yield from copies(name, fold, lines, BROADCAST[name], random)
                    for copy in range(20, 20 + _RECOMBINED[name]):
                        remade = simulation.recombined(lines, own, random)
                        yield Recording(name, fold, _degraded(remade, random, is_written=False), copy)
                        short = simulation.condensed(remade, random)
                        yield Recording(name, fold, _degraded(short, random, is_written=False), copy + 21)


def copies(source: str, fold: int, lines: list[Line], count: int, random: Random) -> Iterator[Recording]:
    """Yield a programme as it is, then degraded, then some of its stories alone and as a short bulletin."""
    yield Recording(source, fold, simulation.programme(lines))
    for copy in range(1, count):
        first = random.randrange(len(lines) // 3) if random.random() < 0.5 else 0
        yield Recording(source, fold, _degraded(lines[first:], random, is_written=False), copy)
    stories = [segment for segment in simulation.segments(lines) if segment[0].kind == STORY]
    for copy, story in enumerate(random.sample(stories, min(len(stories), count)), count):
        yield Recording(source, fold, _degraded(story, random, is_written=False), copy)
    if count > 1 and len(stories) > 1:
        some = random.sample(stories, min(len(stories), random.randint(2, 6)))
        joined = simulation.untimed([line for story in some for line in story])
        yield Recording(source, fold, _degraded(joined, random, is_written=False), 2 * count + 1)


def _made_of_written(source: str, days: list[Day], talk: Day, random: Random) -> Iterator[Recording]:
    language, bulletins, singles = WRITTEN[source]
    days_of = [days[fold::FOLDS] or days for fold in range(FOLDS)]
    stories_of = [[story for day in own for story in day] for own in days_of]
    for number in range(bulletins + singles):
        fold = random.randrange(FOLDS)
        phrase_set = fold + FOLDS * (source in TELEVISION)
        if number >= bulletins:
            stories = [random.choice(stories_of[fold])]
        elif source == "tv-zh":
            stories = random.choice(days_of[fold])
            if random.random() < 0.35:
                stories = stories[random.randrange(len(stories)) :][: random.randint(2, 6)]
        elif source == "talk-zh":  # neighbours are mostly the topics of one discussion
            stories = random.sample(talk, 4) if number % 2 else talk[random.randrange(len(talk) - 4) :][:4]
        else:
            day, most = random.choice(days_of[fold]), random.choice([4, 8, 14, 30, 100])
            some = random.sample(day, min(len(day), random.choice([2, 3, 4, 6, 9, 12, 16])))
            stories = [Story(own[: random.randint(most // 4 + 1, most)], summary) for own, summary in some]
            if language == "zh" and most > 8 and random.random() < 0.4:
                stories = simulation.chatted(some[:8], talk, random)
        if random.random() < (0.6 if len(stories) > 1 else 0.1):
            lines = simulation.presented(stories, language, phrase_set, random)
        else:
            lines = [line for story in stories for line in simulation.segment(story.sentences)]
        if language == "zh" and random.random() < (0.05 if source == "tv-zh" else 0.15):
            lines = simulation.by_clause(lines)
        yield Recording(source, fold, _degraded(lines, random, is_written=True), number + 1)


def _degraded(lines: list[Line], random: Random, is_written: bool) -> Programme:
    if random.random() < 0.4:
        lines = simulation.misheard(lines, random.choice([0.04, 0.08, 0.15]), random)
    if is_written and random.random() < 0.35:
        lines = simulation.with_pauses(lines, random)
    elif random.random() < 0.3:
        lines = simulation.untimed(lines)
    if not is_written and random.random() < 0.4:
        lines = simulation.unlabelled(lines)
    if random.random() < 0.25:
        lines = simulation.unpunctuated(lines)
        if random.random() < 0.4:
            lines = simulation.recut(lines, random) or lines
    return simulation.programme(lines, random)


def _shortened(story: list[str], random: Random) -> list[str]:
    if len(story) <= 5:
        return story
    return [*story[:2], *random.sample(story[2:-1], 2), story[-1]]
