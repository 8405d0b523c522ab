import re
import unicodedata
from collections import Counter

import numpy as np
import opencc
import pytest
import rjieba
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum_core.text import tokens
from sdsum_core.text.chinese_words import within_words
from sdsum_core.text.folding import fold_all
from sdsum_core.text.index import KeyIndex, short_keys
from sdsum_core.text.joining import join_sentences, join_words
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Terms

TW2S = opencc.OpenCC("tw2s")
ALPHABET = st.sampled_from(
    "颱風台风著顯乾隆燥，。！（）… \n\r_-.%ABCabcİΣ０１9①ﬁé\u0301𠀀あ😀"
) | st.characters(min_codepoint=1, codec="utf-8")
TEXTS = st.lists(st.text(ALPHABET, max_size=25), max_size=5)
quick = settings(derandomize=True, deadline=None, max_examples=150)


def plain_fold(text):
    return TW2S.convert(unicodedata.normalize("NFKC", text).lower())


def spelled(folded, found):
    flat = [folded.string[begin:end] for begin, end in zip(found.begins, found.ends, strict=True)]
    return [flat[begin:end] for begin, end in zip(found.starts, found.starts[1:], strict=False)]


@quick
@given(TEXTS)
def test_folding_1_cuts_text_as_the_libraries_do(texts):
    folded, plain = fold_all(texts, 1), [plain_fold(text) for text in texts]
    unit = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
    assert spelled(folded, tokens.units(folded)) == [unit.findall(text) for text in plain]
    words = [[word for word in rjieba.cut(text) if re.match(r"[\w\u3400-\u9fff]", word)] for text in plain]
    assert spelled(folded, Segmenter(folding=1).words(folded)) == words


@quick
@given(TEXTS)
def test_a_batch_is_cut_as_each_text_alone_would_be(texts):
    def words(texts):
        folded = Segmenter().for_ranking(fold_all(texts))
        return spelled(folded, Segmenter().words(folded))

    assert words(texts) == [words([text])[0] for text in texts]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Новый мост", ["новый", "мост"]),
        ("Aydoğanlı's CAFE\u0301 in İzmir, up 3.5%.", ["aydoğanlı", "s", "café", "in", "izmir", "up", "3.5"]),
        ("Müller访问了café", ["müller", "访问", "了", "café"]),
        ("नया पुल", ["नया", "पुल"]),
        ("成效顯著", ["成效显着"]),
        ("a" * 300 + "台风", ["a" * 300, "台风"]),
    ],
)
def test_a_word_in_any_alphabet_is_one_word(text, words):
    folded = fold_all([text])
    assert spelled(folded, Segmenter().words(folded)) == [words]


NEWS = (
    "镇长沈国中到码头迎接托林肯，两人参观了茶园和新的灌溉系统。气象台说台风海桐将于明天夜间在东部沿海登陆，"
    "渡轮全部停航。他买了t恤去唱卡拉ok，年来高达的龘靐鱻销量不错。研究生命起源的南京市长江大桥"
)
PIECES = st.builds(lambda at, size: NEWS[at : at + size], st.integers(0, len(NEWS)), st.integers(1, 12))


@quick
@given(st.lists(PIECES | st.sampled_from(["60", "\n"]), max_size=8).map("".join))
def test_chinese_is_cut_where_rjieba_cuts_it(text):
    folded = fold_all([text])
    theirs = np.ones(len(folded.codes), bool)
    theirs[np.cumsum([0, *map(len, rjieba.cut(folded.string))])[:-1]] = False
    han = folded.codes >= 0x3400
    assert within_words(folded.codes)[han].tolist() == theirs[han].tolist()


def test_text_after_a_nul_is_kept():
    assert fold_all(["颱風\0來襲"]).string == "台风 来袭\n"


def test_keys_are_those_that_stored_models_hold():
    keys = tokens.keys_of(["台风", "颱風", "Storm"])
    assert keys.tolist() == [0x62E968FC015C641A, 0x62E968FC015C641A, 0x0BB13B0313CD11B8]
    assert tokens.bigrams(keys, np.array([0, 3]))[0][1] == 0xAE7885C2385918B5


@pytest.mark.parametrize("library", ["rjieba", "jieba"])
@pytest.mark.parametrize(
    "dictionary",
    ["南澳漁港\n", "南澳渔港 500 ns\r\n", "\n南澳渔港\t500\n\n", "南澳渔港 ns", "南澳渔港,500,ns"],
)
def test_a_user_dictionary_keeps_a_word_whole_in_either_script(library, dictionary):
    folded = fold_all(["南澳漁港今天关闭"])
    assert spelled(folded, Segmenter(library, dictionary).words(folded)) == [["南澳渔港", "今天", "关闭"]]
    assert spelled(folded, Segmenter().words(folded)) == [["南澳", "渔港", "今天", "关闭"]]


@quick
@given(st.lists(st.lists(st.lists(st.integers(0, 9), max_size=8), max_size=4), max_size=4))
def test_terms_count_like_counters(stories):
    sentences = [sentence for story in stories for sentence in story]
    keys = np.array([key for sentence in sentences for key in sentence], np.uint64)  # all in one slot
    starts = np.cumsum([0, *map(len, sentences)]), np.cumsum([0, *map(len, stories)])
    terms = Terms.of(keys, *starts)
    for number, story in enumerate(stories):
        own = slice(*terms.starts[number : number + 2])
        counts = Counter(key for sentence in story for key in sentence)
        assert list(zip(terms.keys[own], terms.counts[own], strict=True)) == list(counts.items())
    for number, sentence in enumerate(sentences):
        own = slice(*terms.bags.starts[number : number + 2])
        assert dict(zip(terms.keys[terms.bags.terms[own]], terms.bags.counts[own], strict=True)) == Counter(
            sentence
        )
    assert terms.counts_in(keys, starts[0][starts[1]]).tolist() == terms.counts.tolist()


@pytest.mark.parametrize("rows", [[], [0, 1, 2, 3], [0, 2, 3], [3, 3, 0, 1]])
def test_taken_texts_keep_their_tokens_and_places(rows):
    texts = ["港口", "", "a bridge.", "5G"]
    folded = fold_all(texts)
    taken, wanted = (
        tokens.units(folded).take(np.array(rows, int)),
        [["港", "口"], [], ["a", "bridge"], ["5G"]],
    )
    spelled = [unit for row in rows for unit in wanted[row]]
    assert taken.lengths.tolist() == [len(wanted[row]) for row in rows]
    assert folded.as_written(taken.begins, taken.ends) == spelled
    assert taken.keys.tolist() == tokens.keys_of(spelled).tolist()


@pytest.mark.parametrize("size", [0, 1, 4, 2500])
def test_an_index_finds_its_keys_and_no_others(size):
    keys = np.sort(tokens.keys_of([f"w{n}" for n in range(2 * size)]))
    index = KeyIndex(short_keys(keys[::2]))
    assert index.rows(keys[::2].copy()).tolist() == list(range(size))
    assert set(index.rows(np.append(keys[1::2], np.array([0, 2**64 - 1], np.uint64)))) == {-1}


@pytest.mark.parametrize(
    ("sentences", "joined"),
    [
        (["港口关闭。", "渔船回港。"], "港口关闭。渔船回港。"),
        (["他说：“关闭。”", "渔船回港"], "他说：“关闭。”渔船回港"),
        (["港口关闭", "渔船回港"], "港口关闭 渔船回港"),
        (["It closed.", "Boats came in. ", "好。"], "It closed. Boats came in. 好。"),
        ([], ""),
    ],
)
def test_sentences_are_joined_so_that_they_can_be_told_apart(sentences, joined):
    assert join_sentences(sentences) == joined


def test_chinese_words_gain_no_spaces():
    assert join_words(["新的", " 5G", "基站", "，", "now", "open", "."]) == "新的5G基站，now open."
