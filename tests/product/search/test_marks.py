import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.search.hits import Hit
from sdsum.search.queries import Query
from sdsum.search.terms import sentence_terms


def marked(query, text):
    hit = Hit(Query(query), {"transcript": [{"text": text, "start_s": 0, "sentence_index": 0}]})
    return [text[start:end] for moment in hit.moments for start, end in moment.spans]


def test_terms_are_characters_and_words_with_their_stems():
    (terms,) = sentence_terms(["颱風來，雨 Cafés 3.5級"])
    assert terms.split() == "台 风 来 | 雨 cafes cafe* 3.5 级".split()


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("台风", "……㈱颱風來了，颱風很強", ["颱風", "颱風"]),
        ("王建国", "建国路上的王建国", ["王建国"]),
        ("王建国", "建国路", ["建国"]),
        ("雨", "大雨，雨水", ["雨", "雨"]),
        ("唐纳德•特纳", "会见唐纳德·特纳。", ["唐纳德·特纳"]),
        ("library cafe", "Straße: LIBRARIES, a Café, no cafeteria", ["LIBRARIES", "Café"]),
        ("cafe", "Un cafe\u0301 noir", ["cafe\u0301"]),
        ('"harbour bridge"', "The harbour's Harbour-Bridge", ["Harbour-Bridge"]),
        ('"ai系统"', "启用ＡＩ 系统", ["ＡＩ 系统"]),
        ("12", "120人，12人，3.12米", ["12"]),
        ("120家", "共有一百二十家工厂和两家店", ["一百二十家"]),
        ("十二号", "第12号台风", ["12号"]),
        ("25", "About twenty-five people", ["twenty-five"]),
    ],
)
def test_marks(query, text, expected):
    assert marked(query, text) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    *[st.text(st.sampled_from('颱台风一十万点2.,a éßİ…㈱·・ー\n\0"“”*\u0301ａ𠮷'), min_size=1, max_size=12)]
    * 2
)
def test_any_query_gives_marks_that_are_in_order_and_within_the_text(query, text):
    if query.strip():
        spans = Hit(Query(query), {"transcript": [{"text": text}]}).spans(text)
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(set(edges)) and all(0 <= edge <= len(text) for edge in edges)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("一二两五零十百万点分之个，", min_size=1, max_size=8), st.data())
def test_any_part_of_a_sentence_is_among_its_terms_and_is_marked(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    part = text[start : data.draw(st.integers(start + 1, len(text)))]
    indexed = " ".join(sentence_terms([text])[0].split())
    for word in Query(f'"{part}"').words:
        assert any(f" {' '.join(form)} " in f" {indexed} " for form in word.forms)
        assert marked(f'"{part}"', text)
