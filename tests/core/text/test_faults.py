import pytest

from sdsum_core import Summarizer
from sdsum_core.inputs import Stories
from sdsum_core.text import tokens
from sdsum_core.text.faults import Verdict, judge
from sdsum_core.text.folding import fold_all

A, B, C = "港口今天上午关闭。", "渔船已经全部回港。", "渡轮明天恢复运行。"


def verdicts(*stories):
    batch = Stories.of(stories)
    folded = fold_all(batch.texts)
    return [Verdict(verdict) for verdict in judge(folded, tokens.units(folded), batch.starts)]


@pytest.mark.parametrize(
    "line",
    [
        "字幕由Amara.org社区提供",
        "由 Amara.org 社群提供的字幕",
        "Subtitles by the Amara.org community",
        "請不吝點贊 訂閱 轉發 打賞支持明鏡與點點欄目",
        "中文字幕志愿者 某某",
        "字幕by某某",
        "字幕製作：某某",
        "（字幕：某某）",
        "本字幕由某某字幕组提供",
        "優優獨播劇場——YoYo Television Series Exclusive",
        "请订阅我的频道",
        "喜欢的话请点赞、订阅和分享！",
        "記得訂閱我們的頻道哦",
        "謝謝觀看，下次再見",
        "感谢观看！",
        "Thanks for watching!",
        "Thank you for watching, and don't forget to subscribe.",
        "Please like and subscribe.",
        "Subscribe to my channel for more videos",
        "Transcribed by https://example.org",
        "Captions by Example Media",
    ],
)
def test_credits(line):
    assert verdicts([A, line]) == [Verdict.SPEECH, Verdict.CREDITS]


@pytest.mark.parametrize(
    "line",
    [
        "",
        " ",
        "……",
        "♪♪",
        "[音乐]",
        "（掌聲）",
        "【音乐】[掌声]",
        "[Music]",
        " [BLANK_AUDIO]",
        "(upbeat music)",
        "<unk> <unk>",
        "*laughs*",
    ],
)
def test_no_speech(line):
    assert verdicts([A, line]) == [Verdict.SPEECH, Verdict.NO_SPEECH]


@pytest.mark.parametrize(
    "line",
    [
        "谢谢" * 12,
        "港口关闭以后" + "我们的" * 15,
        "the the the " * 5,
        A * 4,
        "so I think that " * 6 + "yes",
        "啊" * 40,
    ],
)
def test_a_loop_within_a_sentence(line):
    assert verdicts([A, line]) == [Verdict.SPEECH, Verdict.LOOP]


@pytest.mark.parametrize(
    "line",
    [
        "新规要求电视台为所有新闻节目提供字幕。",
        "字幕组负责人今天出庭受审。",
        "字幕由人工智能生成，引发了聋人团体的不满。",
        "该视频获得十万次点赞和转发。",
        "点赞和转发超过了十万次。",
        "报纸的订阅人数下降了一成。",
        "市长感谢观看比赛的球迷。",
        "The regulator said subtitles by broadcasters are often late.",
        "Subtitles by law must appear on all news.",
        "Two million people subscribe to the service.",
        "The charity Amara.org said that it has captioned a million videos this year alone.",
        "（音乐节）明天开幕。",
        "Music fills the harbour tonight.",
        "加油！加油！加油！",
        "No, no, no, no.",
        "预算是一百万，也就是 1,000,000 元。",
    ],
)
def test_real_speech_is_left_alone(line):
    assert verdicts([A, line]) == [Verdict.SPEECH] * 2


def test_a_loop_counts_once():
    S, L = Verdict.SPEECH, Verdict.LOOP
    assert verdicts([A, A, A, B]) == [S, L, L, S]
    assert verdicts([A, B, A, B, A, C]) == [S, S, L, L, L, S]
    assert verdicts([A, "港口今天上午關閉", B]) == [S, L, S]


def test_what_is_really_said_again_is_no_loop():
    S, R = Verdict.SPEECH, Verdict.SAID_BEFORE
    assert verdicts([A, B, C, A]) == [S, S, S, R]
    assert verdicts(["Yes.", "Yes.", "Yes."]) == [S, R, R]
    assert verdicts([A], [A]) == [S, S]


def test_faults_do_not_lengthen_the_summary():
    stories = Stories.of([[A, B, C], [A, B, *[C] * 50, "感谢观看"]])
    summaries = Summarizer(method="lead", ratio=0.3).summarize_stories(stories)
    assert summaries.texts == [A, A]
    assert summaries.word_counts[0] == summaries.word_counts[1]
