"""What was not said leaves the text, and what was said never does."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.ingest.sentences import Speech
from sdsum.ingest.text import letters
from tests.product.ingest.transcript_samples import recordings, sentences, texts, timed, vtt


def said(*cues, **timing):
    return texts(vtt(*cues, **timing), ".vtt")


@pytest.mark.parametrize(
    "cue",
    [
        "{\\an8\\i1}Rain\\Nfell\\htoday.",
        "Rain\\nfell<br/>today.",
        "{y:i}Rain[br]fell {b}today{/b}.",
        "&lt;i&gt;Rain&lt;/i&gt;&nbsp;fell&amp;#32;today.",
        "Ra\u200bin\u00a0fell to\u00adday.\x07",
        "Rain f\\u0065ll today.",
        "<|en|><|0.00|>Rain fell today.<|2.00|>",
        "[_BEG_] Rain fell today.[_TT_100]",
        "<en><US><asr><0.00> Rain fell today.",
        "language English<asr_text>Rain fell today.",
        "<s> Rain <unk> fell [noise] %HESITATION to@@ day . </s>",
        "▁Rain▁fell▁today.",
        "🎼Rain fell today.😡🤧",
        "[BLANK_AUDIO] Rain fell today.",
        "♪ Rain fell today. ♪",
        "< | en | > < | S pe ech | >Rain <hes> fell|today.😄",
        "(waves crash) Rain fell today. (GULLS CRY)",
        "[MUSIC PLAYING] Rain fell (laughs) today.",
        "(door rattling)\nRain fell [ INAUDIBLE ] today. *applause*",
    ],
)
def test_marks_and_escapes_are_not_speech(cue):
    assert said(cue) == ["Rain fell today."]


@pytest.mark.parametrize(
    "cues",
    [
        ["The WHO (World Health Organization) agreed.", "The fair (music and dance) opens."],
        ["(I can't hear you.)", "He said it [the bridge] was safe."],
        ["Open C:\\new now.", "AT&T won R&D prizes.", "3 < 4 & 5 > 2."],
        ["Breaking: rain fell.", "Tonight: floods.", "Tonight: more floods."],
        ["Ukraine: the war goes on.", "Gaza: talks resume.", "Ukraine: more aid arrives."],
        [">> ANN: Hello.", "Paris: A city in the rain."],
        ["AND THEN HE SAID: GO HOME.", "WARNING: ROADS ARE ICY."],
        ["市长说：今天停课。", "市长说：明天复课。", "注意：路面结冰。"],
        ["新华社（北京）报道。", "音乐节（第三届）开幕。"],
        ["-5 degrees tonight.", "The score was 2:1."],
        ["Mind the gap, please.", "Mind the gap, please.", "No.", "No. I will not."],
        ["ROW THE BOAT HOME", "ROW THE BOAT HOME", "THEY SANG."],
        ["Thank you.", "Thank you very much.", "Good night.", "Good night to you all."],
        ["今天下雨 明天转晴 后天有雾。", "北京 上海 广州都有雨。"],
    ],
)
def test_speech_that_looks_like_a_label_or_a_repeat_stays(cues):
    assert " ".join(said(*cues)) == " ".join(cues).replace(">> ANN: ", "")


@pytest.mark.parametrize(
    ("cues", "speakers"),
    [
        ([">> Ann Lee: Rain.", ">> Snow.", "&gt;&gt;&gt; BO: Hail."], ["Ann Lee", None, "BO"]),
        (["ANN LEE: Rain.", "Snow.", "Reporter (on phone): Hail."], ["ANN LEE", "ANN LEE", "Reporter"]),
        (["[ Male Announcer ] Rain.", "(woman) Snow.", "[Bo] Hail."], ["Male Announcer", "woman", "Bo"]),
        (["- ANN: Rain.\n- BO: Snow.", "MRS. WU:", "Hail."], ["ANN", "BO", "MRS. WU"]),
        (["Speaker 1: Rain. [SPEAKER_TURN] Snow.", "(speaker 0) Hail."], ["Speaker 1", None, "0"]),
        (["主持人：Rain.", "【记者】Snow.", "（掌声）王明：Hail."], ["主持人", "记者", "王明"]),
    ],
)
def test_labels_become_speakers(cues, speakers):
    found = [(sentence.text, sentence.speaker) for sentence in sentences(vtt(*cues), ".vtt")]
    assert found == list(zip(["Rain.", "Snow.", "Hail."], speakers, strict=True))


def test_a_cue_that_only_names_applause_is_not_speech():
    assert said("Rain fell.", "CHEERING AND APPLAUSE", "THERE WAS\nAPPLAUSE") == [
        "Rain fell.",
        "THERE WAS APPLAUSE",
    ]


def test_a_rare_label_holds_for_its_own_sentence():
    cues = ["Reporter: RAIN", "FELL.", *(f"ITEM {number} IS NEXT." for number in range(30))]
    assert [sentence.speaker for sentence in sentences(vtt(*cues), ".vtt")][:2] == ["Reporter", None]


def test_a_label_on_every_cue_or_a_dash_inside_a_sentence_ends_nothing():
    assert said("[A]: Rain", "[A]: fell.") == ["Rain fell."]
    assert said("The pier", "- which is old - fell.") == ["The pier - which is old - fell."]


def test_marks_reach_the_story_finder_and_are_not_stored():
    [recording] = recordings(vtt(">>> Rain.", ">> Snow.", "[theme music]", "Hail.", "Fog."), ".vtt")
    speech = Speech(recording)
    marks = [{"story_mark": 1}, {"speaker_mark": 1}, {"music_mark": 1}, None]
    assert [piece.features for piece in speech.pieces()] == marks
    assert [sentence.features for sentence in speech.sentences()] == [None] * 4


@pytest.mark.parametrize(
    "cues",
    [
        ["The ri", "The river", "The river rose over", "The river rose over the old road."],
        ["The river", "The river\nrose over", "rose over\nthe old road."],
        ["The river rose", "river rose over the", "rose over the old", "over the old road."],
        ["The river rose", "The river rose\nover the", "The river rose over the old\nroad."],
    ],
)
@pytest.mark.parametrize("gap", [0, 0.4])
def test_live_captions_are_read_once(cues, gap):
    assert said(*cues, gap=gap) == ["The river rose over the old road."]


def test_chinese_captions_that_grow_and_a_file_that_rolls_in_one_part():
    assert said("河水", "河水漫过", "河水漫过了老路。") == ["河水漫过了老路。"]
    before = [f"Item {number} is next." for number in range(20)]
    assert said(*before, "A", "A bus", "A bus fell", "A bus fell over.") == [*before, "A bus fell over."]


def test_a_cue_that_is_sent_again_is_read_once():
    line = "The river rose over the road."
    assert said((0, 3, line), (0, 3, line)) == said((0, 3, line), (3, 3.1, line)) == [line]
    assert said("The river rose over", "The river rose over", "the road.") == [line]


@pytest.mark.parametrize(
    "marks",
    [("<b>", "</b>"), ("<c.red>", "</c>"), ('<font color="red">', "</font>"), ("{\\c&HFF&}", "{\\r}")],
)
def test_a_moving_highlight_times_the_words(marks):
    moving = ["[Go.] Sit down.", "Go. [Sit] down.", "Go. Sit [down.]"]
    spreading = ["[Go.] Sit down.", "[Go. Sit] down.", "[Go. Sit down.]"]
    for cues in (moving, spreading):
        content = vtt(*(cue.replace("[", marks[0]).replace("]", marks[1]) for cue in cues), length=1)
        assert timed(content, ".vtt") == [("Go.", 0, 1, None), ("Sit down.", 1, 3, None)]


def test_the_same_words_in_another_voice_or_style_were_said_twice():
    assert said("<v Ann>Good night.", "<v Bo>Good night.", "<i>Good night.</i>") == ["Good night."] * 3


@pytest.mark.parametrize(
    ("cues", "kept"),
    [
        (["The river rose\n河水", "over the road.\n漫过了路。"], "The river rose over the road."),
        (["Река вышла\nThe river left", "из берегов.\nits banks."], "Река вышла из берегов."),
        (["河水漫过 The river rose over", "了老路。 the old road today."], "河水漫过了老路。"),
        ([(0, 2, "河水漫过"), (2, 4, "了路。"), (0, 2, "The river"), (2, 4, "rose.")], "河水漫过了路。"),
    ],
)
def test_of_two_languages_the_first_is_kept_and_the_user_is_told(cues, kept):
    assert said(*cues) == [kept]
    assert "two languages" in recordings(vtt(*cues), ".vtt")[0].notes[0]


def test_a_foreign_name_on_its_own_line_is_no_translation():
    assert said("新手机叫\nPhone Max Pro", "今天上市。") == ["新手机叫Phone Max Pro今天上市。"]


@pytest.mark.parametrize(
    ("cues", "whole"),
    [
        (["河水 漫过 了 老路 ， 水深 3 米 。"], "河水漫过了老路，水深3米。"),
        (["河　水　上　涨"], "河水上涨"),
        (["A long-", "term plan for re-\nconstruction."], "A long-term plan for re-construction."),
        (["The govern-", "ment met."], "The government met."),
        (["The har-", "bour is a harbour."], "The harbour is a harbour."),
        (["Both pre-", "and post-war."], "Both pre- and post-war."),
        ([" The har", "bour is", " full."], "The harbour is full."),
        ([" We went to", "the harbour", " today."], "We went to the harbour today."),
        (
            [" It isn", "'t a 3.", "5 metre", " well", "-known", " pier", " yet."],
            "It isn't a 3.5 metre well-known pier yet.",
        ),
        (["水 深 3 0 米 ， N B A 停 赛 。"], "水深30米，NBA停赛。"),
        (["他说：「停航", "。」"], "他说：「停航。」"),
    ],
)
def test_spaces_and_cut_words_are_mended(cues, whole):
    assert said(*cues) == [whole]


@pytest.mark.parametrize("suffix", [".json", ".vtt"])
def test_a_character_that_is_cut_between_segments_is_put_together(suffix):
    parts = ["台\udce9\udca3", "\udc8e来了。", "\udce5", "明天放晴了。"]
    segments = [
        {"text": text, "offsets": {"from": n * 2000, "to": n * 2000 + 2000}} for n, text in enumerate(parts)
    ]
    content = (
        json.dumps({"transcription": segments}, ensure_ascii=False) if suffix == ".json" else vtt(*parts)
    )
    assert texts(content.encode(errors="surrogateescape"), suffix) == ["台风来了。", "明天放晴了。"]


@pytest.mark.parametrize(
    "cue",
    ["Rain fell all day.\udce2\udc80", "Rain fell all day.\udcc3", "今天全市下了\udce6\udc81一整天的雨。"],
)
def test_half_a_character_whose_rest_never_comes_is_left_out(cue):
    assert texts(vtt(cue).encode(errors="surrogateescape"), ".vtt") == [cue.encode(errors="ignore").decode()]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Meet at the café", "cp1252"), ("台风来了", "gb18030"), ("好", "big5")]
)
def test_another_encoding_is_not_taken_for_cut_characters(text, encoding):
    with pytest.raises(UnicodeError):
        recordings(vtt(text).encode(encoding), ".vtt")


PARTS = st.sampled_from(
    [*"ab台.。:：-\n ()[]<>♪”&\\", ">> ", "ANN: ", "<b>", "<00:01.000>", "<v A>", "[music]"]
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(PARTS, max_size=7).map("".join), max_size=4))
def test_speech_between_any_labels_and_marks_survives(cues):
    numbered = [part for n, cue in enumerate(cues) for part in (cue, f"Then came bus {n} again.")]
    found = letters("".join(said(*numbered)))
    assert all(f"thencamebus{n}again" in found for n in range(len(cues)))
