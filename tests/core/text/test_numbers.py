import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum_core import Model, Summarizer
from sdsum_core.text.folding import fold_all
from sdsum_core.text.numbers import with_digits
from sdsum_core.text.segmenting import Segmenter


def digits(text, every=False):
    return with_digits(fold_all([text]), every=every).string[:-1]


@pytest.mark.parametrize(
    ("spoken", "typed"),
    [
        ("上涨百分之零点五", "上涨0.5%"),
        ("百分之百", "100%"),
        ("二〇二四年九月十八日", "2024年9月18日"),
        ("一月八號", "1月8号"),
        ("三个人十年", "3个人10年"),
        ("两万五", "25000"),
        ("三点五亿元", "3.5亿元"),
        ("一亿二千万", "120000000"),
        ("1,200,000元", "1200000元"),
        ("Twenty-five per cent", "25 %"),
        ("two hundred and five", "205"),
        ("nineteen ninety-nine and twenty oh four", "1999 and 2004"),
        ("two point five million", "2.5 million"),
        ("one hundred thousand", "100000"),
    ],
)
def test_a_number_becomes_what_an_editor_would_type(spoken, typed):
    assert digits(spoken) == typed


@pytest.mark.parametrize(
    "text",
    [
        "一起去三峡",
        "十分",
        "千万不要",
        "一点一滴",
        "百姓",
        "十四五规划",
        "四五个",
        "no one",
        "a tent",
        "tenés",
    ],
)
def test_numerals_within_words_stay(text):
    assert digits(text) == text


@pytest.mark.parametrize(
    "spelling", ["1.2万", "一万二千", "一万二", "12,000", "twelve thousand", "12 thousand"]
)
def test_for_search_every_spelling_is_one(spelling):
    assert digits(spelling, every=True) == "12000"


def test_a_numeral_is_not_joined_to_the_digits_after_it():
    assert digits("周一9点和周三", every=True) == "周一9点和周3"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from("0001259"), min_size=1, max_size=12).map(lambda figures: int("".join(figures)))
)
def test_it_reads_what_cn2an_spells(number):
    assert digits(f"共{cn2an.an2cn(number)}人", every=True) == f"共{number}人"


def test_ranking_treats_spellings_alike_and_rouge_does_not():
    typed = ["菜价8号上涨了0.5%。", "市场有25家商户。", "其中25家说0.5%不算多。", "供应充足。"]
    spoken = [
        "菜价八号上涨了百分之零点五。",
        "市场有二十五家商户。",
        "其中二十五家说百分之零点五不算多。",
        typed[3],
    ]
    summarizer = Summarizer(Model.builtin().with_parts({"segmenter": Segmenter()}), ratio=0.4)
    first, second = summarizer.summarize_batch([typed, spoken], [typed[:1]] * 2)
    assert (first.indexes, first.scores) == (second.indexes, second.scores)
    assert second.text == "".join(spoken[index] for index in second.indexes)
    assert second.rouge["rouge_1_f"] < first.rouge["rouge_1_f"]
