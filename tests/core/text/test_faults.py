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
    assert verdicts([B, line]) == [Verdict.SPEECH, Verdict.LOOP]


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


def test_no_copy_of_a_loop_is_speech():
    S, L = Verdict.SPEECH, Verdict.LOOP
    assert verdicts([A, A, A, B]) == [L, L, L, S]
    assert verdicts([A, B, A, B, A, B, C]) == [L] * 6 + [S]
    assert verdicts([A, B, A, A, A, C]) == [L, S, L, L, L, S]
    assert verdicts([B, A, A * 4, C]) == [S, L, L, S]
    assert verdicts([A, A, A, A[:5], B]) == [L, L, L, L, S]
    assert verdicts([A, A, A], [A]) == [L, L, L, S]


def test_speech_that_is_given_twice_keeps_its_first_copy():
    S, L = Verdict.SPEECH, Verdict.LOOP
    assert verdicts([A, B, A, B, A, C]) == [S, S, L, L, L, S]
    assert verdicts([A, "港口今天上午關閉", B]) == [S, L, S]


def published(*sentences):
    summary = Summarizer(method="lead", ratio=1).summarize(sentences)
    return summary.text, summary.flags


NEWS = "The valley line reopens on Monday after six months"
NEWS_ZH = "山谷铁路停运半年后周一恢复通车"


@pytest.mark.parametrize(
    ("line", "speech"),
    [
        (f"{NEWS} Please like and subscribe to our channel.", NEWS),
        (f"{NEWS}, don't forget to subscribe!", NEWS),
        (f"{NEWS}. Thanks for watching!", f"{NEWS}."),
        (f"{NEWS} Subtitles by the Amara.org community", NEWS),
        (f"{NEWS.upper()} CAPTIONS BY EXAMPLE MEDIA", NEWS.upper()),
        (f"Thank you for watching {NEWS}.", f"{NEWS}."),
        (f"Well… {NEWS} like and subscribe of repairs.", f"Well… {NEWS} of repairs."),
        (f"{NEWS_ZH}請不吝點贊 訂閱 轉發 打賞支持明鏡與點點欄目", NEWS_ZH),
        (f"字幕由Amara.org社区提供{NEWS_ZH}。", f"{NEWS_ZH}。"),
        (f"{NEWS_ZH}，记得订阅我们的频道哦", NEWS_ZH),
        (f"{NEWS_ZH}中文字幕志愿者 某某", NEWS_ZH),
        (f"{NEWS_ZH}谢谢观看", NEWS_ZH),
        (f"Don't forget to subscribe {NEWS}", NEWS),
        (f"{NEWS} If you enjoyed this video, please like and subscribe.", NEWS),
        (f"{NEWS} Please leave a like and subscribe to the channel for more videos like this.", NEWS),
        (f"{NEWS} Hit that subscribe button and ring the bell.", NEWS),
        (f"{NEWS} Subscribe for more videos.", NEWS),
        (f"{NEWS} See you in the next video.", NEWS),
        (f"Subs by www.example.org {NEWS}", NEWS),
        (f"{NEWS_ZH}感谢观看，欢迎订阅", NEWS_ZH),
        (f"{NEWS_ZH}别忘了订阅哦", NEWS_ZH),
        (f"明镜需要您的支持 欢迎订阅明镜{NEWS_ZH}", NEWS_ZH),
        (f"中文字幕志愿者 某某 {NEWS_ZH}", NEWS_ZH),
        (f"字幕by索兰娅{NEWS_ZH}", NEWS_ZH),
        (f"字幕製作：某某{NEWS_ZH}", f"某某{NEWS_ZH}"),
    ],
)
def test_a_credit_is_cut_from_the_speech_that_it_is_joined_to(line, speech):
    assert published(line) == (speech, ["credits"])


def test_a_loop_is_cut_from_the_speech_that_it_is_joined_to():
    assert published(NEWS_ZH + "谢谢" * 6) == (NEWS_ZH, ["repetition"])
    loop = "put the rest in the bowl"
    assert published(f"{NEWS} {loop}", loop, loop, loop) == (NEWS, ["repetition"])


@pytest.mark.parametrize(
    "line",
    [
        "Every video ends by asking viewers to like and subscribe.",
        'The sign read "please subscribe".',
        "Broadcasters must now provide captions by default.",
        "The tapes were transcribed by volunteers.",
        "She wrote to thank you for watching over her father all those years.",
        "He won the long final 6-4 6-4 6-4 6-4 6-4 on the hottest day of the year so far.",
        "Families subscribe for more channels than they watch.",
        "The site hides the subscribe button from children.",
        "本报欢迎订阅者来信。",
        "该片的字幕由电视台提供。",
        "他在视频结尾说：请大家点赞订阅。",
    ],
)
def test_news_of_credits_is_published_whole(line):
    assert published(line) == (line, [])


def test_what_is_really_said_again_is_no_loop():
    S, R = Verdict.SPEECH, Verdict.SAID_BEFORE
    assert verdicts([A, B, C, A]) == [S, S, S, R]
    assert verdicts(["Yes.", "Yes.", "Yes."]) == [S, R, R]
    assert verdicts([A], [A]) == [S, S]


def test_faults_do_not_lengthen_the_summary():
    stories = Stories.of([[A, B, C], [A, B, C, *["请把碗放在桌上"] * 50, "感谢观看"]])
    summaries = Summarizer(method="lead", ratio=0.3).summarize_stories(stories)
    assert summaries.texts == [A, A]
    assert summaries.word_counts[0] == summaries.word_counts[1]
