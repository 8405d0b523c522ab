"""English subjects that are short forms of something named earlier: "the bridge", or a surname."""

from functools import cache

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.text.tokens import keys_of

_VERBS = "is was are were has had have will would can could may said says say told did does s".split()
_RARE = 5.0  # the IDF from which a word may be a given name


def shortens_a_mention(batch: Batch, idf: Floats) -> Bools:
    """Return which sentences open with a one-word subject that the story first named more fully.

    "The bridge was" does after "a bridge" or "the harbour bridge", but "the pope was" does not after "the
    pope". "Fenn said" does after "Ada Fenn". `idf` is by term. Case plays no part.
    """
    words, terms, codes, (the, verbs) = batch.words, batch.terms, batch.folded.codes, _keys()
    found = np.zeros(len(words.lengths), bool)
    rows = np.flatnonzero((words.lengths > 3) & (codes.take(words.begins.take(words.starts[:-1])) < 0x80))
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
    found[rows[kept]] = is_joined & np.where(has_article[kept], words.keys[before] != the, is_name)
    return found


@cache
def _keys() -> tuple[np.uint64, Ints]:
    return keys_of(["the"])[0], np.sort(keys_of(_VERBS))
