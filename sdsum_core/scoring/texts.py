"""ROUGE of any summaries, given as text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple, get_args

import numpy as np

from sdsum_core.errors import UsageError
from sdsum_core.inputs import MAX_STORY_CHARS, Reference, Sentence, as_list
from sdsum_core.scoring.overlap import BLOCK, ReferenceTerms, Texts
from sdsum_core.scoring.references import signature, tokenise
from sdsum_core.scoring.summary_level import union_scores
from sdsum_core.settings import RougeUnit
from sdsum_core.text.folding import fold_all
from sdsum_core.text.segmenting import Segmenter

type Text = str | Sequence[str]  # a sentence a line, or a list of sentences
type References = str | Reference | Sequence[Text | Reference]

_MOST_STEPS = 4 * 10**10  # of ROUGE-L, each a summary's token against a block: enough for two long novels
_PART_CHARS = 100_000
_SEGMENTER = Segmenter()


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


class Rouge(NamedTuple):
    rouge_1: Score
    rouge_2: Score
    rouge_l: Score  # of the whole texts
    rouge_lsum: Score  # at summary level, sentence by sentence
    signature: str


def rouge(summary: Text, references: References, unit: RougeUnit = "char") -> Rouge:
    """Return a summary's ROUGE scores.

    A list of `references` is several of them; one reference as a list of sentences goes inside a list.
    """
    return rouge_batch([summary], [references], unit)[0]


def rouge_batch(
    summaries: Iterable[Text], references: Iterable[References], unit: RougeUnit = "char"
) -> list[Rouge]:
    """Return each summary's scores against the item at the same place in `references`."""
    if unit not in get_args(RougeUnit):
        raise UsageError(f"there is no ROUGE unit {unit!r}; choose from {', '.join(get_args(RougeUnit))}")
    listed, listed_references = as_list(summaries), as_list(references)
    if listed is None or listed_references is None:
        raise UsageError("rouge_batch takes a list of summaries and one of references; for one, call rouge")
    own = [_sentences(summary, "a summary") for summary in listed]
    theirs = [_each_reference(given) for given in listed_references]
    if len(own) != len(theirs):
        raise UsageError(f"there are {len(own)} summaries but references for {len(theirs)}")
    return [result for part in _parts(own, theirs) for result in _score(own[part], theirs[part], unit)]


def _sentences(text: Any, role: str) -> list[str]:
    if isinstance(text, str | Reference):
        return (text if isinstance(text, str) else text.text).splitlines()
    listed = as_list(text)
    sentences = [s.text if isinstance(s, Sentence) else s for s in ([text] if listed is None else listed)]
    for sentence in sentences:
        if not isinstance(sentence, str):
            raise UsageError(
                f"{role} must be a string or a list of strings, not {type(sentence).__name__}; "
                "give the text itself (of a table, its column), and drop missing values"
            )
    return sentences


def _each_reference(given: Any) -> list[list[str]]:
    several = as_list(given)
    return [_sentences(reference, "a reference") for reference in ([given] if several is None else several)]


def _parts(summaries: list[list[str]], references: list[list[list[str]]]) -> Iterator[slice]:
    """Yield slices of the summaries that are small enough to score at once."""
    first = total = 0
    for number, (own, theirs) in enumerate(zip(summaries, references, strict=True)):
        chars = sum(map(len, chain(own, *theirs)))
        if not theirs:
            raise UsageError(f"summary {number} has no reference; give it at least one")
        if chars > MAX_STORY_CHARS:
            raise UsageError(
                f"summary {number} and its references have {chars:,} characters; "
                f"the limit is {MAX_STORY_CHARS:,}"
            )
        total += chars
        if total >= _PART_CHARS or number == len(summaries) - 1:
            yield slice(first, number + 1)
            first, total = number + 1, 0


def _score(summaries: list[list[str]], references: list[list[list[str]]], unit: RougeUnit) -> list[Rouge]:
    texts = list(chain(summaries, *references))
    lines = tokenise(fold_all(list(chain(*texts))), unit, _SEGMENTER)
    first_lines = np.array([0, *accumulate(map(len, texts))])
    reference_starts = np.array([0, *accumulate(map(len, references))])
    # The summaries come first, and the references from this text, line and token on.
    text, starts = len(summaries), lines.starts[first_lines]
    line, token = first_lines[text], starts[text]
    # Only the last summary can be long, since it would end its part.
    _check_steps(token - starts[text - 1], starts[-1] - starts[-1 - len(references[-1])], references[-1])
    keys, wanted = (
        lines.keys[:token],
        ReferenceTerms.of(Texts(lines.keys[token:], starts[text:] - token), reference_starts),
    )
    whole = wanted.scores(Texts(keys, starts[: text + 1]))
    union = union_scores(
        Texts(keys, lines.starts[: line + 1]), first_lines[: text + 1], wanted, lines.starts[line:] - token
    )
    signed = signature(unit, _SEGMENTER)
    return [
        Rouge(Score(*row[:3]), Score(*row[3:6]), Score(*row[6:]), Score(*last), signed)
        for row, last in zip(whole.tolist(), union.tolist(), strict=True)
    ]


def _check_steps(own_tokens: int, their_tokens: int, references: list[list[str]]) -> None:
    sentences = sum(map(len, references))
    if own_tokens * (their_tokens // BLOCK + sentences) > _MOST_STEPS:
        raise UsageError(
            f"ROUGE-L of {own_tokens:,} tokens against {their_tokens:,} in {sentences:,} sentences "
            "would take too long; score the texts in parts"
        )
