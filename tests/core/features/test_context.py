import numpy as np
import pytest

from sdsum_core.batch import Batch
from sdsum_core.features import context
from sdsum_core.features.cues import find_cues
from sdsum_core.features.mentions import introductions
from sdsum_core.features.stems import stem_numbers, stem_table
from sdsum_core.inputs import Stories
from sdsum_core.text.index import KeyIndex
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.tokens import keys_of


def batch_of(*stories):
    return Batch.of(Stories.of(stories), Segmenter())


@pytest.mark.parametrize("case", [str.lower, str.upper, str])
@pytest.mark.parametrize(
    ("text", "surely"),
    [
        ("He denies the charge.", 1),
        ("“But the ferry stayed in port.”", 1),
        ("As a result, the ferry stayed in port.", 1),
        ("This morning the ferry stayed in port.", 0),
        ("Hebden's ferry stayed in port.", 0),
        ("The mayor also closed the quay.", 0.7),
        ("他們認為渡輪應該停航。", 1),
        ("也门的港口今天关闭。", 0),
        ("据悉，该公司将停航。", 0.7),
        ("港务局当天关闭了码头。", 0.7),
        ("渡轮应该停航。", 0),
    ],
)
def test_openings_that_refer_back(case, text, surely):
    assert context.refers_back(batch_of([case(text)])).tolist() == [surely]


@pytest.mark.parametrize(
    ("text", "is_hand_over"),
    [
        ("Ada Fenn reports.", True),
        ("OUR HARBOUR CORRESPONDENT, ADA FENN, IS ON THE QUAY.", True),
        ("Ada Fenn told me more.", True),
        ("Here's Ada Fenn.", True),
        ("I'm Ada Fenn.", True),
        ("I'm told that the quay is shut.", False),
        ("Still to come, the price of herring.", True),
        ("Ada Fenn with that report.", True),
        ("The quay is shut, as I heard from Tom Reed.", True),
        ("The mayor sent a letter with details of the plan.", False),
        ("我们来连线正在港口的记者。", True),
        ("A reporter was hurt when the quay gave way.", False),
        ("The quay gave way, according to reports.", False),
        ("记者在港口看到，渔船已经回港。", False),
    ],
)
def test_hand_overs(text, is_hand_over):
    assert context.hands_over(batch_of([text])).tolist() == [is_hand_over]


def test_greetings_and_links():
    cues = find_cues(
        batch_of(["Good evening.", "下面来看天气。", "本台记者林岸报道。", "The evening ferry is good."])
    )
    assert cues.studio_talk.tolist() == [True, True, True, False]


def test_links_that_open_a_sentence():
    texts = [
        "Next to Fernley, where it rains.",
        "TO FERNLEY NOW.",
        "To save money, it shut.",
        "It is next to us.",
    ]
    assert context.links(batch_of(texts)).tolist() == [True, True, False, False]


def test_sentences_in_the_first_or_second_person():
    texts = ["So we ran.", "The US said no.", "我们很高兴。", "我国港口关闭。"]
    assert context.is_personal(batch_of(texts)).tolist() == [True, False, True, False]


def test_a_sentence_continues_one_with_no_full_stop_in_its_own_story():
    batch = batch_of(["the ferry was", "late again.", "“It sank.”", "Nobody was"], ["A new story."])
    assert context.continues(batch).tolist() == [False, True, False, False, False]


@pytest.mark.parametrize("case", [str.lower, str.upper, str])
@pytest.mark.parametrize(
    ("earlier", "text", "shortens"),
    [
        ("The harbour bridge is open.", "The bridge was shut in March.", True),
        ("A ferry is late.", "The ferry sailed at noon.", True),
        ("Ada Fenn is mayor.", "Fenn said that it rains.", True),
        ("Today the pope is here.", "The pope was ill in March.", False),
        ("A bridge is open.", "The bridge at Fernley is shut.", False),
        ("A ferry is late.", "The bridge was shut in March.", False),
        ("It rains in Fernley.", "Fernley is under water.", False),
    ],
)
def test_subjects_that_shorten_an_earlier_mention(case, earlier, text, shortens):
    batch = batch_of([case(earlier), case(text)])
    idf = np.where(np.isin(batch.terms.keys, keys_of(["ada", "fenn", "fernley"])), 9.0, 1.0)
    assert introductions(batch, idf, batch.bigrams()).tolist() == [-1, 0 if shortens else -1]


@pytest.mark.parametrize(
    ("text", "introduction"),
    [
        ("林岸舟表示，大桥很安全。", 1),
        ("林岸舟还强调，大桥很安全。", 1),
        ("警方表示，大桥很安全。", -1),  # known to all
        ("周海棠表示，大桥很安全。", -1),  # not named before
        ("据青屿社说，大桥很安全。", -1),
    ],
)
def test_a_chinese_speaker_is_traced_to_the_sentence_that_names_them(text, introduction):
    batch = batch_of(["据青屿社报道，警方封了桥。", "港务局长林岸舟到了现场。", text])
    idf = np.where(np.isin(batch.terms.keys, keys_of(["警方"])), 1.0, 9.0)
    assert introductions(batch, idf, batch.bigrams()).tolist() == [-1, -1, introduction]


def test_sentences_that_only_say_who_spoke():
    texts = ["港务局长林岸舟说。", "大桥很安全，林岸舟说。", "林岸舟将发表演说。", "林岸舟对记者表示："]
    assert context.only_attributes(batch_of(texts)).tolist() == [True, False, False, True]


def test_quotations_that_name_no_speaker():
    batch = batch_of(["“It is safe.", "We checked.”", "“It is safe,” said Fenn.", "Fenn said, “It is open.”"])
    assert context.only_quotes(batch, context.quotations(batch)[1]).tolist() == [True, False, False, False]


def test_questions():
    texts = ["Will it open?", "“为什么？”", "大桥会开吗", "It will open.", "“Why?” he asked."]
    assert context.asks(batch_of(texts)).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("marks", ["“”", "「」", "『』", "《》", '""', "‘’"])
def test_a_quotation_holds_its_sentences_together(marks):
    left, right = marks
    story = [
        f"One {left}two.",
        "Three.",
        f"Four.{right}",
        f"The {left}five{right} isn’t the workers’.",
        f"{left}Six.",
    ]
    first, last, unmatched = context.quotations(batch_of(story, [f"Seven.{right}"]))
    assert (first.tolist(), last.tolist()) == ([0, 0, 0, 3, 4, 5], [2, 2, 2, 3, 4, 5])
    assert unmatched.tolist() == [False, False, False, False, True, True]


def test_words_of_one_stem_share_a_number_within_a_story():
    batch = batch_of(["Voters voted, 港口 votes."], ["They vote."])
    keys, stems = stem_table([batch])
    terms, numbers = stem_numbers(batch, KeyIndex(keys), stems)
    assert terms.tolist() == [0, 1, 3, 4, 5]
    assert np.array_equal(numbers, [0, 1, 1, 2, 3])
