"""A file is read for what it is, whatever its name, or refused for what it is."""

import bz2
import gzip
import json

import pytest

from sdsum.ingest.formats import decoding
from sdsum.ingest.formats.decoding import check_size
from sdsum.ingest.spans import NotATranscript
from sdsum.ingest.transcripts import is_table, read_transcript
from tests.product.ingest.transcript_samples import RAIN, SRT, recordings, texts, timed

SEGMENTS = [{"text": text, "start": start, "end": end} for text, start, end, _ in RAIN]
SHAPES = {
    "JSON": json.dumps({"segments": SEGMENTS}),
    "printed Python": str(SEGMENTS),
    "SRT": SRT,
    "CTM": "a 1 1.0 0.5 Rain\na 1 1.5 0.5 fell.\na 1 2.5 0.5 It\na 1 3.0 1.0 froze.",
    "whisper.cpp's CSV": 'start,end,speaker,text\n1000,2000,?," Rain fell."\n2500,4000,?," It froze."\n',
    "FunASR's TSV": "start\tend\ttext\n1.000\t2.000\tRain fell.\n2.500\t4.000\tIt froze.",
    "a spreadsheet": "News\n\nText;Start Time;Duration;\nRain fell.;0:01;1;\n;;;\nIt froze.;0:02,5;1,5;\n",
}


@pytest.mark.parametrize("suffix", [".txt", ".json", ".srt", ".csv"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_shape_tells_the_format(shape, suffix):
    assert not is_table(SHAPES[shape].encode(), suffix, "utf-8")
    assert timed(SHAPES[shape], suffix) == RAIN


@pytest.mark.parametrize("suffix", [".txt", ".csv"])
def test_rows_with_a_story_are_a_table(suffix):
    assert is_table(b"story_id,start,text\na,1,Rain", suffix, "utf-8")


@pytest.mark.parametrize(
    "row", ['start,end,text\n0,2000," Say ""yes"", now."', 'start,end,text\n0,2000," Say \\"yes\\", now."']
)
def test_quotation_marks_in_csv(row):
    assert (
        texts(row, ".csv")
        == texts('start\tend\ttext\n0\t2000\tSay "yes", now.', ".tsv")
        == ['Say "yes", now.']
    )


@pytest.mark.parametrize(
    "form",
    [
        "0:00:0{a:.3f},0:00:0{b:.3f}\n{text}\n\n",
        "00:00:0{a:.3f} --> 00:00:0{b:.3f} {text}\n",
        "(0:0{a} - 0:0{b}) {text}\n",
        "[{a:.2f}s -> {b:.2f}s] {text}\n",
        "{a:.6f}\t{b:.6f}\t{text}\n",
        "00:00:0{a:.3f} , 00:00:0{b:.3f} , {text}\n",
    ],
)
def test_text_with_starts_and_ends(form):
    assert timed("".join(form.format(text=text, a=a, b=b) for text, a, b, _ in RAIN), ".txt") == RAIN


@pytest.mark.parametrize(
    "form",
    [
        "00:00:0{} {}\n",
        "\x1b[32m00:00:0{}\x1b[0m {}\n",
        "0:0{}\n{}\n",
        "00:0{} - {}\n",
        "(00:0{}) {}\n",
        "[00:0{}.00]{}\n",
        "[00:00:0{}] {} ",
        "00:00:0{}:00\t{}\n",
        "2024-09-09 18:00:0{} {}\n",
        "Ann Lee  0:0{}\n{}\n\n",
        "Ann (00:0{}): {}\n",
        "[00:0{}] Speaker 1: {}\n",
        "[{}.0] {}\n",
        "[{}] {}\n",
        "{}s: {}\n",
        "0m0{}s {}\n",
        "0分{}秒 {}\n",
        "00.00.0{} {}\n",
    ],
)
def test_text_with_starts(form):
    spoken = [(1, "It shuts at 18:30 today."), (5, "18:45 is too late.")]
    found = timed("".join(form.format(*line) for line in spoken), ".txt")
    assert [(start, text) for text, start, *_ in found] == spoken


@pytest.mark.parametrize("form", ["[{}] {}\n", "[{}.0] {}\n", "({}.0) {}\n"])
def test_seconds_in_brackets_are_stamps_in_text_without_a_colon(form):
    spoken = [(2, "Rain fell."), (6, "It froze."), (9, "Roads shut.")]
    found = timed("".join(form.format(*line) for line in spoken), ".txt")
    assert [(start, text) for text, start, *_ in found] == spoken


def test_the_numbers_of_lines_are_no_stamps():
    assert [row[1] for row in timed("[1] Rain fell.\n[2] It froze.\n[3] Roads shut.", ".txt")] == [None] * 3


def test_stamps_may_start_late_and_follow_what_whisper_prints_first():
    assert [row[:2] for row in timed("12:02 Rain.\n12:06 Snow.", ".txt")] == [("Rain.", 722), ("Snow.", 726)]
    assert texts("Detected language: English\n[00:01.000 --> 00:02.000] Rain.", ".txt") == ["Rain."]
    assert timed("1000\t2000\tRain fell.\n2500\t4000\tIt froze.", ".txt") == RAIN


@pytest.mark.parametrize(
    "text",
    [
        "It shuts at\n18:30 today. It opens at\n9:00 again.",
        "18:30 is news time.\n19:00 is film time.",
        "4.5 million came.\n2.5 million left.",
        "[Ann] was there, at 1.5 2.5 m.",
    ],
)
def test_spoken_times_are_no_stamps(text):
    assert " ".join(texts(text, ".txt")) == text.replace("\n", " ")


@pytest.mark.parametrize(
    "record",
    [
        lambda text, a, b: {"text": text, "startTime": f"{a}s", "endTime": f"{b}s"},
        lambda text, a, b: {"content": text, "begin": f"00:00:0{a}", "end": f"00:00:0{b}"},
        lambda text, a, b: {"text": text, "start_ms": a * 1000, "end_ms": b * 1000},
        lambda text, a, b: {"text": text, "offset": a, "duration": b - a},
        lambda text, a, b: {"transcript": text, "from": a, "to": b},
        lambda text, a, b: {"text": text, "in": a, "out": b},
        lambda text, a, b: {"text": text, "time": {"start": a, "end": b}},
    ],
)
def test_times_under_other_keys(record):
    assert timed({"utterances": [record(*row[:3]) for row in RAIN]}) == RAIN


@pytest.mark.parametrize(
    "reply",
    [
        {},
        [],
        {"results": [{"alternatives": [{}]}], "totalBilledTime": "15s"},
        {"text": "", "segments": [], "language": "en"},
        [{"key": "a", "text": ""}],
        {"format": "2.9", "results": []},
        {"results": {"transcripts": [{"transcript": ""}], "items": []}},
    ],
)
def test_an_empty_reply_is_a_recording_without_speech(reply):
    assert len(recordings(reply)) == 1 and texts(reply) == []


@pytest.mark.parametrize(("saved", "named"), [("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("cp1252",) * 2])
def test_text_is_read_in_the_named_encoding(saved, named):
    [recording] = read_transcript("Café.".encode(saved), ".txt", named)
    assert recording.tracks[0][0].text == "Café."


@pytest.mark.parametrize("named", ["gb18030", "cp1252"])
@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_of_another_encoding_is_refused_and_never_garbled(saved, named):
    with pytest.raises(UnicodeError):
        read_transcript("Café.".encode(saved), ".txt", named)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"Rain"), "compressed"),
        (bz2.compress(b"Rain"), "compressed"),
        (b"PK\x03\x04\x14\0", "zip archive"),
        (b"%PDF-1.7\n", "PDF"),
        (b"{\\rtf1\\ansi Rain}", "RTF"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "sound"),
        ("<html><body>502 Bad Gateway</body></html>", "HTML"),
        ("[{'text': 'Rain', 'start': np.float64(1)}]", "printed Python value"),
        ('INFO done: {"text": "Rain", "start": 1}', "JSON where its speech should be"),
        ("{25}{50}Rain fell.\n{60}{99}It froze.", "times in a layout that is not read"),
        ("a 1 ann 1.0 2.0 rain fell\na 1 ann 2.5 4.0 it froze", "times in a layout that is not read"),
        ('{"results": [{"best": "rain fell all day"}]}', "its speech is not where"),
        ('[{"text": "Rain.", "t0": 1}, {"text": "Snow.", "t0": 2}]', 'its times, under "t0"'),
        ('{"results": [{"alternatives": [{"transcript": "a", "timestamps": [["a", 1, 2]]}]}]}', "its times"),
        ('[{"text": "Rain.", "id": 10, "bg": 10}, {"text": "Snow.", "id": 90, "bg": 90}]', 'under "bg"'),
        ('{"results": [{"value": "Rain."}]}', "its speech is not where"),
        ('["Rain fell.", "It froze."]', "its JSON is not that of"),
        ("<Error><Code>AccessDenied</Code></Error>", "XML"),
        ("version https://git-lfs.github.com/spec/v1\nsize 9", "Git LFS"),
        ("1000 2000 Rain fell.\n2500 4000 It froze.", "times in a layout that is not read"),
        ('start,end,text\n1,2,"Rain\n2,3,Snow"', "line 3 closes a quotation"),
        ('{"error": "Quota used up"}', "an error in place of a transcript: Quota"),
        ("start,end,text\n1,2,Rain\nsoon,3,Snow", "line 3: 'soon'"),
        ('start,end,text\n1,2,"Rain\n2,3,Snow', "quotation marks are damaged"),
    ],
    ids=lambda value: None if isinstance(value, str) and value.isascii() and len(value) < 40 else "",
)
def test_what_is_no_transcript_is_refused_for_what_it_is(content, message):
    with pytest.raises(ValueError, match=message):
        recordings(content, ".txt")


def test_only_other_xml_is_passed_over():
    for suffix in (".xml", ".json"):
        with pytest.raises(ValueError, match="not TTML") as caught:
            recordings("<html><body>502</body></html>", suffix)
        assert isinstance(caught.value, NotATranscript) == (suffix == ".xml")


def test_a_huge_file_is_refused_from_its_size_alone():
    with pytest.raises(ValueError, match="past the limit of 64 MB"):
        check_size(b"Rain fell.", 253 << 20, ".txt")
    check_size(b'{"segments": [', 253 << 20, ".txt")


def test_too_much_speech_is_refused_before_it_is_parsed(monkeypatch):
    with pytest.raises(ValueError, match="5,000,000 characters"):
        recordings("a" * 20_000_001, ".txt")
    monkeypatch.setattr(decoding, "MAX_TEXT_BYTES", 100)
    with pytest.raises(ValueError, match="its speech is past the limit"):
        recordings('[{"text": "Rain fell all day."}, ' * 9)
