"""The stories that a search found, and the sentences in them that matched."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from typing import NamedTuple

from sdsum.search.documents import Document, spoken_sentences
from sdsum.search.marking import Span, Texts, merged
from sdsum.search.queries import Phrase, Query

MAX_MOMENTS = 3
_HITS_AT_ONCE = 20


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
    shared: Texts | None = field(default=None, compare=False, repr=False)  # with its neighbours' texts

    @property
    def complete(self) -> bool:
        """Whether the story holds every word of the query. Such hits come first."""
        return self.score >= 1

    @cached_property
    def moments(self) -> list[Moment]:
        """Up to three sentences, best first; none if only the title or a keyword matched."""
        sentences = spoken_sentences(self.document)
        worth: Counter[int] = Counter()
        for phrase, places in self._phrases.items():
            for place in places:  # a match counts for more if it is long, and rare in this story
                worth[place] += 1000 * len(phrase) // len(places)
        whole = {place for form in self.query.whole.forms for place in self._holding(form)}
        best = sorted(worth, key=lambda place: (place not in whole, -worth[place], place))[:MAX_MOMENTS]
        chosen = (sentences[place] for place in best)
        return [Moment(s["text"], s["start_s"], s["sentence_index"], self.spans(s["text"])) for s in chosen]

    def spans(self, text: str) -> list[Span]:
        """Return where the query matches one of the story's texts, such as its title."""
        texts = self._texts if text in self._texts else Texts([text])
        return merged(span for phrase in self._phrases for span in texts.spans(phrase).get(text, ()))

    @cached_property
    def _texts(self) -> Texts:
        return self.shared or Texts(_texts_of(self.document))

    @cached_property
    def _phrases(self) -> dict[Phrase, list[int]]:
        """What to mark, with the sentences that hold it: each word whole or, failing that, its parts."""
        found: dict[Phrase, list[int]] = {}
        for word in self.query.words:
            forms = {form: self._holding(form) for form in word.forms}
            found |= forms
            if not word.quoted and not any(forms.values()):
                found |= {part: self._holding(part) for part in word.parts}
        return found

    def _holding(self, phrase: Phrase) -> list[int]:
        holding = self._texts.spans(phrase)
        return [place for place, s in enumerate(spoken_sentences(self.document)) if s["text"] in holding]


def hits_of(query: Query, scored: Iterable[tuple[Document, float]]) -> list[Hit]:
    hits = []
    for batch in batched(scored, _HITS_AT_ONCE, strict=False):
        texts = Texts(text for document, _ in batch for text in _texts_of(document))
        hits += [Hit(query, document, score, texts) for document, score in batch]
    return hits


def _texts_of(document: Document) -> Iterator[str]:
    yield document.get("title") or ""
    yield from (sentence["text"] for sentence in spoken_sentences(document))
