from operator import mul

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.ingest.sentences import Speech
from sdsum.ingest.sentences.breaks import LONGEST_UNPUNCTUATED
from sdsum.ingest.spans import Recording, Span, span_of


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


def test_lines_of_chinese_are_clauses_unless_a_mark_soon_follows():
    assert formed(Span("河水上涨"), Span("涨了3%"), Span("道路封闭")) == ["河水上涨 涨了3% 道路封闭"]
    assert formed(Span("河水漫过\n了老"), Span("路，道路"), Span("封闭。")) == ["河水漫过了老路，道路封闭。"]


@pytest.mark.parametrize(
    "items",
    [
        ["河水漫过了老路", "球队赢得了比赛。"],
        ["the river rose", "the road closed", "the team won."],
        ["The river rose", "The team won."],
    ],
)
def test_long_pauses_end_sentences_before_a_lone_stop(items):
    assert formed(*(Span(item, 5 * n, 5 * n + 2) for n, item in enumerate(items))) == items


def test_a_hesitation_ends_nothing_where_other_pauses_have_marks():
    cues = ["河水漫过了老路。", "市长说这条道路", "明年才能修好。", "球队赢了。"]
    found = formed(*(Span(cue, 5 * n, 5 * n + 2) for n, cue in enumerate(cues)))
    assert found == [cues[0], cues[1] + cues[2], cues[3]]


def test_a_reporters_name_after_the_report_is_not_part_of_the_next_story():
    report = "Our correspondent Ann Lee saw it. It fell. Ann Lee in Fernley, a ship has sunk."
    assert formed(Span(report))[2:] == ["Ann Lee in Fernley,", "a ship has sunk."]
    unclear = Speech(Recording([[Span("Ann Lee, a baker, saw it. Well, it fell.")]]))
    assert len(unclear.sentences()) == 2
    assert [piece.text for piece in unclear.pieces()] == ["Ann Lee,", "a baker, saw it.", "Well, it fell."]


def test_a_story_may_start_at_a_piece_of_a_run_on_sentence():
    cues = [Span("Rain fell.", 0, 1), Span("the river rose", 1, 2.5), Span("and now sport", 2.5, 4)]
    speech = Speech(Recording([[*cues, Span("we won", 4, 5)], [Span("Yes.", 3, 4)]]))
    assert [piece.start_s for piece in speech.pieces()] == [0, 1, 2.5, 3, 4]
    parts = speech.cut_at_pieces([0, 2])
    assert [[(s.text, s.start_s, s.end_s) for s in part] for part in parts] == [
        [("Rain fell.", 0, 1), ("the river rose", 1, 2.5)],
        [("and now sport we won", 2.5, 5), ("Yes.", 3, 4)],
    ]
    assert speech.cut_at_times([2.5]) == parts


@pytest.mark.parametrize("fault", ["字幕由Amara.org社区提供", "Thanks for watching"])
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
