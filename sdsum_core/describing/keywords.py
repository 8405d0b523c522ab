"""A story's most telling words, for search."""

from itertools import pairwise

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, spans
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.text.index import KeyIndex, short_keys
from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors.tfidf import Vocabulary

MAX_KEYWORDS = 10
_LONGEST_WORD = 40  # characters
_COMMON = 1.0  # the IDF of a word in over a third of all stories
_RARE = 7.0  # and of one that is likely misheard

# Talk is full of these, but they are rare enough in news for their IDF to look telling.
_SMALL_TALK = """
大家好 早上好 晚上好 晚安 再见 听众 观众 各位 收听 收看 接下来 晚间新闻 谢谢 大家
我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这种 那种 这么 那么 什么 怎么 一些 一下
其实 就是 就是说 然后 所以 因为 但是 如果 的话 还是 觉得 可能 比较 当然 刚才 里面 东西 时候
hello evening tonight thanks yeah okay uh um mm hmm gonna wanna
couldn didn doesn don hasn haven isn shouldn wasn weren wouldn aren ll ve re
"""
_SMALL_TALK_INDEX = KeyIndex(np.unique(short_keys(keys_of(_SMALL_TALK.split()))))
_IS_NUMERAL = np.zeros(0xA000, bool)
_IS_NUMERAL[[ord(numeral) for numeral in "0123456789.零一二两三四五六七八九十百千万亿几第"]] = True


def keywords(batch: Batch, vocabulary: Vocabulary, chosen_rows: Ints) -> list[list[str]]:
    """By TF-IDF, which is raised for a word that comes early and halved for one that the summary has."""
    terms, words, codes = batch.terms, batch.words, batch.folded.codes
    idf = vocabulary.idf_of(terms.keys)
    weights = np.minimum(idf, _RARE) * ((idf > _COMMON) & (_SMALL_TALK_INDEX.rows(terms.keys) < 0))
    weights[terms.of_token[spans(words.starts, chosen_rows)[1]]] *= 0.5
    own_terms = (terms.starts, terms.first_token, terms.counts)
    _score(weights, own_terms, words.begins, words.ends, codes, _IS_NUMERAL)
    starts, best = _best(weights, terms.starts)
    spelled = batch.folded.as_written(
        words.begins[terms.first_token[best]], words.ends[terms.first_token[best]]
    )
    return [spelled[begin:end] for begin, end in pairwise(starts.tolist())]


@compiled
def _score(
    weights: Floats,
    terms: tuple[Ints, Ints, Ints],
    begins: Ints,
    ends: Ints,
    codes: Ints,
    is_numeral: Bools,
) -> None:
    """In place. Single characters and numbers get 0."""
    starts, first_token, counts = terms
    last_code = len(is_numeral) - 1
    for story in range(len(starts) - 1):
        for term in range(starts[story], starts[story + 1]):
            begin, end = begins[first_token[term]], ends[first_token[term]]
            is_number = (
                is_numeral[min(codes[begin], last_code)] and is_numeral[min(codes[begin + 1], last_code)]
            )
            telling = 1 < end - begin <= _LONGEST_WORD and not is_number
            place = first_token[term] - first_token[starts[story]]
            weights[term] *= telling * counts[term] * (1 + 30 / (30 + place))


@compiled
def _best(scores: Floats, starts: Ints) -> tuple[Ints, Ints]:
    best_starts, best = np.empty(len(starts), np.int64), np.empty(len(scores) + 1, np.int64)
    end = best_starts[0] = 0
    for story in range(len(starts) - 1):
        first = end
        for term in range(starts[story], starts[story + 1]):
            if scores[term] > 0:
                at = end
                while at > first and scores[best[at - 1]] < scores[term]:
                    best[at] = best[at - 1]
                    at -= 1
                best[at] = term
                end = min(end + 1, first + MAX_KEYWORDS)
        best_starts[story + 1] = end
    return best_starts, best[:end]
