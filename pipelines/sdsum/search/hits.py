"""The stories that a search found, and the sentences in them that matched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sdsum.search import terms
from sdsum.search.documents import Document, spoken_sentences
from sdsum.search.queries import Phrase, Query
from sdsum_core.text.folding import Folded

MAX_MOMENTS = 3
_WORD_OR_NUMBER = re.compile(r"\d+(?:\.\d+)*|%|[^\W\d_]+")

type Span = tuple[int, int]


class Moment(NamedTuple):
    """A sentence that matched."""

    text: str
    start_s: float | None
    sentence_index: int
    spans: list[Span]  # the matches, as `text[start:end]`, in order and apart


@dataclass(frozen=True)
class Hit:
    query: Query
    document: Document  # `broadcast_date`, and the story's row without ROUGE
    score: float = 0
    complete: bool = False  # it holds every word of the query; such hits come first

    @cached_property
    def moments(self) -> list[Moment]:
        """Up to three sentences, best first; none if only the title or a keyword matched."""
        sentences = spoken_sentences(self.document)
        worth = [0.0] * len(sentences)
        for phrase, places in self._found.items():
            for place in places:  # a match counts for more if it is long, and rare in this story
                worth[place] += len(phrase.terms) / len(places)
        whole = {place for form in self.query.whole.forms for place in self._holding(form)}
        matched = [place for place, value in enumerate(worth) if value]
        best = [
            sentences[p] for p in sorted(matched, key=lambda p: (p not in whole, -worth[p]))[:MAX_MOMENTS]
        ]
        return [Moment(s["text"], s["start_s"], s["sentence_index"], self.spans(s["text"])) for s in best]

    def spans(self, text: str) -> list[Span]:
        """Return where the query matches one of the story's texts, such as its title."""
        return _spans(list(self._found), text)

    @cached_property
    def _terms(self) -> list[str]:
        texts = [sentence["text"] for sentence in spoken_sentences(self.document)]
        return [f" {' '.join(line.split())} " for line in terms.sentence_terms(texts)]

    @cached_property
    def _found(self) -> dict[Phrase, list[int]]:
        """What to mark, with the sentences that hold it: each word whole or, failing that, its parts."""
        found = {}
        for word in self.query.words:
            forms = {form: self._holding(form) for form in word.forms}
            found |= forms
            if not word.quoted and not any(forms.values()):
                found |= {part: self._holding(part) for part in word.parts}
        return found

    def _holding(self, phrase: Phrase) -> list[int]:
        wanted = f" {' '.join(phrase.terms)} "
        return [place for place, line in enumerate(self._terms) if wanted in line]


def _spans(phrases: Sequence[Phrase], text: str) -> list[Span]:
    found: list[Span] = []
    for form in {form.string: form for form in terms.both_forms([text])}.values():
        plain = _without_accents(form)
        if spans := [span for phrase in phrases for span in _matches(phrase, plain.string)]:
            starts, ends = plain.source_spans(*np.array(spans).T)
            found += zip(starts.tolist(), ends.tolist(), strict=True)
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _without_accents(folded: Folded) -> Folded:
    words = [(word, terms.word_terms(word[0])[0]) for word in terms.WORD.finditer(folded.string)]
    return folded.with_replacements([(*word.span(), plain) for word, plain in words if plain != word[0]])


def _matches(phrase: Phrase, text: str) -> Iterator[Span]:
    if phrase.is_stem:
        return (
            word.span() for word in terms.WORD.finditer(text) if terms.word_terms(word[0])[1] in phrase.terms
        )
    return (match.span() for match in _pattern(phrase.text).finditer(text))


@lru_cache(maxsize=1000)
def _pattern(text: str) -> re.Pattern[str]:
    """Return the expression that finds a folded phrase, whatever marks stand between its words."""
    units = []
    for unspaced, characters in groupby(text, terms.is_character):
        if unspaced:
            units.append(f"[{terms.JOINERS}]*".join(characters))
            continue
        for item in _WORD_OR_NUMBER.findall("".join(characters)):
            if terms.WORD.match(item):
                units.append(f"(?<![a-z]){re.escape(terms.word_terms(item)[0])}(?![a-z])")
            else:
                units.append(item if item == "%" else rf"(?<!\d)(?<!\d\.){re.escape(item)}(?!\.?\d)")
    return re.compile(r"[\W_]*".join(units))
