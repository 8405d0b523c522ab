"""Stories as users hand them over, and the batch of columns that every step works on."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, spans
from sdsum_core.errors import UsageError

MAX_STORY_SENTENCES = 50_000
MAX_STORY_CHARS = 5_000_000
MAX_SENTENCE_CHARS = 100_000
_BY_STORY = 'give summarize_batch a list of stories, such as [rows for _, rows in table.groupby("story_id")]'


@dataclass(frozen=True)
class Sentence:
    """A sentence's text, with whatever else is known of it."""

    text: str
    start_s: float | None = None
    end_s: float | None = None
    speaker: str | None = None
    confidence: float | None = None
    features: Mapping[str, float] | None = None


@dataclass(frozen=True)
class Reference:
    """A summary to score against and, if it is an extract, its sentences (best first, if `ranked`)."""

    text: str
    sentence_indexes: Sequence[int] | None = None
    ranked: bool = False


def past_limits(sentences: int, chars: int, longest_sentence: int) -> str | None:
    """Return why a story of this size is refused, or None if it is within the limits."""
    if sentences > MAX_STORY_SENTENCES:
        return f"the story has {sentences:,} sentences; the limit is {MAX_STORY_SENTENCES:,}"
    if longest_sentence > MAX_SENTENCE_CHARS:
        return f"a sentence has {longest_sentence:,} characters; the limit is {MAX_SENTENCE_CHARS:,}"
    if chars > MAX_STORY_CHARS:
        return f"the story has {chars:,} characters; the limit is {MAX_STORY_CHARS:,}"
    return None


@dataclass(frozen=True)
class Stories:
    """Stories in columns. Story `s` has the sentence rows `starts[s]:starts[s + 1]`, in broadcast order."""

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
    # Each story's kind, channel, programme and media_uri, where known. `joined` leaves them out.
    about: Mapping[str, Sequence[str | None]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def of(cls, stories: Iterable[Any], references: Iterable[Any] | None = None) -> Self:
        """Return a batch of stories and references, in the forms of `sentences_of` and `references_of`."""
        listed = as_list(stories)
        if listed is None:
            raise UsageError(
                f"the stories are {_named(stories)}; give a list of them, or call summarize for one"
            )
        if any(isinstance(story, Mapping | Sentence) for story in listed):
            raise UsageError(f"a dict or row is not a story; give summarize a list of them, or {_BY_STORY}")
        sentences = [_rows_of(story) for story in listed]
        theirs = [()] * len(listed) if references is None else as_list(references)
        if theirs is None or any(isinstance(one, Mapping) and "story_id" in one for one in theirs):
            raise UsageError("the references must be a list with an item for each story, in the same order")
        if len(theirs) != len(listed):
            raise UsageError(f"{len(listed)} stories came with {len(theirs)} lists of references")
        given, unknown = list(chain.from_iterable(sentences)), Sentence("")
        rows = [unknown if isinstance(row, str) else row for row in given]
        names = sorted({name for row in rows for name in row.features or ()})
        return cls(
            starts=offsets([len(story) for story in sentences]),
            keys=[""] * len(listed),
            references=list(map(references_of, theirs)),
            texts=[row if isinstance(row, str) else row.text for row in given],
            indexes=np.array([i for story in sentences for i in range(len(story))], np.int64),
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
        """Return a batch of the stories with these numbers, in this order."""
        stories = np.asarray(stories, np.int64)
        starts, rows = spans(self.starts, stories)
        return self._cut(starts, stories.tolist(), rows)

    def keep_sentences(self, rows: Ints) -> Stories:
        """Return the same stories with only these sentence rows, which must ascend."""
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
            about={name: [column[s] for s in stories] for name, column in self.about.items()},
        )


def as_list(given: Any) -> list[Any] | None:
    """Return the items of any ordered collection, a table's rows as dicts, or None for a single value."""
    if hasattr(given, "to_pylist"):  # Arrow
        return list(given.to_pylist())
    if hasattr(given, "to_dicts"):  # Polars
        return list(given.to_dicts())
    if hasattr(given, "columns") and hasattr(given, "to_dict"):  # pandas
        return list(given.to_dict("records"))
    if isinstance(given, np.ndarray):
        return given.tolist() if given.ndim else None
    is_ordered = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)
    return list(given) if is_ordered else None


def sentences_of(story: Any) -> list[Sentence]:
    """Return a story's sentences, from a text to split, a table, or a list of strings, dicts or Sentences."""
    return [Sentence(row) if isinstance(row, str) else row for row in _rows_of(story)]


def _rows_of(story: Any) -> list[str | Sentence]:
    if isinstance(story, str):
        from sdsum_core.text.sentences import split_sentences  # here, since the pipeline never needs it

        story = split_sentences(story)
    if (rows := as_list(story)) is None:
        raise UsageError(
            f"a story is {_named(story)}; give a string, a list of sentences or a table with a text column"
        )
    if all(isinstance(row, str) for row in rows):
        return rows
    _check_one_story([row for row in rows if isinstance(row, Mapping)])
    return [row if isinstance(row, str) else _sentence(row, place) for place, row in enumerate(rows)]


def references_of(given: Any) -> list[Reference]:
    """Return a story's references, from one or more strings, dicts or References, less None and NaN."""
    if isinstance(given, str):
        return [Reference(given)]
    listed = as_list(given)
    return [_reference(one) for one in ([given] if listed is None else listed) if not _is_missing(one)]


def _check_one_story(rows: list[Mapping[str, Any]]) -> None:
    if len({str(row.get("story_id")) for row in rows}) > 1:
        raise UsageError(f"the rows have more than one story_id; {_BY_STORY}")
    indexes = [_number(row.get("sentence_index"), "sentence_index") for row in rows]
    if any(a >= b for a, b in pairwise(index for index in indexes if index is not None)):
        raise UsageError(
            "sentence_index does not rise from row to row; sort by it, and give one story's rows"
        )


def _sentence(row: Any, place: int) -> Sentence:
    fields = vars(row) if isinstance(row, Sentence) else row
    if not isinstance(fields, Mapping):
        raise UsageError(
            f"sentence {place} is {_named(row)}; give a string, a dict or a Sentence, or drop it"
        )
    if "text" not in fields:
        raise UsageError(f"sentence {place} has no text, only {list(fields)}; name the field or column text")
    if not isinstance(fields["text"], str):
        raise UsageError(
            f"the text of sentence {place} is {_named(fields['text'])}; give a string, or drop it"
        )
    speaker, features = fields.get("speaker"), fields.get("features")
    try:
        named = {} if _is_missing(features) else dict(features or {})
    except TypeError, ValueError:
        raise UsageError(f"the features of sentence {place} must be a dict of names and numbers") from None
    numbers = {str(name): _number(value, name, place) for name, value in named.items()}
    return Sentence(
        fields["text"],
        _number(fields.get("start_s"), "start_s", place),
        _number(fields.get("end_s"), "end_s", place),
        None if _is_missing(speaker) else str(speaker),
        _number(fields.get("confidence"), "confidence", place),
        {name: number for name, number in numbers.items() if number is not None} or None,
    )


def _reference(given: Any) -> Reference:
    fields = vars(given) if isinstance(given, Reference) else given
    fields = fields if isinstance(fields, Mapping) else {"text": given}
    if not isinstance(fields.get("text"), str):
        raise UsageError(f"a reference is a string, or a dict or Reference with text, not {given!r:.60}")
    return Reference(fields["text"], as_list(fields.get("sentence_indexes")), fields.get("ranked") is True)


def _number(value: Any, name: str, place: int | None = None) -> float | None:
    try:
        return None if value is None or _is_missing(value) else float(value)
    except TypeError, ValueError, OverflowError:
        whose = name if place is None else f"{name} of sentence {place}"
        raise UsageError(f"{whose} must be a number or None, not {value!r:.60}") from None


def _is_missing(value: Any) -> bool:
    if isinstance(value, (float, np.floating)):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas's own


def _named(value: Any) -> str:
    return f"missing ({value})" if _is_missing(value) else f"of type {type(value).__name__}"
