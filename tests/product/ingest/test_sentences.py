from operator import mul

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.ingest.breaks import LONGEST_UNPUNCTUATED
from sdsum.ingest.sentences import Speech
from sdsum.ingest.speech import Recording, Span, span_of


def formed(*spans):
    return [sentence.text for sentence in Speech(Recording([spans])).sentences()]


def spoken(script, pause=0.7):
    """Each word takes 0.3 s, and a slash is a pause."""
    words, time = [], 0
    for word in script.split():
        if word != "/":
            words.append(Span(word, time, time + 0.3))
        time += pause if word == "/" else 0.3
    return span_of(words)


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Lee met Mr. J. K. Wu in St. Louis.| They spoke.",
        "The U.S. Senate met at 9 a.m. in the U.S.| It rose 3.5 points at No. 10.| So did I.| Fine",
        '"Why?" she asked.| "Stop!"| He left... and came back...| Then it rained.',
        "rain fell.| it froze.| see example.com now",
        "Vraiment ?| Oui !| Bien.",
        "他说：“明天停课。”|“真的吗？！”|涨了３．５%，约3.5元。|没有句号",
        "新的 iPhone 15 上市了.|颱風來了!|好",
    ],
)
def test_stops(marked):
    assert formed(Span(marked.replace("|", ""))) == [part.strip() for part in marked.split("|")]


def test_pauses_end_sentences_only_where_punctuation_is_lacking():
    assert formed(spoken("the river rose / and the road closed")) == ["the river rose", "and the road closed"]
    assert formed(spoken("The river rose / and the road closed.")) == ["The river rose and the road closed."]
    assert formed(spoken("今天 全市 下雨 / 明天 转晴")) == ["今天全市下雨", "明天转晴"]


def test_a_fragment_takes_a_longer_pause():
    assert formed(spoken("well / the river rose")) == ["well the river rose"]
    assert formed(spoken("well / the river rose", pause=1.2)) == ["well", "the river rose"]


def test_one_stop_at_the_end_does_not_make_a_long_stretch_punctuated():
    clause = " ".join(f"w{n}" for n in range(20))
    assert formed(spoken(f"{clause} / {clause} / {clause}.")) == [clause, clause, clause + "."]


def test_long_speech_without_pauses_is_cut_between_cues_or_words():
    cues = [
        "今天上午市政府召开了新闻发布会",
        "介绍地铁五号线的建设情况",
        "全线一共设有二十四座车站",
        "预计每天运送乘客四十万人次",
    ]
    cues += ["票价仍然按照里程计算", "老年人可以免费乘坐"]
    assert formed(*map(Span, cues)) == [" ".join(cues[:2]), " ".join(cues[2:])]
    pieces = formed(Span("图书馆" * 70))
    assert all(
        piece == "图书馆" * (len(piece) // 3) and len(piece) <= LONGEST_UNPUNCTUATED for piece in pieces
    )


@pytest.mark.parametrize("fault", ["字幕由Amara.org社区提供", "[Music]", "Thanks for watching"])
def test_what_nobody_said_is_not_mixed_into_speech(fault):
    assert formed(Span("今天下雨"), Span(fault), Span("明天转晴。")) == ["今天下雨", fault, "明天转晴。"]


@pytest.mark.parametrize(
    ("script", "time", "first"),
    [
        ("The river rose. The road was closed for the day.", 1.6, 3),  # moves to the stop
        ("word " * 12 + "/" + " word" * 12, 5.0, 12),  # or to the pause
        ("word " * 24, 3.0, 10),  # or stays
        ("The river rose.", 60, 3),
        ("/ / / / / / / The river rose.", 0, 0),
    ],
)
def test_a_boundary_meets_the_best_break_nearby(script, time, first):
    assert (
        sum(len(s.text.split()) for s in Speech(Recording([[spoken(script)]])).cut_at_times([time])[0])
        == first
    )


TEXTS = st.builds(mul, st.text("ab Z1台风。，.?“”「\"'…-\n😀", max_size=8), st.sampled_from([1, 1, 20]))
TIMES = st.none() | st.integers(0, 40)
WORDS = st.lists(st.builds(Span, TEXTS, TIMES, TIMES, st.sampled_from([None, "A", "B"])), max_size=2)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(st.builds(Span, TEXTS, TIMES, TIMES, words=WORDS), max_size=3),
    st.lists(st.integers(0, 50), max_size=3),
)
def test_no_character_is_lost_doubled_or_moved(spans, times):
    sentences = [s for part in Speech(Recording([spans])).cut_at_times(sorted(times)) for s in part]
    assert "".join("".join(s.text for s in sentences).split()) == "".join(
        "".join(s.text for s in spans).split()
    )
    assert all(s.text and (s.start_s is None or s.start_s <= s.end_s) for s in sentences)
