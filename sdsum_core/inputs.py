"""Stories as users hand them over, and the batch of columns that every step works on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, spans
from sdsum_core.errors import UsageError

MAX_STORY_SENTENCES = 50_000
MAX_STORY_CHARS = 5_000_000
MAX_SENTENCE_CHARS = 100_000


@dataclass(frozen=True)
class Sentence:
    text: str
    start_s: float | None = None
    end_s: float | None = None
    speaker: str | None = None
    confidence: float | None = None
    features: Mapping[str, float] | None = None


@dataclass(frozen=True)
class Reference:
    text: str
    sentence_indexes: Sequence[int] | None = None
    ranked: bool = False


def past_limits(sentences: int, chars: int, longest_sentence: int) -> str | None:
    """Why a story of this size is refused, or None if it is not."""
    if sentences > MAX_STORY_SENTENCES:
        return f"the story has {sentences:,} sentences; the limit is {MAX_STORY_SENTENCES:,}"
    if longest_sentence > MAX_SENTENCE_CHARS:
        return f"a sentence has {longest_sentence:,} characters; the limit is {MAX_SENTENCE_CHARS:,}"
    if chars > MAX_STORY_CHARS:
        return f"the story has {chars:,} characters; the limit is {MAX_STORY_CHARS:,}"
    return None


@dataclass(frozen=True)
class Stories:
    """A batch. Story `s` is rows `starts[s]:starts[s + 1]` of the sentence columns, in broadcast order."""

    starts: Ints
    keys: Sequence[str]  # "2024-05-01/story_id", or "" for a story without a name
    references: Sequence[Sequence[Reference]]

    texts: Sequence[str]
    indexes: Ints  # each sentence's `sentence_index`
    speakers: Sequence[str | None]
    start_s: Floats  # NaN where unknown, as in the columns below
    end_s: Floats
    confidence: Floats
    features: Mapping[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def of(
        cls,
        stories: Iterable[Sequence[str | Sentence]],
        references: Sequence[Sequence[str | Reference]] | None = None,
    ) -> Self:
        """A batch from plain lists: the sentences of each story, and the references of each."""
        stories = list(stories)
        if any(isinstance(story, str) for story in stories):
            raise UsageError("a story is a list of sentences, not one string")
        if references is not None and len(references) != len(stories):
            raise UsageError(f"{len(stories)} stories came with {len(references)} lists of references")
        rows = [Sentence(s) if isinstance(s, str) else s for s in chain.from_iterable(stories)]
        names = sorted({name for row in rows for name in row.features or ()})
        return cls(
            starts=offsets([len(story) for story in stories]),
            keys=[""] * len(stories),
            references=[_references(given) for given in references or [()] * len(stories)],
            texts=[row.text for row in rows],
            indexes=np.array([i for story in stories for i in range(len(story))], np.int64),
            speakers=[row.speaker for row in rows],
            start_s=np.array([row.start_s for row in rows], float),
            end_s=np.array([row.end_s for row in rows], float),
            confidence=np.array([row.confidence for row in rows], float),
            features={n: np.array([(row.features or {}).get(n) for row in rows], float) for n in names},
        )

    @classmethod
    def joined(cls, batches: Sequence[Stories]) -> Self:
        names = sorted({name for batch in batches for name in batch.features})
        return cls(
            starts=offsets(np.concatenate([np.diff(b.starts) for b in batches])),
            keys=[key for b in batches for key in b.keys],
            references=[given for b in batches for given in b.references],
            texts=[text for b in batches for text in b.texts],
            indexes=np.concatenate([b.indexes for b in batches]),
            speakers=[speaker for b in batches for speaker in b.speakers],
            start_s=np.concatenate([b.start_s for b in batches]),
            end_s=np.concatenate([b.end_s for b in batches]),
            confidence=np.concatenate([b.confidence for b in batches]),
            features={n: np.concatenate([b.feature(n) for b in batches]) for n in names},
        )

    def feature(self, name: str) -> Floats:
        return self.features[name] if name in self.features else np.full(len(self.texts), np.nan)

    def take(self, stories: Sequence[int] | Ints) -> Stories:
        """These stories, in this order."""
        stories = np.asarray(stories, np.int64)
        starts, rows = spans(self.starts, stories)
        return self._cut(starts, stories.tolist(), rows)

    def keep_sentences(self, rows: Ints) -> Stories:
        """The same stories with only these rows, which ascend."""
        return self._cut(np.searchsorted(rows, self.starts), range(len(self)), rows)

    def _cut(self, starts: Ints, stories: Sequence[int], rows: Ints) -> Stories:
        listed = rows.tolist()
        return Stories(
            starts=starts,
            keys=[self.keys[s] for s in stories],
            references=[self.references[s] for s in stories],
            texts=[self.texts[row] for row in listed],
            indexes=self.indexes[rows],
            speakers=[self.speakers[row] for row in listed],
            start_s=self.start_s[rows],
            end_s=self.end_s[rows],
            confidence=self.confidence[rows],
            features={name: column[rows] for name, column in self.features.items()},
        )


def _references(given: str | Sequence[str | Reference]) -> list[Reference]:
    listed = [given] if isinstance(given, str | Reference) else given
    return [Reference(r) if isinstance(r, str) else r for r in listed]
