"""Subjects that are short forms of something named earlier: "the bridge", or a name without its title."""

from functools import cache

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.text.phrases import Phrases
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import keys_of

_VERBS = "is was are were has had have will would can could may said says say told did does s".split()
_SAYING = Phrases(
    """说 称 表示 认为 指出 强调 提到 提及 写道 告诉 介绍 透露 分析 批评 呼吁 重申 补充 解释 坦言 直言 相信
    形容 建议 质疑 接受 进一步"""
)
_NAME_UNITS = (2, 4)  # the fewest and the most in a Chinese name
_RARE = 5.0  # the IDF from which a word may be the name of someone who is not famous


def introductions(batch: Batch, idf: Floats, bigrams: Terms) -> Ints:
    """Return, for each sentence, the row of the earlier one that names its subject more fully, or -1.

    `idf` is by term, and `bigrams` are the batch's. Case plays no part.
    """
    found = np.full(len(batch.story), -1)
    is_latin = batch.folded.codes.take(batch.words.begins.take(batch.words.starts[:-1])) < 0x80
    rows, mentions = _english(batch, idf, np.flatnonzero(is_latin & (batch.words.lengths > 3)))
    found[rows] = np.searchsorted(batch.words.starts, mentions, "right") - 1
    rows, mentions = _chinese(batch, idf, bigrams, np.flatnonzero(~is_latin & (batch.words.lengths > 3)))
    found[rows] = np.searchsorted(bigrams.token_starts, mentions, "right") - 1
    return found


def _chinese(batch: Batch, idf: Floats, bigrams: Terms, rows: Ints) -> tuple[Ints, Ints]:
    """Return the rows that quote a little-known speaker by name alone, and the bigram that first named each.

    Bigrams are compared, since a name is often cut into words differently from one sentence to the next.
    """
    words, (fewest, most) = batch.words, _NAME_UNITS
    rows = rows[(_SAYING.find(batch.units, most + 1) > _SAYING.find(batch.units, fewest)).take(rows)]
    subjects, names = words.starts.take(rows), bigrams.token_starts.take(rows)
    is_cut = words.ends.take(subjects) - words.begins.take(subjects) < fewest
    is_rare = is_cut | (idf.take(batch.terms.of_token.take(subjects)) > _RARE)
    mentions = bigrams.first_token.take(bigrams.of_token.take(names))
    cites_a_source = batch.folded.codes.take(words.begins.take(subjects)) == ord("据")
    kept = is_rare & ~cites_a_source & (mentions < names)
    return rows[kept], mentions[kept]


def _english(batch: Batch, idf: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """Return the rows whose one-word subject shortens an earlier mention, and the word of that mention.

    "The bridge was" does after "a bridge" or "the harbour bridge", but "the pope was" does not after "the
    pope". "Fenn said" does after "Ada Fenn".
    """
    words, terms, codes, (the, verbs) = batch.words, batch.terms, batch.folded.codes, _keys()
    has_article = words.keys.take(words.starts.take(rows)) == the
    subjects = words.starts.take(rows) + has_article
    mentions = terms.first_token.take(terms.of_token.take(subjects))
    keys, ends = words.keys.take(subjects + 1), words.ends.take(subjects + 1)  # of the word after it
    is_past = (codes.take(ends - 2) == ord("e")) & (codes.take(ends - 1) == ord("d"))
    is_verb = verbs.take(np.searchsorted(verbs, keys), mode="clip") == keys
    kept = np.flatnonzero((is_verb | is_past) & (mentions < subjects - has_article))
    mentions, before = mentions[kept], mentions[kept] - 1
    is_joined = (words.begins[mentions] - words.ends[before] == 1) & (codes[words.ends[before]] == ord(" "))
    is_name = np.minimum(idf[terms.of_token[before]], idf[terms.of_token[mentions]]) > _RARE
    shortens = is_joined & np.where(has_article[kept], words.keys[before] != the, is_name)
    return rows[kept[shortens]], mentions[shortens]


@cache
def _keys() -> tuple[np.uint64, Ints]:
    return keys_of(["the"])[0], np.sort(keys_of(_VERBS))
