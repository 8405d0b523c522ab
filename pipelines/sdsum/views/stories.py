"""A story as it is shown: its row of the dataset and, where the input is at hand, its transcript."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sdsum.console import counted
from sdsum.views.plain import known_time


@dataclass(frozen=True)
class Line:
    index: int
    text: str
    start_s: float | None
    speaker: str | None
    chosen: bool

    @classmethod
    def of(cls, sentence: Mapping[str, Any], chosen: bool) -> Self:
        start_s = known_time(sentence["start_s"])
        return cls(sentence["sentence_index"], sentence["text"], start_s, sentence["speaker"], chosen)


@dataclass(frozen=True)
class ShownStory:
    row: Mapping[str, Any]
    summary: list[Line]
    transcript: list[Line]
    notice: str | None  # what is wrong with the transcript

    @classmethod
    def of(cls, row: Mapping[str, Any], transcript: Sequence[Mapping[str, Any]] | None = None) -> Self:
        """`transcript` is None where none was asked for, and empty where the input lacks the story."""
        chosen = {(sentence["sentence_index"], sentence["text"]) for sentence in row["sentences"]}
        lines = [Line.of(s, (s["sentence_index"], s["text"]) in chosen) for s in transcript or ()]
        notice = None
        if transcript is not None and not lines:
            notice = "The input holds no transcript of this story."
        elif lines and (len(lines), sum(s.chosen for s in lines)) != (row["sentence_count"], len(chosen)):
            notice = "This is not the transcript that the summary was made from."
        return cls(row, [Line.of(sentence, True) for sentence in row["sentences"]], lines, notice)

    @property
    def source(self) -> str:
        return " · ".join(filter(None, (self.row["channel"], self.row["programme"])))

    @property
    def figures(self) -> str:
        parts = [f"{len(self.summary):,} of {counted(self.row['sentence_count'], 'sentence')}"]
        if self.row.get("rouge_2_f") is not None:
            parts.append("ROUGE-1/2/L " + " ".join(f"{self.row[f'rouge_{n}_f']:.2f}" for n in "12l"))
        return " · ".join(parts)

    @property
    def running_order(self) -> tuple[str, str, str, float, str]:
        channel, programme, media = (self.row[name] or "" for name in ("channel", "programme", "media_uri"))
        start_s = self.summary[0].start_s if self.summary else None
        return channel, programme, media, start_s or 0, self.row["story_id"]
