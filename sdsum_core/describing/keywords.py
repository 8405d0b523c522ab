"""A story's most telling names and phrases.

The best words by TF-IDF are seeds. Each grows over the neighbours that make one name with it, and over
those that stand beside it every time that the story says it.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, following, spans
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.describing import word_table as traits
from sdsum_core.describing.opening import Opening, are_listed
from sdsum_core.describing.phrases import ALWAYS, IF_LIKELY, Text, grow_phrases
from sdsum_core.describing.word_table import Kind, WordTable
from sdsum_core.text.folding import encoded, is_one_of
from sdsum_core.text.script import COMMON_HAN
from sdsum_core.text.tokens import pair_keys
from sdsum_core.vectors.tfidf import Vocabulary

MAX_KEYWORDS = 10
_SEEDS = 14  # some grow into the same phrase
_LONGEST_NAME = 4  # words
_OFTEN = 3  # times that a story says a word
_COMMON = 1.0  # the IDF of a word in over a third of all stories
_RARE = 7.0  # and of one that is likely misheard
_WEIGHT_OF_KIND = np.array([0, 0, 0.3, 1, 1.2, 0.9])
_IN_TITLE = np.array([1, 1, 1, 1.5, 3, 3])  # by kind
_BEFORE_NAME = "storm hurricane typhoon cyclone mount lake cape saint fort"
_AFTER_NAME = (
    "hospital university college airport stadium museum street road avenue square valley river bay island "
    "harbour bridge park county"
)

_HAN, _NUMERAL, _COUNTED, _FOREIGN, _HYPHEN, _SPACE, _DIGIT, _PARTICLE, _PLACE = (
    1 << bit for bit in range(9)
)


@cache
def _character_traits() -> Ints:
    found = np.zeros(0x110000, np.uint16)
    found[COMMON_HAN.start : COMMON_HAN.stop] = _HAN
    for trait, characters in [
        (_DIGIT, "0123456789"),
        (_NUMERAL, "0123456789零〇一二两三四五六七八九十百千万亿几第点"),
        (_COUNTED, "分之号年月日天个成时届次名位岁多余倍公块毛元斤吨米家条件周场起例辆份种"),
        # Chinese spells foreign names with these, and segmenters cut such names apart.
        (
            _FOREIGN,
            "阿埃艾奥巴拜贝彼波伯博勃布茨戴丹德迪蒂杜顿厄恩尔菲斐费芬冯佛夫弗福盖冈戈格圭哈赫亨霍基吉加贾杰卡凯坎柯科克肯库"
            "奎拉莱兰朗劳勒雷蕾里利莉丽列林琳卢鲁伦罗洛玛马迈麦曼梅蒙米姆莫默穆纳娜奈内尼妮涅纽努诺欧帕潘佩蓬皮珀普齐奇乔切"
            "萨塞赛桑瑟森沙莎什施舒斯丝苏索塔泰坦汤特图托瓦娃威韦维温沃乌西希锡谢辛逊雅亚耶伊尤泽扎詹兹佐",
        ),
        (_PLACE, "村镇县市省州岛湾"),
        (_HYPHEN, "-‐·•‧・&"),
        (_SPACE, " "),
        (_PARTICLE, "的了是在与及也都就被把对从到说称将已以至该不有"),
    ]:
        found[encoded(characters)] |= trait
    return found


def keywords(
    opening: Opening, vocabulary: Vocabulary, chosen_rows: Ints, title_terms: Ints
) -> list[list[str]]:
    """Return each story's keywords, best first."""
    batch, table, term_rows = opening.known
    terms, words = batch.terms, batch.words
    begins, ends = words.begins.take(terms.first_token), words.ends.take(terms.first_token)
    initials = batch.folded.codes.take(begins)
    first, second = _character_traits().take(initials), _traits_at(batch, begins + 1)
    kinds, single = table.kinds.take(term_rows), ends - begins == 1
    is_number = (first & _NUMERAL > 0) & (single | (second & (_NUMERAL | _COUNTED) > 0)) | (
        first & _DIGIT > 0
    )
    rough = np.flatnonzero(second & _NUMERAL > 0)
    is_number[rough] |= is_one_of(initials[rough], "上近数好初约")  # 上千人
    kinds[is_number & (kinds != Kind.NAME)] = Kind.FUNCTION
    kinds[is_one_of(initials, "今昨")] = Kind.FUNCTION  # 今天下午
    # A segmenter that meets a name it does not know may take a particle for a part of it.
    guessed = np.flatnonzero((kinds == Kind.UNKNOWN) & (first & _HAN > 0) & (ends - begins == 2))
    kinds[guessed[(first | second)[guessed] & _PARTICLE > 0]] = Kind.FUNCTION

    idf = vocabulary.idf_of(terms.keys)
    weights = np.minimum(idf, _RARE) * _WEIGHT_OF_KIND.take(kinds * ((idf > _COMMON) & ~single))
    weights[guessed[terms.counts[guessed] == 1]] *= 0.3
    # Search reads the summary too, so keywords that it lacks find more. The subject belongs in both.
    summarised = terms.of_token[spans(words.starts, chosen_rows)[1]]
    weights[summarised[terms.counts[summarised] < _OFTEN]] *= 0.5
    weights[title_terms] *= _IN_TITLE.take(kinds[title_terms])
    talked = opening.terms[opening.is_studio_talk]  # such as the reporter's name
    weights[talked[terms.counts[talked] < _OFTEN]] *= 0.1
    seed_starts, seeds = _best(weights, terms.starts, terms.counts, terms.first_token)

    text = _text(batch, table, term_rows, kinds, single, first & _HAN > 0)
    starts, phrase_begins, phrase_ends = grow_phrases(text, seed_starts, seeds, MAX_KEYWORDS)
    places = np.flatnonzero(_traits_at(batch, phrase_ends - 1) & _PARTICLE)
    last_terms = terms.of_token[np.searchsorted(words.ends, phrase_ends[places].astype(np.int32))]
    phrase_ends[places] -= kinds[last_terms] == Kind.UNKNOWN
    # 米 belongs to the number in 二百米蛙泳.
    measures = (_traits_at(batch, phrase_begins) & _COUNTED > 0) & (phrase_ends - phrase_begins > 2)
    places = np.flatnonzero(measures & (_traits_at(batch, phrase_begins - 1) & _NUMERAL > 0))
    first_terms = terms.of_token[np.searchsorted(words.begins, phrase_begins[places].astype(np.int32))]
    phrase_begins[places] += single[first_terms]
    spelled = batch.folded.as_written(phrase_begins, phrase_ends)
    return [spelled[begin:end] for begin, end in pairwise(starts.tolist())]


def _traits_at(batch: Batch, places: Ints) -> Ints:
    return _character_traits().take(batch.folded.codes.take(places))


def _text(batch: Batch, table: WordTable, rows: Ints, kinds: Ints, single: Bools, han: Bools) -> Text:
    """Return the batch's words, with how readily each joins a phrase. The other arguments go by term."""
    words, of_token = batch.words, batch.terms.of_token
    word_traits = table.traits.take(rows)
    # One small number for each term, so that only one has to be fetched for each word.
    packed = (word_traits & 0x1C0 | kinds | single << np.uint8(3) | han << np.uint8(4)).take(of_token)
    kinds, single, han = (packed & 7).astype(np.uint8), packed & 8 > 0, packed & 16 > 0
    surname, next_han = packed & traits.SURNAME > 0, following(han)

    gaps, after = following(words.begins) - words.ends, _traits_at(batch, words.ends)
    spaced = (gaps == 1) & (after == _SPACE) & ~han & ~next_han
    adjacent = (gaps == 0) | spaced
    name, next_name = kinds >= Kind.NAME, following(kinds >= Kind.NAME)
    linked = _names_of_several_words(batch, spaced & name & next_name) | ((gaps == 1) & (after == _HYPHEN))
    linked |= (gaps == 0) & ((~han & ~next_han) | (surname & next_name))

    places = np.flatnonzero((gaps == 1) & ~han & next_name)  # Storm Ilsa, O'Brien
    linked[places] |= spaced[places] & are_listed(words.keys[places], _BEFORE_NAME)
    linked[places] |= single[places] & is_one_of(batch.folded.codes[words.ends[places]], "'’")
    places = np.flatnonzero(spaced[:-1] & (kinds[:-1] == Kind.UNKNOWN))  # Saltby Bay
    linked[places] |= are_listed(words.keys[places + 1], _AFTER_NAME)
    if han.any():
        linked[_pieces_of_chinese_names(batch, kinds, single, han, gaps == 0, after)] = True
    places = np.flatnonzero(
        adjacent & (packed & traits.OPENS_PAIR > 0) & following(packed & traits.ENDS_PAIR > 0)
    )
    linked[places] |= table.has_pairs(pair_keys(words.keys[places], words.keys[places + 1]))

    joins = np.maximum(
        np.uint8(IF_LIKELY) * (single & han & (kinds > Kind.PARTICLE)),
        np.uint8(ALWAYS) * (((kinds >= Kind.NOUN) & ~single) | surname),
    )
    story_starts = words.starts[batch.starts]
    return Text(
        batch.folded.codes, story_starts, words.begins, words.ends, han, name, joins, adjacent, linked
    )


def _pieces_of_chinese_names(
    batch: Batch, kinds: Ints, single: Bools, han: Bools, touching: Bools, after: Ints
) -> Ints:
    """Return the words that make one name with the next. `after` has the next character's traits."""
    codes, ends, name = batch.folded.codes, batch.words.ends, kinds >= Kind.NAME
    next_single = following(single)
    lines = np.flatnonzero(touching & ~han & (after & _COUNTED > 0) & ~next_single)  # 3号线
    lines = lines[codes[ends[lines]] == ord("号")]
    places = np.flatnonzero(touching & name & next_single & (after & _PLACE > 0))  # 白沙村
    piece = single | (kinds == Kind.UNKNOWN)
    foreign = np.flatnonzero(touching & (after & _FOREIGN > 0) & (piece | following(piece)))  # 布林肯
    foreign = foreign[(name | single)[foreign] & (name | single)[foreign + 1]]
    return np.concatenate([lines, places, foreign[_traits_at(batch, ends[foreign] - 1) & _FOREIGN > 0]])


def _names_of_several_words(batch: Batch, linked: Bools) -> Bools:
    """Return these links between names and unknown words, less those that suggest an unknown language."""
    places = np.flatnonzero(linked)
    firsts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
    sizes = np.diff(firsts, append=len(places))
    latin = batch.folded.codes[batch.words.begins[places]] < 0x250
    linked[places] = latin & np.repeat(sizes < _LONGEST_NAME, sizes)
    return linked


@compiled
def _best(weights: Floats, starts: Ints, counts: Ints, first_token: Ints) -> tuple[Ints, Ints]:
    """Return the first words of each story's best terms. Those that come often or early score higher."""
    best_starts, best = np.empty(len(starts), np.int64), np.empty(len(weights) + 1, np.int64)
    scores = np.empty(len(weights) + 1, np.float64)
    end = best_starts[0] = 0
    for story in range(len(starts) - 1):
        first, least = end, 0.0
        for term in range(starts[story], starts[story + 1]):
            score = (
                weights[term]
                * counts[term]
                * (1 + 30 / (30 + first_token[term] - first_token[starts[story]]))
            )
            if score > least:
                at = end
                while at > first and scores[at - 1] < score:
                    best[at], scores[at] = best[at - 1], scores[at - 1]
                    at -= 1
                best[at], scores[at] = first_token[term], score
                end = min(end + 1, first + _SEEDS)
                least = scores[end - 1] if end == first + _SEEDS else 0.0
        best_starts[story + 1] = end
    return best_starts, best[:end]
