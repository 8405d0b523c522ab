"""Broadcasters' subtitle formats, each written here from its specification."""

import struct

import pytest

from sdsum.ingest.transcripts import read_transcript
from tests.product.ingest.transcript_samples import RAIN, recordings, texts, timed


def ttml(body, attributes="", namespace="http://www.w3.org/ns/ttml", head=""):
    prefixes = {"ttp": "parameter", "ttm": "metadata", "tts": "styling"}
    declared = " ".join(f'xmlns:{prefix}="{namespace}#{name}"' for prefix, name in prefixes.items())
    return f'<tt xmlns="{namespace}" {declared} xml:lang="en" {attributes}>{head}<body>{body}</body></tt>'


def paragraphs(a, b, c, d):
    first = f'<p begin="{a}" end="{b}">Rain<br/>\n  <span>fell.</span></p>'
    return f'<div>{first}<p begin="{c}" end="{d}">It froze.</p></div>'


CLOCK = paragraphs("00:00:01.000", "00:00:02.000", "2.5s", "4000ms")
TAPE = paragraphs("10:00:01:00", "10:00:02:00", "10:00:02:25", "10:00:04:00")
RUBY = '<span tts:ruby="container"><span tts:ruby="base">Rain</span><span tts:ruby="text">rein</span></span>'


@pytest.mark.parametrize(
    "content",
    [
        '<?xml version="1.0" encoding="unheard-of"?>' + ttml(CLOCK),
        ttml(CLOCK, namespace="http://www.w3.org/2006/10/ttaf1"),
        f"<tt><body>{CLOCK}</body></tt>",
        ttml(TAPE, 'ttp:timeBase="smpte" ttp:frameRate="50"'),
        ttml(paragraphs("10t", "20t", "25t", "40t"), 'ttp:tickRate="10"'),
        ttml(f'<div begin="1s">{paragraphs("0s", "1s", "1.5s", "3s")}</div>'),
        ttml(CLOCK.replace("Rain", RUBY)),
        ttml(CLOCK.removeprefix("<div>").removesuffix("</div>")),
        ttml(
            '<div><p><span begin="1s" end="2s">Rain fell.</span></p>'
            '<p begin="2.5s" dur="1.5s">It froze.</p></div>'
        ),
    ],
    ids=range(9),
)
def test_ttml(content, capsys):
    assert timed(content, ".xml") == RAIN
    assert capsys.readouterr().err == ""


def test_ttml_in_another_encoding_is_read_only_once_that_is_named():
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>' + ttml(CLOCK.replace("Rain", "Névé"))
    with pytest.raises(UnicodeError):
        timed(content.encode("latin-1"), ".xml")
    [recording] = read_transcript(content.encode("latin-1"), ".xml", "latin-1")
    assert recording.tracks[0][0].text == "Névé\nfell."


def test_ttml_agents_are_speakers_and_a_paragraph_of_no_length_is_kept():
    head = '<head><metadata><ttm:agent xml:id="a"><ttm:name>Ann</ttm:name></ttm:agent></metadata></head>'
    content = ttml('<div><p begin="1s" end="1s" ttm:agent="a">Rain fell.</p></div>', head=head)
    assert timed(content, ".ttml") == [("Rain fell.", 1, 1.8, "Ann")]
    assert recordings(content, ".ttml")[0].language == "en"


def scc(*lines):
    def codes(text):
        odd = bytes(
            byte | (byte.bit_count() % 2 == 0) << 7 for byte in text.encode() + b"\0" * (len(text) % 2)
        )
        return odd.hex(" ", 2)

    return "Scenarist_SCC V1.0\n\n" + "".join(
        f"{time}\t{form.format(codes(text))}\n\n" for time, form, text in lines
    )


POP_ON, ROLL_UP, PAINT_ON = "9420 94ae 9470 {} 942f", "9425 94ad 9470 {}", "942c 9429 9470 {}"


@pytest.mark.parametrize("form", [POP_ON, ROLL_UP, PAINT_ON])
@pytest.mark.parametrize("hour", ["00:00:0{}:00", "01:00:0{};00", "10:00:0{}:00"])
def test_scc(form, hour):
    lines = [(hour.format(2 * n + 1), form, text) for n, text in enumerate(["RAIN", "FELL.", "IT FROZE."])]
    found = timed(scc(*lines).replace("\t", " "), ".scc")
    assert [row[0] for row in found] == ["RAIN FELL.", "IT FROZE."]
    assert [row[1] for row in found] == pytest.approx([1.2, 5.2], abs=0.3)


def stl(*blocks, start=b"10000000"):
    header = (b"850STL25.0110009".ljust(238) + b"%05d" % len(blocks)).ljust(256) + start
    return header.ljust(1024) + b"".join(
        struct.pack("<BHBB4B4BBBB", 0, number, extension, 0, *begin, *end, 20, 2, comment)
        + text.ljust(112, b"\x8f")
        for number, (begin, end, text, extension, comment) in enumerate(blocks)
    )


def test_ebu_stl_without_its_label_and_comments():
    content = stl(
        ((0, 0, 0, 0), (0, 0, 0, 8), b"NEWS 0417", 255, 0),
        ((10, 30, 1, 0), (10, 30, 3, 0), b"\x0d\x0b\x0bThe\x03caf\xc2e\x0a\x0a\x8a\x8a", 0, 0),
        ((10, 30, 1, 0), (10, 30, 3, 0), b"shut.", 255, 0),
        ((10, 30, 2, 0), (10, 30, 3, 0), b"Check this spelling", 255, 1),
        ((10, 30, 2, 5), (10, 30, 3, 0), b"It froze.", 255, 0),
        start=b"10300000",
    )
    assert timed(content, ".stl") == [("The café shut.", 1, 3, None), ("It froze.", 2.2, 3, None)]
    assert "NEWS 0417" in recordings(content, ".stl")[0].notes[0]


ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:02.50,0:00:04.00,Default,Bo,0,0,0,,It{check this} froze, too.
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Timed on Monday
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}
Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ann,0,0,0,,{\\i1}Rain\\Nfell.
Dialogue: 1,0:00:01.00,0:00:02.00,Shadow,Ann,0,0,0,,{\\i1}Rain\\Nfell.
"""


@pytest.mark.parametrize("suffix", [".ass", ".srt", ".txt"])
def test_ass(suffix):
    assert timed(ASS, suffix) == [("Rain fell.", 1, 2, "Ann"), ("It froze, too.", 2.5, 4, "Bo")]


def test_ssa():
    older = ASS.replace("v4.00+", "v4.00").replace("Layer", "Marked").replace(": 0,", ": Marked=0,")
    assert texts(older, ".ssa") == ["Rain fell.", "It froze, too."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ttml(CLOCK)[:-9], "XML is damaged or cut short"),
        (ttml(CLOCK.replace("2.5s", "soon")), "a time in it is damaged: soon"),
        ('<?xml version="1.0"?><asset id="1"/>', "not TTML"),
        ('<!DOCTYPE tt [<!ENTITY a "b">]>' + ttml(CLOCK), "defines entities"),
        (ttml("<div>" * 3000 + "</div>" * 3000), "TTML is damaged"),
        ("Scenarist_SCC V1.0\n\n00:00:01:00\t9420 94z0\n", "line 3 is not a timecode"),
        (scc(("00:00:01:00", "1c20 1c70 {} 1c2f", "RAIN")), "caption channel 1"),
        (stl(((0, 0, 1, 0), (0, 0, 2, 0), b"Rain", 255, 0))[:-5], "cut short"),
        (ASS.replace("0:00:02.50", "soon"), "ASS is damaged"),
        (ASS + "Dialogue: 0,0:00:09.00\n", "Dialogue lines are damaged"),
    ],
    ids=range(10),
)
def test_faults_name_their_cause(content, message):
    with pytest.raises(ValueError, match=message):
        recordings(content, ".xml")


def test_ass_columns_are_those_of_its_format_line():
    content = "[Events]\nFormat: Actor, End, Start, Text\nDialogue: Ann,0:00:02.00,0:00:01.00,Rain, again.\n"
    assert timed(content, ".ass") == [("Rain, again.", 1, 2, "Ann")]
