import pytest

from sdsum_core import Model, Summarizer
from sdsum_core.text.segmenting import Segmenter


def keywords(*sentences, folding=2):
    model = Model.builtin().with_parts({"segmenter": Segmenter(folding=folding)})
    return Summarizer(model, method="lead").summarize(sentences).keywords


@pytest.mark.parametrize("folding", [1, 2])
def test_a_name_is_whole_however_the_segmenter_cuts_it(folding):
    found = keywords(
        "厂长韦海平和客商卡林森今天签约。",
        "卡林森参观了车间，韦海平到门口送行。",
        "韦海平说，卡林森明年还会再来。",
        folding=folding,
    )
    names = {"韦海平", "卡林森"}
    assert names <= set(found)
    assert not [word for word in found for name in names if word in name and word != name]


def test_a_foreign_name_is_whole_even_if_it_is_said_once():
    assert {"布林肯", "谭德塞"} <= set(keywords("昨晚布林肯致电谭德塞。"))


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_english_names_and_compounds_are_whole_in_any_case(case):
    story = [
        "Marta Velkovic has opened a seed bank in Hong Kong.",
        "The seed bank holds drought-proof rice, Velkovic told Sean O'Malley.",
    ]
    found = keywords(*map(case, story))
    assert set(map(case, ["Marta Velkovic", "seed bank", "Hong Kong", "drought-proof"])) <= set(found)
    assert not {word.lower() for word in found} & {"marta", "hong", "kong", "seed", "proof", "malley"}


@pytest.mark.parametrize("folding", [1, 2])
def test_a_word_is_not_cut_at_an_accent(folding):
    found = keywords("The façade of the café fell.", "A piñata hung in the café.", folding=folding)
    assert {"façade", "café", "piñata"} <= set(found) <= {"façade", "café", "piñata", "fell", "hung"}


def test_words_of_an_unknown_language_stay_apart():
    assert {"паром", "порт"} <= set(keywords("Вчера паром покинул порт."))


@pytest.mark.parametrize("folding", [1, 2])
def test_numbers_dates_and_fillers_are_no_keywords(folding):
    chinese = "那么其实十二号星期三反正茶叶基本上是百分之三点五，也就是说两千多吧"
    english = "Well um on Tuesday we couldn't, twenty five of the 2024 ferries, you know"
    assert keywords(chinese, folding=folding) == ["茶叶"]
    assert keywords(english, folding=folding) == ["ferries"]


def test_keywords_keep_their_spelling_where_folding_changes_the_length():
    found = keywords("Well… the ﬁshing, the Cafe\u0301 in ＫＥＥＬＵＮＧ… 百分之五 颱風")
    assert set(found) == {"ﬁshing", "Cafe\u0301", "ＫＥＥＬＵＮＧ", "颱風"}


def test_a_number_stays_in_a_name():
    assert keywords("今天下午，三号线的六公里。") == ["三号线"]


def test_a_measure_word_stays_with_its_number():
    assert "蛙泳" in keywords("她夺得二百米蛙泳冠军。")


def test_spoken_fillers_and_rough_amounts_are_no_keywords():
    assert keywords("说白了，无论如何，一般来讲，上千人，近百家，好几十块，礼拜五，猪肉。") == ["猪肉"]
    assert keywords("Anyway, a quarter of the eggs, on the twelfth, kinda twice.") == ["eggs"]


def test_a_place_or_storm_keeps_the_word_for_its_kind():
    assert {"Storm Zelvana", "Marnwick Bay"} <= set(keywords("Storm Zelvana has flooded Marnwick Bay."))
    assert "白沙村" in keywords("专家考察白沙村。")


def test_the_subject_comes_first_although_the_summary_has_it():
    found = keywords(
        "Voltrix has closed its shipyard.",
        "Welders left the canteen.",
        "Apprentices blame the pension scheme.",
    )
    assert found[0] == "Voltrix"


def test_a_plural_is_no_second_keyword():
    found = keywords("The gang robbed a ferry.", "Rival gangs fled.", "The gang hid from those gangs.")
    assert len({"gang", "gangs"} & set(found)) == 1


@pytest.mark.parametrize(
    "hand_over", ["Our correspondent Ilka Zornby was there.", "Ilka Zornby spoke to the crew."]
)
def test_the_reporter_is_no_keyword(hand_over):
    found = keywords(
        "A crane has collapsed on to the northern ferry terminal in the harbour of a fishing town.",
        hand_over,
        "Divers, engineers, welders and insurers inspected the pier, the cables and the warehouse.",
    )
    assert "Ilka Zornby" not in found
    assert "crane" in found
