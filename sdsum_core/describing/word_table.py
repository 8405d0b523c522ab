"""What titles and keywords know of words. The table is built in, so every model uses the same one."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple, Self

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.manifest import BUILTIN_FOLDER
from sdsum_core.model import Model
from sdsum_core.text.index import KeyIndex

FOLDER = BUILTIN_FOLDER / "describing"


class Kind(IntEnum):
    PARTICLE = 0  # 的, 了, 在: never part of a name
    FUNCTION = 1  # other grammar words, adverbs, dates, numbers and fillers
    VERB = 2
    NOUN = 3  # adjectives too
    NAME = 4
    UNKNOWN = 5  # mostly names, and what the recogniser misheard


# A word's traits are bits.
FINITE = 1  # a verb that can head a clause
LEAD_IN = 2  # "and", "well", 那么: a title starts after it
NO_START = 4  # "he", "which", 这也: a title that starts with it leans on what came before
NO_END = 8  # "the", "of", 的: a title that ends with it is cut short
SUBORDINATES = 16  # "who", "after": a verb that follows it is not the main one
ROLE = 32  # 总统, 书记: a title may start at the name that follows it
SURNAME = 64
OPENS_PAIR, ENDS_PAIR = 128, 256
REPORTS = 512  # "says": a clause with a verb of its own must follow
# An English title may stop before "after", less well before "in", and at a pinch before "and".
CUT_SHIFT = 10  # the two bits from here hold 3, 2 or 1 for those, and 0 for other words
CONFIRMS = 4096  # "announced": what follows "that" is a fact, which a title may give alone
NEWS_TENSE = 8192  # "has", "will": English tells news with these, and its background in the past tense
OPENS_CLAUSE = 16384  # "because", "but": what follows may be a statement that stands by itself
ARTICLE = 32768  # "the", "its": a noun follows


@dataclass(frozen=True)
class WordTable:
    """A row for each word's key, and one more at the end for words that are not here."""

    keys: Ints
    kinds: Ints
    traits: Ints
    title_chance: Ints  # in 100, that the title has the word, if the story's opening does
    edge_gains: (
        Ints  # in 200 points of ROUGE, of titles that it opens, closes, precedes and follows: four rows
    )
    opens: Floats  # the log-odds that punctuation comes before it, against those of any word
    closes: Floats  # and that punctuation follows it
    pairs: Ints  # the keys of neighbours that make one name or compound, as "hong kong" and 布 林肯 do

    @cached_property
    def _words(self) -> KeyIndex:
        return KeyIndex(self.keys)

    @cached_property
    def _pairs(self) -> KeyIndex:
        return KeyIndex(self.pairs)

    def rows(self, keys: Ints) -> Ints:
        return self._words.rows(keys)

    def has_pairs(self, keys: Ints) -> Bools:
        return self._pairs.rows(keys) >= 0


@cache
def builtin_parts() -> Model:
    """Return the folder's parts: the table, "words", and the scorers of titles, "titler" and "english"."""
    return Model.load(FOLDER)


class KnownBatch(NamedTuple):
    """A batch, and the row of each of its terms in the word table."""

    batch: Batch
    table: WordTable
    rows: Ints

    @classmethod
    def of(cls, batch: Batch, table: WordTable | None = None) -> Self:
        table = table or builtin_parts().part("words", WordTable)
        return cls(batch, table, table.rows(batch.terms.keys))
