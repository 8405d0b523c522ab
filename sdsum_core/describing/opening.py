"""The words of each story's first sentences, which a title is taken from."""

from functools import cache

import numpy as np

from sdsum_core.arrays import Bools, Ints, following, offsets, owners, previous
from sdsum_core.batch import Batch
from sdsum_core.describing.studio_talk import HINTS, studio_talk
from sdsum_core.describing.word_table import ARTICLE, CUT_SHIFT, FINITE, ROLE, Kind, KnownBatch
from sdsum_core.text.folding import encoded, is_han
from sdsum_core.text.tokens import keys_of

_SENTENCES = 4  # of each story, not counting studio talk and fragments
_EARLY = 40  # words, within which a third or fourth Chinese sentence must start; later ones add nothing
_SEARCHED = 16  # sentences, in which to find those
_MOST_WORDS, _MOST_CHARS = 80, 500  # of a sentence
_FRAGMENT = 4  # words
_LEAD = 12  # words of a story, before which nobody hands over
_REPORTERS_VERBS = "reports explains spoke talked"

# The kinds of punctuation mark, as bits.
COMMA, STOP, QUESTION, DASH, SPACE, OPENER, CLOSER, QUOTE = (1 << bit for bit in range(8))


@cache
def mark_kinds() -> Ints:
    kinds = np.zeros(0x110000, np.uint8)
    marks = {COMMA: ",:", STOP: "。;!|", QUESTION: "?", DASH: "-–—", SPACE: " ", QUOTE: '"'}
    for kind, characters in (marks | {OPENER: "“「『《(【[〈", CLOSER: "”」』》)】]〉"}).items():
        kinds[encoded(characters)] = kind
    return kinds


@cache
def listed_keys(listed: str) -> Ints:
    return keys_of(listed.split())


def are_listed(keys: Ints, listed: str) -> Bools:
    """Return which keys are those of these few words."""
    return np.logical_or.reduce(listed_keys(listed)[:, None] == keys)


class Opening:
    """Sentence `s` has the words `starts[s]:starts[s + 1]`. Each story with speech has a sentence here."""

    def __init__(self, known: KnownBatch) -> None:
        self.known = known
        batch, table = self.batch, self.table = known.batch, known.table
        talk_begins, talk_ends, addresses = _studio_words(batch)
        self.rows, self.places = _first_sentences(batch, talk_begins, talk_ends)
        sizes = batch.words.lengths[self.rows]
        self.starts = offsets(np.minimum(sizes, _MOST_WORDS))
        firsts, counts = self.starts[:-1], np.diff(self.starts)

        # The other arrays have an item for each word.
        self.words = np.arange(self.starts[-1]) + np.repeat(batch.words.starts[self.rows] - firsts, counts)
        self.sentence = owners(self.starts)
        self.begins, self.ends = batch.words.begins.take(self.words), batch.words.ends.take(self.words)
        self.keys, self.terms = batch.words.keys.take(self.words), batch.terms.of_token.take(self.words)
        self.table_rows = known.rows.take(self.terms)
        self.kinds, self.traits = table.kinds.take(self.table_rows), table.traits.take(self.table_rows)
        self.cuts = self.traits >> CUT_SHIFT & 3  # how well a title stops before it
        self.is_new = batch.terms.first_token.take(self.terms) == self.words
        han = is_han(batch.folded.codes.take(self.begins))
        self.chinese = np.repeat(3 * np.add.reduceat(han, firsts, dtype=int) >= counts, counts)
        # Greetings, which here include hand-overs, are the studio talk that not even a link is titled by.
        self.is_studio_talk, self.is_greeting = np.zeros((2, len(self.words)), bool)
        talk = np.searchsorted(self.words, [talk_begins, talk_ends]).T.tolist()
        for (begin, end), is_greeting in zip(talk, addresses.tolist(), strict=True):
            self.is_studio_talk[begin:end] = True
            self.is_greeting[begin:end] |= is_greeting

        lasts = self.starts[1:] - 1
        self.gaps = following(self.begins) - self.ends  # the characters up to the next word
        self.gaps[lasts] = batch.folded.starts[batch.source_rows[self.rows] + 1] - 1 - self.ends[lasts]
        self.marks = self._marks()  # the kinds of those
        self.ends_sentence = np.zeros(len(self.words), bool)
        self.ends_sentence[lasts[counts == sizes]] = True
        self.ends_clause = self._ends_clause() | self.ends_sentence
        self.starts_clause = previous(self.ends_clause)
        self.starts_clause[firsts] = True
        self.finite = self.have(FINITE)  # a verb that heads a clause
        if not self.chinese.all():
            self._tell_nouns_from_verbs()
            self._mark_reporters()

    def __len__(self) -> int:
        return len(self.words)

    def have(self, trait: int) -> Bools:
        return self.traits & trait > 0

    def last_letters(self, words: Ints) -> Ints:
        return self.batch.folded.codes.take(self.ends.take(words) - 1)

    def _tell_nouns_from_verbs(self) -> None:
        """Correct the table by each English word's neighbours: "a halt", "to halt", "the US"."""
        joined = ~self.chinese & ~self.starts_clause
        article, is_verb = self.have(ARTICLE), self.kinds == Kind.VERB
        us, who, to = listed_keys("us who to")[:, None] == self.keys
        initials = np.flatnonzero((us | who) & previous(article) | us & self.starts_clause)
        self.kinds[initials], self.traits[initials], self.cuts[initials] = Kind.NAME, 0, 0
        self.kinds[joined & is_verb & previous(article)] = Kind.NOUN
        self.finite &= ~(joined & previous(article | to | (self.marks == DASH)))
        takes_object = following(article & joined) & (is_verb | (self.kinds == Kind.NOUN))
        words = np.flatnonzero(joined & takes_object & ~previous(article))
        self.finite[words] |= self.last_letters(words) == ord("s")  # "raises the"

    def _mark_reporters(self) -> None:
        """Add the hand-overs that only a name gives away: "Dana Holt spoke to", with no other word of her."""
        verbs = np.flatnonzero(are_listed(self.keys, _REPORTERS_VERBS))
        story = self.batch.story[self.rows[self.sentence[verbs]]]
        is_late = self.words[verbs] - self.batch.words.starts[self.batch.starts[story]] > _LEAD
        verbs = verbs[is_late & (verbs - 2 >= self.starts[self.sentence[verbs]])]
        names = verbs - np.array([[2], [1]])
        said_once = self.batch.terms.counts[self.terms[names[1]]] == 1
        is_bare = self.starts_clause[names[0]] | (self.traits[verbs - 3] & ROLE == 0)  # not "President"
        verbs = verbs[(self.kinds[names] >= Kind.NAME).all(axis=0) & said_once & is_bare]
        words = verbs - np.array([[2], [1], [0]])
        self.is_studio_talk[words] = self.is_greeting[words] = True

    def _marks(self) -> Ints:
        marks, places = np.zeros(len(self), np.uint8), np.flatnonzero(self.gaps)
        for step in range(4):
            marks[places] |= mark_kinds().take(self.batch.folded.codes.take(self.ends.take(places) + step))
            places = places[self.gaps.take(places) > step + 1]
        return marks

    def _ends_clause(self) -> Bools:
        marks = self.marks
        ends = (marks & (COMMA | STOP | QUESTION) > 0) | ((marks & DASH > 0) & (self.gaps > 1))
        # Spaces part Chinese clauses, but not at a Latin word. The colon in 5:30 parts nothing.
        places = np.flatnonzero((ends | (self.chinese & (marks == SPACE))) & (self.gaps == 1))
        sides = self.batch.folded.codes.take([self.ends[places] - 1, self.ends[places] + 1])
        ends[places] = np.where(ends[places], (sides > ord("9")).any(axis=0), (sides > 0x7F).all(axis=0))
        return ends


def _first_sentences(batch: Batch, talk_begins: Ints, talk_ends: Ints) -> tuple[Ints, Ints]:
    """Return the rows of each story's first sentences, and how many sentences of news come before each."""
    talk_rows = np.searchsorted(batch.words.starts, talk_begins, side="right") - 1
    news_words = batch.words.lengths - np.bincount(talk_rows, talk_ends - talk_begins, len(batch.story))
    earlier = offsets(news_words >= _FRAGMENT)
    places = earlier[:-1] - earlier[batch.starts[batch.story]]
    before = offsets(news_words.clip(0).astype(int))
    english = ~is_han(batch.folded.codes[batch.words.begins[batch.words.starts[1:] - 1]])
    early = english | (places < 2) | (before[:-1] - before[batch.starts[batch.story]] < _EARLY)
    rows = np.flatnonzero(early & (places < _SENTENCES) & (batch.positions < _SEARCHED))
    return rows, places[rows]


def _studio_words(batch: Batch) -> tuple[Ints, Ints, Bools]:
    """Return the studio talk near each story's start: first words, the words after, and which greet."""
    hints = HINTS.find(batch.spoken_units)
    rows = np.flatnonzero((hints > 0) & (batch.positions < _SEARCHED))
    stories, lines = batch.story[rows], batch.source_rows[rows]
    whole = offsets(batch.words.lengths >= _FRAGMENT)
    places = whole[rows] - whole[batch.starts[stories]]
    found, talking = [], [0] * len(batch)
    spans = batch.folded.starts[lines], batch.folded.starts[lines + 1] - 1
    for story, place, groups, begin, end in np.transpose([stories, places, hints[rows], *spans]).tolist():
        if place - talking[story] < _SENTENCES:  # or else the opening is over
            talk = studio_talk(batch.folded.string[begin : min(end, begin + _MOST_CHARS)], groups)
            found += [(begin + first, begin + last, greets) for first, last, greets in talk]
            talking[story] += bool(talk)
    columns = np.array(found, np.int32).reshape(-1, 3).T
    firsts, afters = np.searchsorted(batch.words.begins, columns[:2])
    has_words = firsts < afters
    return firsts[has_words], afters[has_words], columns[2, has_words] > 0
