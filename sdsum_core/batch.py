"""A batch of stories, cleared of recogniser faults and cut into tokens: what every method works on."""

import dataclasses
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
from sdsum_core.text.faults import FLAGS, Cut, Verdict, find_faults, judge, without_cuts
from sdsum_core.text.folding import Folded
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import Tokens

_PART_CHARS = 300_000  # enough to share the cost of each numpy call, and few enough to stay in cache


@dataclass(frozen=True)
class Batch:
    """The sentences that may be chosen: each has a word, and none is in its story twice."""

    stories: Stories  # their texts have lost any invention that was joined to real speech
    source_rows: Ints  # each sentence's row in the stories as they were given, and in both folded strings
    folded: Folded  # as methods see it, with numbers in digits
    words: Tokens  # of `folded`
    spoken: Folded  # as ROUGE sees it, with numbers as they were spelt
    spoken_units: Tokens
    word_counts: Ints  # all that was really said in each story
    flags: list[list[str]]

    @classmethod
    def of(cls, stories: Stories, segmenter: Segmenter) -> Self:
        spoken = segmenter.fold(stories.texts)
        units = tokens.units(spoken)
        verdicts, cuts = find_faults(spoken, units, stories.starts)
        if cuts:
            stories = dataclasses.replace(stories, texts=without_cuts(stories.texts, spoken, cuts))
            spoken = segmenter.fold(stories.texts)
            units = tokens.units(spoken)
            verdicts = np.maximum(verdicts, judge(spoken, units, stories.starts))
        folded = segmenter.for_ranking(spoken)
        words = segmenter.words(folded)
        verdicts[words.lengths == 0] = Verdict.NO_SPEECH
        word_counts = sums(words.lengths * (verdicts <= Verdict.SAID_BEFORE), stories.starts).astype(np.int64)
        flags = _flags(verdicts, cuts, stories.starts, word_counts)

        rows = np.flatnonzero(verdicts == Verdict.SPEECH)
        if len(rows) < len(verdicts):
            stories, words, units = stories.keep_sentences(rows), words.take(rows), units.take(rows)
        return cls(stories, rows, folded, words, spoken, units, word_counts, flags)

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
    def units(self) -> Tokens:
        """The Han characters and other words of `folded`."""
        if self.folded is self.spoken:
            return self.spoken_units
        units = tokens.units(self.folded)
        return units.take(self.source_rows) if len(self.source_rows) < len(units.lengths) else units

    @cached_property
    def terms(self) -> Terms:
        """Each story's distinct words."""
        return Terms.of(self.words.keys, self.words.starts, self.starts)

    def bigrams(self) -> Terms:
        """Return each story's distinct pairs of units within a sentence. They are too large to keep."""
        return Terms.of(*tokens.bigrams(self.units.keys, self.units.starts), self.starts)


def _flags(verdicts: Ints, cuts: list[Cut], story_starts: Ints, word_counts: Ints) -> list[list[str]]:
    flags: list[list[str]] = [[] for _ in word_counts]
    for verdict, flag in FLAGS.items():
        faulty = verdicts == verdict
        faulty[[cut.row for cut in cuts if cut.verdict == verdict]] = True
        found = sums(faulty, story_starts) > 0
        if verdict == Verdict.NO_SPEECH:
            found |= word_counts == 0
        for story in np.flatnonzero(found).tolist():
            flags[story].append(flag)
    return flags


def in_parts(stories: Stories) -> Iterator[tuple[int, Stories]]:
    """Yield runs of stories of a good size to work on, each with its first row. Refuse one too large."""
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
