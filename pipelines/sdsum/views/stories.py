"""A story as it is shown: its row of the dataset, its summary and, where there is one, its transcript."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sdsum.console import counted
from sdsum.views.plain import known_time
from sdsum_core.text.script import HAN

type Sentence = Mapping[str, Any]

_LONGEST_LABEL = 80
_MOST_OF_SENTENCE = 2 / 3
_HAN = re.compile(f"[{HAN}]")
# Each kind's name for one part and for several.
KINDS = {
    "story": ("story", "stories"),
    "headlines": ("headlines", "sets of headlines"),
    "advert": ("advert", "adverts"),
    "link": ("link", "links"),
}
FLAGS = {
    "incomplete": "Some of the transcript's sentences are missing, so the summary may miss something too.",
    "no-speech": "Some or all of it has no speech, only music or other sounds.",
    "repetition": "The speech recogniser repeated itself. The repeats were kept out of the summary.",
    "credits": "The transcript has subtitle credits that nobody spoke. They were kept out of the summary.",
    "over-budget": "No sentence was short enough for the length limit, so there is no summary.",
    "part-withdrawn": "Some of its sentences were withdrawn.",
}


@dataclass(frozen=True)
class Line:
    """A sentence, and where to hear it."""

    index: int
    text: str
    start_s: float | None
    end_s: float | None
    speaker: str | None
    media_uri: str | None
    chosen: bool  # it is in the summary


@dataclass(frozen=True)
class ShownStory:
    row: Mapping[str, Any]  # with `broadcast_date`
    from_input: Sequence[Sentence] | None = None  # its sentences in `--input`; None if that wasn't given

    @cached_property
    def summary(self) -> list[Line]:
        return self.lines(self.row["sentences"])

    @cached_property
    def transcript(self) -> list[Line]:
        return self.lines(self.from_input or self.row.get("transcript") or ())

    @property
    def notice(self) -> str | None:
        """What is wrong with the transcript that `--input` gave, if anything."""
        if self.from_input is None:
            return None
        if not self.from_input:
            return None if self.transcript else "The input holds no transcript of this story."
        found = len(self.transcript), sum(line.chosen for line in self.transcript)
        if found != (self.row["sentence_count"], len(self.summary)):
            return "This is not the transcript that the summary was made from."
        return None

    def lines(self, sentences: Iterable[Sentence]) -> list[Line]:
        """Return some of the story's sentences, each with the media file that its times refer to."""
        chosen = {(sentence["sentence_index"], sentence["text"]) for sentence in self.row["sentences"]}
        changes = self.row.get("media_changes") or ()
        firsts = [change["sentence_index"] for change in changes]
        media = [self.row["media_uri"], *(change["media_uri"] for change in changes)]
        return [
            Line(
                s["sentence_index"],
                s["text"],
                known_time(s["start_s"]),
                known_time(s.get("end_s")),
                s.get("speaker"),
                media[bisect_right(firsts, s["sentence_index"])],
                (s["sentence_index"], s["text"]) in chosen,
            )
            for s in sentences
        ]

    @property
    def id(self) -> str:
        return self.row["story_id"]

    @property
    def date(self) -> datetime.date:
        return datetime.date.fromisoformat(str(self.row["broadcast_date"]))  # a search gives it as text

    @property
    def kind(self) -> str:
        return self.row.get("kind") or "story"

    @property
    def title(self) -> str:
        """The story's title. One without speech, or stored before there were titles, goes by its id."""
        return self.row.get("title") or self.id

    @property
    def label(self) -> str:
        """What a list calls the story, where its summary is not beside it."""
        return self.row.get("title") or self.row["summary"][:_LONGEST_LABEL] or self.id

    @cached_property
    def start_s(self) -> float | None:
        """When the story starts or, for a row of format 1, when its summary does."""
        times = [known_time(self.row.get("start_s")), *(line.start_s for line in self.summary[:1])]
        return next((seconds for seconds in times if seconds is not None), None)

    @property
    def opening(self) -> Line:
        """The title, as a line that is heard for as long as the story lasts."""
        return Line(-1, self.title, self.start_s, self.end_s, None, self.row["media_uri"], False)

    @property
    def entry(self) -> tuple[str, list[Line]]:
        """A heading and the lines under it. An opening sentence that is mostly the title takes its place."""
        if self.summary and (first := self.summary[0]).start_s == self.start_s:
            title, sentence = self.title.casefold(), first.text.rstrip("。．.！!").casefold()
            if title in sentence and len(title) >= _MOST_OF_SENTENCE * len(sentence):
                return first.text, self.summary[1:]
        return self.title, self.summary

    @property
    def end_s(self) -> float | None:
        """When the story ends; None if that is unknown, or in another media file."""
        return None if self.row.get("media_changes") else known_time(self.row.get("end_s"))

    @property
    def length_s(self) -> float | None:
        if self.start_s is None or self.end_s is None:
            return None
        return known_time(self.end_s - self.start_s)

    @property
    def source(self) -> str:
        return " · ".join(filter(None, (self.row["channel"], self.row["programme"])))

    @cached_property
    def language(self) -> str:
        """The language's tag. Chinese gets its script, by which browsers choose the shapes of characters."""
        given, text = self.row.get("language") or "", self.row["summary"] or self.title
        if given.lower() not in ("", "zh", "cmn") or not _HAN.search(text):
            return given
        traditional, simplified = (len(text.encode(name, "ignore")) for name in ("big5", "gb2312"))
        return "zh-Hant" if traditional > simplified else "zh-Hans"

    @property
    def flags(self) -> list[str]:
        """A sentence that explains each flag."""
        return [FLAGS.get(flag, flag) for flag in self.row["flags"]]

    @property
    def rouge(self) -> str:
        if self.row.get("rouge_2_f") is None:
            return ""
        return "ROUGE-1/2/L " + " ".join(f"{self.row[f'rouge_{n}_f']:.2f}" for n in "12l")

    @property
    def figures(self) -> str:
        share = f"{len(self.summary):,} of {counted(self.row['sentence_count'], 'sentence')}"
        return " · ".join(filter(None, (share, self.rouge)))
