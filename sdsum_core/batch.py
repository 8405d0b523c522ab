"""A batch of stories, cleared of recogniser faults and cut into tokens: what every method works on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from sdsum_core.arrays import Ints, offsets, owners, sums
from sdsum_core.errors import UsageError
from sdsum_core.inputs import MAX_SENTENCE_CHARS, MAX_STORY_CHARS, MAX_STORY_SENTENCES, Stories, past_limits
from sdsum_core.text import tokens
from sdsum_core.text.faults import FLAGS, Verdict, judge
from sdsum_core.text.folding import Folded, fold_all
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import Tokens

_PART_CHARS = 150_000  # few enough for a part's arrays to stay in the processor's cache


@dataclass(frozen=True)
class Batch:
    """Only sentences that may be chosen are here: each has a word, and none is in its story twice."""

    stories: Stories
    source_rows: Ints  # each sentence's row in the stories as they were given, and in `folded`
    folded: Folded
    words: Tokens
    units: Tokens
    word_counts: Ints  # all that was really said in each story
    flags: list[list[str]]

    @classmethod
    def of(cls, stories: Stories, segmenter: Segmenter) -> Self:
        folded = fold_all(stories.texts)
        words, units = segmenter.words(folded), tokens.units(folded)
        verdicts = judge(folded, units, stories.starts)
        verdicts[words.lengths == 0] = Verdict.NO_SPEECH
        word_counts = sums(words.lengths * (verdicts <= Verdict.SAID_BEFORE), stories.starts).astype(np.int64)

        flags: list[list[str]] = [[] for _ in range(len(stories))]
        for verdict, flag in FLAGS.items():
            found = sums(verdicts == verdict, stories.starts) > 0
            if verdict == Verdict.NO_SPEECH:
                found |= word_counts == 0
            for story in np.flatnonzero(found).tolist():
                flags[story].append(flag)

        rows = np.flatnonzero(verdicts == Verdict.SPEECH)
        if len(rows) < len(verdicts):
            stories, words, units = stories.keep_sentences(rows), words.take(rows), units.take(rows)
        return cls(stories, rows, folded, words, units, word_counts, flags)

    def __len__(self) -> int:
        return len(self.stories)

    @property
    def starts(self) -> Ints:
        return self.stories.starts

    @cached_property
    def story(self) -> Ints:
        """Each sentence's story."""
        return owners(self.starts)

    @cached_property
    def positions(self) -> Ints:
        """Each sentence's place in its story, from 0."""
        return np.arange(self.starts[-1]) - self.starts[self.story]

    @cached_property
    def terms(self) -> Terms:
        """Each story's distinct words."""
        return Terms.of(self.words.keys, self.words.starts, self.starts)

    def bigrams(self) -> Terms:
        """Each story's distinct pairs of units within a sentence. Too large to keep for every batch."""
        return Terms.of(*tokens.bigrams(self.units.keys, self.units.starts), self.starts)


def in_parts(stories: Stories) -> Iterator[tuple[int, Stories]]:
    """Runs of stories of a good size to work on, each with its first row. None may be past the limits."""
    sizes = np.fromiter(map(len, stories.texts), np.int64, len(stories.texts))
    before = offsets(sizes)[stories.starts]
    counts, chars = np.diff(stories.starts), np.diff(before)
    longest = sums(sizes * (sizes > MAX_SENTENCE_CHARS), stories.starts)
    too_large = (counts > MAX_STORY_SENTENCES) | (chars > MAX_STORY_CHARS) | (longest > 0)
    for story in np.flatnonzero(too_large).tolist():
        own = sizes[stories.starts[story] : stories.starts[story + 1]]
        refusal = past_limits(len(own), int(own.sum()), int(own.max()))
        raise UsageError(f"story {stories.keys[story] or story}: {refusal}")
    cuts = np.flatnonzero(np.diff(before[:-1] // _PART_CHARS)) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(stories)]):
        yield int(stories.starts[first]), stories.take(np.arange(first, end)) if len(cuts) else stories
