"""Finding a query's phrases in the texts of hits, by the rules that `terms` indexes them with."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from sdsum.search.numerals import TWOS, Spellings
from sdsum.search.queries import Phrase
from sdsum.search.terms import BREAK, SPACES, STEM_MARK, WORD, can_break, word_terms
from sdsum_core.text.folding import Folded, fold_all

type Span = tuple[int, int]

_NEXT_TERM = re.compile(rf"((?:[^\w\n%]|_)*+)(?:([0-9]+(?:\.[0-9]+)*)|({WORD.pattern})|(.))")
_WITHIN_NUMBER = re.compile(r"(?<=[0-9])|(?<=[0-9]\.)")


class Texts:
    """Some texts, folded in one go, since that takes hardly longer than folding one."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = dict.fromkeys(texts)
        self._found: dict[Phrase, dict[str, list[Span]]] = {}

    def __contains__(self, text: str) -> bool:
        return text in self._texts

    def spans(self, phrase: Phrase) -> dict[str, list[Span]]:
        """Return the phrase's spans in each text that holds it."""
        if phrase not in self._found:
            texts, found = list(self._texts), defaultdict(list)
            starts = [0, *accumulate(len(text) + 1 for text in texts)]
            has_number = any(term[0].isdecimal() or term in TWOS or term == "%" for term in phrase)
            for form in (self._written, self._digits) if has_number else (self._written,):
                for start, end in form.spans(phrase):
                    row = bisect_right(starts, start) - 1
                    found[texts[row]].append((start - starts[row], end - starts[row]))
            self._found[phrase] = dict(found)
        return self._found[phrase]

    @cached_property
    def _written(self) -> _Form:
        return _Form(fold_all(list(self._texts)))

    @cached_property
    def _digits(self) -> _Form:
        return _Form(Spellings.of(self._written.folded).digits)


class _Form:
    def __init__(self, folded: Folded) -> None:
        self.folded = folded

    def spans(self, phrase: Phrase) -> Iterable[Span]:
        """Return the phrase's spans in the texts as they were written."""
        terms = phrase if len(phrase) == 1 else [term for term in phrase if not term.endswith(STEM_MARK)]
        found = [(start, end) for start in self._starts(terms[0]) if (end := self._end(start, terms))]
        if not found or not self.folded.edits:
            return found
        starts, ends = self.folded.source_spans(*np.array(found).T)
        return zip(starts.tolist(), ends.tolist(), strict=True)

    def _starts(self, term: str) -> Iterator[int]:
        if WORD.match(term):
            yield from self._words.get(term, ())
            return
        text, start = self.folded.string, -1
        while (start := text.find(term, start + 1)) >= 0:
            if not (term[0].isdecimal() and _WITHIN_NUMBER.match(text, start)):
                yield start

    def _end(self, place: int, terms: Iterable[str]) -> int | None:
        """Return where the terms end if they follow each other from this place on."""
        previous = ""
        for term in terms:
            if term != BREAK:
                if not (found := _NEXT_TERM.match(self.folded.string, place)):
                    return None
                marks, number, word, other = found.groups()
                if term not in (word_terms(word) if word else (number, other)):
                    return None
                is_parted = bool(marks) and marks[0] not in SPACES
                if is_parted != (previous == BREAK) and (not is_parted or can_break(previous, term)):
                    return None
                place = found.end()
            previous = term
        return place

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for word in WORD.finditer(self.folded.string):
            for term in word_terms(word[0]):
                starts[term].append(word.start())
        return starts


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that touch made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result
