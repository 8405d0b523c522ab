import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum_core import Summarizer
from sdsum_core.inputs import Stories
from sdsum_core.text.script import HAN

NEWS = "The harbour board has closed the northern ferry terminal after a crane collapsed on to the pier."
NEWS_ZH = "今天上午，柳溪大桥正式通车，两岸居民过江只要五分钟。"


def title(*sentences):
    return Summarizer().titles(Stories.of([sentences]))[0]


def test_a_long_sentence_is_cut_between_phrases():
    assert title(NEWS) == "Harbour board has closed the northern ferry terminal"
    assert title(NEWS.upper()) == "HARBOUR BOARD HAS CLOSED THE NORTHERN FERRY TERMINAL"


def test_a_chinese_title_leaves_out_the_time_and_the_source():
    assert title("据本地电台报道，" + NEWS_ZH).startswith("柳溪大桥正式通车")


@pytest.mark.parametrize(
    "opening",
    [
        ["Good evening, and welcome to the six o'clock news.", "I'm Dana Holt."],
        ["We begin tonight in the north of the country."],
        ["Our transport correspondent Dana Holt has been following the story."],
        ["The BBC's Dana Holt is at the northern ferry terminal."],
        ["Dana Holt reports from the northern ferry terminal."],
        ["Dana Holt is at the northern ferry terminal with the details."],
        ["Dana Holt has the story."],
        ["The BBC's Dana Holt travelled to the northern ferry terminal."],
        ["It's a story that we've been following all day."],
        ["Hello.", "Welcome back.", "Thank you, Dana.", "Now to the harbour.", "Stay with us."],
    ],
)
def test_english_studio_talk_is_no_title(opening):
    assert title(*opening, NEWS) == title(NEWS)


@pytest.mark.parametrize(
    "opening",
    [
        ["各位观众晚上好，欢迎收看晚间新闻，我是林小雨。"],
        ["聽眾朋友大家早安,現在是臺北時間早上八點。"],
        ["下面请看本台记者从柳溪大桥发回的报道。"],
        ["接下来关注一条交通方面的消息。"],
    ],
)
def test_chinese_studio_talk_is_no_title(opening):
    assert title(*opening, NEWS_ZH).startswith("柳溪大桥正式通车")


def test_studio_talk_is_left_out_of_unpunctuated_speech():
    assert title("各位观众晚上好 柳溪大桥正式通车 请看记者的报道") == "柳溪大桥正式通车"
    speech = NEWS.lower().rstrip(".") + " our transport correspondent dana holt was there when it fell"
    assert title(speech) == "Harbour board has closed the northern ferry terminal"


def test_news_about_reporters_is_no_hand_over():
    assert title("A court has freed a reporter.") == "Court has freed a reporter"


def test_news_of_thanks_and_farewells_is_no_greeting():
    assert title("Fernley says goodbye to its last tram.") == "Fernley says goodbye to its last tram"
    assert title("Mayor thanks the lifeboat crew.") == "Mayor thanks the lifeboat crew"


def test_a_link_is_titled_by_what_it_says_of_the_programme():
    assert title("That's all from us for now.", "Goodbye.") == "That's all from us for now"
    assert title("各位听众，晚上好。", "今天的新闻就播送到这里。") == "今天的新闻就播送到这里"


@pytest.mark.parametrize(
    "link", ["Good evening, everyone.", "Thank you, Dana.", "Dana Holt reports.", "各位观众晚上好。"]
)
def test_a_greeting_or_hand_over_alone_has_no_title(link):
    assert title(link) == ""
    assert Summarizer().titles(Stories.of([[link], [NEWS]])) == ["", title(NEWS)]


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (
            "The board of elections on the islands has announced that Mayor Ann Lee has won a third term.",
            "Mayor Ann Lee has won a third term",
        ),
        (
            "now get ready for something odd because divers have discovered a Roman ship in the harbour",
            "Divers have discovered a Roman ship in the harbour",
        ),
        (
            "Two separate teams of doctors have concluded that salty food raises the risk of strokes.",
            "Salty food raises the risk of strokes",
        ),
    ],
)
def test_a_title_may_be_a_clause_within_a_sentence(story, expected):
    assert title(story) == expected


@pytest.mark.parametrize("case", [str, str.lower])
def test_initials_are_no_pronouns(case):
    story = ["The US has banned a dye in sweets.", "Makers have a year to comply."]
    assert title(*map(case, story)).lower() == "us has banned a dye in sweets"


def test_a_title_is_not_about_somebody_whom_the_story_has_yet_to_introduce():
    made = title(
        "A coin found by a ten-year-old boy has been dated to the reign of a Saxon king.",
        "Tobin Marsh spotted the coin while digging in the garden in Fernley.",
    )
    assert made.startswith("Coin found by a ten-year-old boy has been dated")


def test_inventions_are_no_title():
    assert title(*["请把鸡蛋放进碗里"] * 5, "柳溪大桥正式通车谢谢观看") == "柳溪大桥正式通车"
    assert title("[music]") == title() == ""


def test_brackets_and_signs_at_the_ends_are_kept():
    assert title("《柳溪县志》正式出版。") == "《柳溪县志》正式出版"
    assert title("柳溪菜价上涨百分之五。") == "柳溪菜价上涨百分之五"
    assert title('The mayor called the plan "reckless."') == 'Mayor called the plan "reckless."'


PIECES = st.sampled_from(
    "大桥 通车 的 总统 二零二四 百分之五 ， 。 《 》 … 大家好 "
    "the| has| bridge| after| and| twenty| O'Neil| \"| --| é 5% 𠀀".split()
)
STORIES = st.lists(st.lists(st.lists(PIECES, max_size=50).map("".join), max_size=4), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(STORIES)
def test_a_title_is_a_short_stretch_of_its_story_whatever_the_batch(stories):
    stories = [[sentence.replace("|", " ") for sentence in story] for story in stories]
    summarizer = Summarizer(method="lead")
    for story, summary in zip(stories, summarizer.summarize_batch(stories), strict=True):
        alone = summarizer.summarize(story)
        assert (summary.title, summary.keywords) == (alone.title, alone.keywords)
        assert bool(summary.title) == bool(summary.text) or (summary.text and "大家好" in "".join(story))
        han = len(re.findall(f"[{HAN}]", summary.title))
        assert han <= 40 if han else len(summary.title.split()) <= 14
        if not summary.flags:
            assert all(
                part.lower() in "\n".join(story).lower() for part in [summary.title, *summary.keywords]
            )
