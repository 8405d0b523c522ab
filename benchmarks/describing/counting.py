"""Make the word table by counting in the corpora."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distribution

import numpy as np
import rjieba
from describing import word_lists

from sdsum_core.batch import Batch
from sdsum_core.describing import word_table as traits
from sdsum_core.describing.opening import Opening
from sdsum_core.describing.word_table import Kind, KnownBatch, WordTable
from sdsum_core.text.folding import encoded, fold
from sdsum_core.text.index import KeyIndex, short_keys
from sdsum_core.text.script import COMMON_HAN
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.tokens import keys_of, pair_keys

SEGMENTER = Segmenter()
LEAST_COUNT, LEAST_PAIR_COUNT = 5, 4
PAIR_SHARE = 0.3  # of the rarer word's occurrences
PRIOR = 8  # occurrences, with which a rate is drawn towards that of the word's kind

# By the first letters of jieba's tags. Any other tag is a function word's.
KIND_OF_TAG = dict.fromkeys(["nr", "ns", "nt", "nz", "j"], Kind.NAME)
KIND_OF_TAG |= dict.fromkeys(["n", "vn", "an", "b", "l", "s", "g", "eng"], Kind.NOUN)
KIND_OF_TAG |= dict.fromkeys(["v", "a", "i", "z"], Kind.VERB)
FUNCTION_TAGS = {"c", "d", "e", "m", "mq", "r", "t", "y"}  # conjunctions, adverbs, amounts, pronouns, times
FILLER_ENDINGS = ("来说", "来讲", "来看", "说来", "而言", "地说", "言之")


@cache
def function_words() -> str:
    """Return the listed ones, and those of jieba's dictionary, since written news lacks many of speech's."""
    entries = map(
        str.split, distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    )
    words = [
        word
        for word, _, tag in entries
        if (tag in FUNCTION_TAGS or word.endswith(FILLER_ENDINGS)) and word[0] not in word_lists.NUMERALS
    ]
    return " ".join([word_lists.FUNCTION_WORDS, *(word for word in words if fold(word) == word)])


@dataclass(frozen=True)
class Running:
    """All the words of the corpora in a row, each as its number in `spellings`."""

    keys: np.ndarray
    spellings: list[str]
    words: np.ndarray
    adjacent: np.ndarray  # no punctuation parts it from the next word
    closes: np.ndarray  # a clause ends after it
    capital: np.ndarray  # 1 or 0, or NaN where the text or the place tells nothing

    @classmethod
    def of(cls, documents: Iterable[Sequence[str]]) -> Running:
        spelling_of, columns = {}, []
        for texts in documents:
            folded = SEGMENTER.for_ranking(SEGMENTER.fold(texts))
            words, codes = SEGMENTER.words(folded), folded.codes
            for key, at in zip(*(a.tolist() for a in np.unique(words.keys, return_index=True)), strict=True):
                if key not in spelling_of:
                    spelling_of[key] = folded.string[words.begins[at] : words.ends[at]]
            gaps, after = np.roll(words.begins, -1) - words.ends, codes[words.ends]
            adjacent = (gaps == 0) | ((gaps == 1) & (after == ord(" ")))
            closes = np.isin(after, encoded(",.;:?!。\n")) & ((gaps > 1) | (codes[words.begins] > 0x7F))
            written = encoded(folded.source)[folded.source_spans(words.begins, words.ends)[0]]
            upper = (written >= ord("A")) & (written <= ord("Z"))
            telling = np.roll(adjacent, 1) & (0.03 < upper.mean() < 0.5)
            columns.append((words.keys, adjacent, closes, np.where(telling, upper, np.nan).astype("f2")))
        every_key, *others = map(np.concatenate, zip(*columns, strict=True))
        for word in " ".join([*word_lists.BY_TRAIT.values(), function_words()]).split():
            spelling_of[int(keys_of([word])[0])] = word
        keys = np.array(sorted(spelling_of), np.uint64)
        spellings = [spelling_of[key] for key in keys.tolist()]
        return cls(keys, spellings, np.searchsorted(keys, every_key), *others)

    def count(self, weights=None) -> np.ndarray:
        return np.bincount(self.words, weights, len(self.keys))

    def among(self, listed: str) -> np.ndarray:
        return np.isin(self.keys, keys_of(listed.split()))

    def count_after(self, listed: str) -> np.ndarray:
        return self.count(np.roll(self.among(listed)[self.words] & self.adjacent, 1))


def word_table(running: Running) -> WordTable:
    """Return the table, with no chances of being in a title yet."""
    counts = running.count()
    han = np.array([ord(word[0]) >= COMMON_HAN.start for word in running.spellings])
    kinds, finite = _english_kinds(running)
    kinds[han] = [_chinese_kind(word) for word in np.array(running.spellings, object)[han]]
    bits = np.where(han, kinds == Kind.VERB, finite) * traits.FINITE
    listed = running.among(function_words())
    kinds[listed] = Kind.FUNCTION
    bits[listed & ~han] = 0  # "he also" makes a verb of an adverb
    kinds[running.among(word_lists.PARTICLES)] = Kind.PARTICLE
    for trait, words in word_lists.BY_TRAIT.items():
        bits[running.among(words)] |= trait
        listed |= running.among(words)
    is_number = np.array([word[0].isdigit() for word in running.spellings])
    kinds[is_number] = Kind.FUNCTION

    firsts, seconds = _pairs(running, kinds, han)
    bits[firsts] |= traits.OPENS_PAIR
    bits[seconds] |= traits.ENDS_PAIR
    kept = np.flatnonzero(
        (counts >= LEAST_COUNT) | listed | (bits & (traits.OPENS_PAIR | traits.ENDS_PAIR) > 0)
    )
    kept = kept[np.unique(short_keys(running.keys[kept]), return_index=True)[1]]

    def log_odds(events: np.ndarray) -> np.ndarray:
        base = np.where(han, events[han[running.words]].mean(), events[~han[running.words]].mean())
        rates = (running.count(events) + PRIOR * base / 2) / (counts + PRIOR)
        odds = np.log(rates / (1 - rates) * (1 - base) / base)
        return np.append(odds[kept], 0).astype(np.float16)

    return WordTable(
        keys=short_keys(running.keys[kept]),
        kinds=np.append(kinds[kept], Kind.UNKNOWN).astype(np.uint8),
        traits=np.append(bits[kept], 0).astype(np.uint16),
        title_chance=np.zeros(len(kept) + 1, np.uint8),
        edge_gains=np.zeros((4, len(kept) + 1), np.int8),
        opens=log_odds(np.roll(running.closes, 1)),
        closes=log_odds(running.closes),
        pairs=np.unique(short_keys(pair_keys(running.keys[firsts], running.keys[seconds]))),
    )


def _chinese_kind(word: str) -> Kind:
    pieces = rjieba.tag(word.replace("显着", "显著").replace("着名", "著名"), False)
    if len(pieces) > 1:  # the dictionary lacks it
        return Kind.UNKNOWN
    tag = pieces[0][1]
    return KIND_OF_TAG.get(tag[:3]) or KIND_OF_TAG.get(tag[:2]) or KIND_OF_TAG.get(tag[0], Kind.FUNCTION)


def _english_kinds(running: Running) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's kind, and whether it is a finite verb."""
    counts, spellings = running.count() + 1, np.array([word[-8:] for word in running.spellings])
    finite, verb, noun = (
        running.count_after(words) / counts
        for words in (word_lists.BEFORE_FINITE, word_lists.BEFORE_VERB, word_lists.BEFORE_NOUN)
    )
    ed, ing, ly, s = (np.strings.endswith(spellings, ending) for ending in ("ed", "ing", "ly", "s"))
    cased, capitals = running.count(~np.isnan(running.capital)), running.count(running.capital == 1)
    kinds = np.full(len(counts), Kind.NOUN)
    is_verb = (
        ((verb > 0.25) & (verb > 2 * noun)) | ((finite > 0.04) & (noun < 0.1)) | ed | (ing & (noun < 0.08))
    )
    kinds[is_verb] = Kind.VERB
    kinds[ly & (noun < 0.15)] = Kind.FUNCTION
    # Where no text with capitals has the word, a name is told by its taking no article.
    guessed = (kinds == Kind.NOUN) & (noun < 0.05) & ~s & (counts < 200)
    kinds[np.where(cased >= 2, capitals > 0.6 * cased, guessed)] = Kind.NAME
    return kinds, (kinds != Kind.NAME) & ~ing & ~ly & ((finite > 0.025) | (ed & (noun < 0.05))) & (
        kinds == Kind.VERB
    )


def _pairs(running: Running, kinds: np.ndarray, han: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of neighbours that make one name or compound."""
    single = han & np.array([len(word) == 1 for word in running.spellings])
    fits = (kinds >= Kind.NOUN) | (single & (kinds > Kind.PARTICLE) & ~running.among(word_lists.NUMERALS))
    words, counts = running.words, running.count()
    places = np.flatnonzero((running.adjacent & fits[words])[:-1] & fits[words[1:]])
    pairs, together = np.unique(words[places] * len(kinds) + words[places + 1], return_counts=True)
    firsts, seconds = np.divmod(pairs, len(kinds))
    rarer, commoner = np.sort([counts[firsts], counts[seconds]], axis=0)
    # In Chinese, two whole words are a compound only if each mostly comes with the other.
    pieces = single[firsts] | single[seconds]
    share = np.where(han[firsts] & ~pieces, together / np.sqrt(rarer * commoner), together / rarer)
    kept = (together >= LEAST_PAIR_COUNT) & (share >= np.where(pieces, 2 * PAIR_SHARE, PAIR_SHARE))
    return firsts[kept], seconds[kept]


def with_title_chances(table: WordTable, batches: Iterable[Batch]) -> WordTable:
    """Return the table with chances counted in these stories, whose first reference is their title."""
    index, (offered, taken) = KeyIndex(table.keys), np.zeros((2, len(table.kinds)))
    for batch in batches:
        titles = [references[0].text for references in batch.stories.references]
        title_words = SEGMENTER.words(SEGMENTER.for_ranking(SEGMENTER.fold(titles)))
        terms = np.unique(Opening(KnownBatch.of(batch, table)).terms)
        rows = index.rows(batch.terms.keys[terms])
        np.add.at(offered, rows, 1)
        np.add.at(taken, rows, batch.terms.counts_in(title_words.keys, title_words.starts)[terms] > 0)
    of_kind = np.bincount(table.kinds, taken) / np.bincount(table.kinds, offered)
    chances = (taken + PRIOR * of_kind[table.kinds]) / (offered + PRIOR)
    return replace(table, title_chance=np.round(100 * chances).astype(np.uint8))
