"""Each fixture has the shape that the format's own writer or documentation gives it."""

import json
import math

import pytest

from tests.product.ingest.transcript_samples import RAIN, SRT, recordings, sentences, texts, timed, vtt

WORDS = [
    (" Rain", 1.0, 1.5, 0.9),
    (" fell.", 1.5, 2.0, 0.7),
    (" It", 2.5, 3.0, 0.5),
    (" froze.", 3.0, 4.0, 1.0),
]
TEXT = " Rain fell. It froze."


def segment(words):
    return {"segments": [{"start": 0, "end": 5, "text": TEXT, "avg_logprob": -2, "words": words}]}


def offsets(start, end):
    return {"offsets": {"from": round(start * 1000), "to": round(end * 1000)}}


def google(words, **result):
    return {"alternatives": [{"transcript": TEXT, "words": words}], **result}


def protobuf(seconds):
    return {"seconds": str(int(seconds))} | ({"nanos": 500_000_000} if seconds % 1 else {})


def aws_items(words, **extra):
    for word, start, end, score in words:
        best = {"confidence": str(score), "content": word.strip(" .")}
        times = {"start_time": str(start), "end_time": str(end)}
        yield {"type": "pronunciation", "alternatives": [best], **times, **extra}
        if word.endswith("."):
            yield {"type": "punctuation", "alternatives": [{"confidence": "0.0", "content": "."}]}


def speechmatics_results(words):
    for item in aws_items(words):
        times = {key: float(item.get(key, 0)) for key in ("start_time", "end_time")}
        item["alternatives"][0]["speaker"] = "UU"
        yield item | times | {"type": item["type"].replace("pronunciation", "word")}


def ticks(start, end):
    return {"offsetInTicks": start * 1e7, "durationInTicks": (end - start) * 1e7}


def azure(text, words, **phrase):
    listed = [{"word": w.strip(" .").lower(), "confidence": p, **ticks(s, e)} for w, s, e, p in words]
    best = {"display": text, "confidence": 0.1, "words": listed}
    return {"channel": 0, "nBest": [best], **ticks(words[0][1], words[-1][2]), **phrase}


def ibm(text, words, final=True):
    times, scores = [[w.strip(), s, e] for w, s, e, _ in words], [[w.strip(), p] for w, *_, p in words]
    best = {"transcript": text, "timestamps": times, "word_confidence": scores}
    return {"final": final, "alternatives": [best]}


def rev_elements(words):
    for word, start, end, score in words:
        yield {"type": "text", "value": word.strip(" ."), "ts": start, "end_ts": end, "confidence": score}
        yield from ({"type": "punct", "value": mark} for mark in (". " if word.endswith(".") else " "))


PLAIN = [{"word": w.strip(" .").lower(), "start": s, "end": e, "confidence": p} for w, s, e, p in WORDS]
PAIRS = [[s * 1000, e * 1000] for _, s, e, _ in WORDS]
V1 = [{"word": w.strip(), "startTime": f"{s}s", "endTime": f"{e}s", "confidence": p} for w, s, e, p in WORDS]
V2 = [
    {"word": w.strip(), "start_offset": f"{s}s", "end_offset": f"{e}s", "confidence": p}
    for w, s, e, p in WORDS
]
CPP_TOKENS = [{"text": "[_BEG_]", "p": 0.1}, *({"text": w, "p": p, **offsets(s, e)} for w, s, e, p in WORDS)]
SCORED = {
    "whisper": segment([{"word": w, "start": s, "end": e, "probability": p} for w, s, e, p in WORDS]),
    "old faster-whisper": segment([[s, e, w, p] for w, s, e, p in WORDS]),
    "whisperx": segment([{"word": w.strip(), "start": s, "end": e, "score": p} for w, s, e, p in WORDS]),
    "whisper.cpp": {"transcription": [{"text": TEXT, "tokens": CPP_TOKENS, **offsets(0, 5)}]},
    "aws": {"results": {"transcripts": [{"transcript": TEXT}], "items": list(aws_items(WORDS))}},
    "google operation": {"done": True, "response": {"results": [google(V1)]}},
    "speechmatics": {"format": "2.9", "results": list(speechmatics_results(WORDS))},
    "deepgram": {"results": {"channels": [{"alternatives": [{"transcript": TEXT, "words": PLAIN}]}]}},
    "azure": {"source": "a.wav", "recognizedPhrases": [azure(TEXT, WORDS)]},
    "azure in stereo": {"recognizedPhrases": [azure(TEXT, WORDS, channel=side) for side in (0, 1)]},
    "ibm": {"result_index": 0, "results": [ibm("Rain fill", WORDS[:2], final=False), ibm(TEXT, WORDS)]},
    "rev": {"monologues": [{"elements": list(rev_elements(WORDS))}]},
    "vosk": [{"result": PLAIN[:2], "text": TEXT[:11]}, {"result": PLAIN[2:], "text": TEXT[11:]}],
    "assemblyai": {
        "audio_url": "a",
        "text": TEXT,
        "words": [{"text": w, "start": s * 1000, "end": e * 1000, "confidence": p} for w, s, e, p in WORDS],
    },
    "fun-asr-nano": [
        {
            "key": "a",
            "text": TEXT,
            "timestamps": [{"token": w, "start_time": s, "end_time": e, "score": p} for w, s, e, p in WORDS],
        }
    ],
    "google batch": {
        "results": {"gs://b/a.wav": {"inline_result": {"transcript": {"results": [google(V2)]}}}}
    },
}
UNSCORED = {
    "openai api": {
        "text": TEXT,
        "segments": [
            {"start": 0, "end": 2.2, "text": TEXT[:11]},
            {"start": 2.2, "end": 5, "text": TEXT[11:]},
        ],
        "words": [{"word": w.strip(" ."), "start": s, "end": e} for w, s, e, _ in WORDS],
    },
    "transformers": {"text": TEXT, "chunks": [{"text": w, "timestamp": [s, e]} for w, s, e, _ in WORDS]},
    "bare chunks": [{"text": w, "timestamp": [s, e]} for w, s, e, _ in WORDS],
    "segment lines": "\n".join(json.dumps({"text": t, "start": s, "end": e}) for t, s, e, _ in RAIN),
    "google client": {
        "results": [
            google([{"word": w, "startTime": protobuf(s), "endTime": protobuf(e)} for w, s, e, _ in WORDS])
        ]
    },
    "funasr": [{"key": "a", "text": TEXT, "timestamp": PAIRS}],
    "funasr without its key": {"text": TEXT, "timestamp": PAIRS},
    "funasr's server without a name": {"text": TEXT, "timestamp": str(PAIRS), "mode": "offline"},
    "funasr command": {"text": TEXT, "timestamps": PAIRS, "file": "a.wav", "processing_s": 1},
    "funasr command's segments": {
        "text": TEXT,
        "segments": [
            {"text": t, "start": s * 1000, "end": e * 1000, "timestamp": None} for t, s, e, _ in RAIN
        ],
        "processing_s": 1,
    },
    "funasr in two passes": [
        {"wav_name": "a", "mode": "2pass-online", "text": "rain fill"},
        {"wav_name": "a", "mode": "2pass-offline", "text": "Rain fell", "timestamp": str(PAIRS[:2])},
        {"wav_name": "a", "mode": "2pass-offline", "text": ". It froze.", "timestamp": str(PAIRS[2:])},
    ],
}


@pytest.mark.parametrize("maker", [*SCORED, *UNSCORED])
def test_every_json_gives_the_same_sentences(maker):
    document = (SCORED | UNSCORED)[maker]
    assert timed(document) == RAIN
    expected = pytest.approx([0.8, 0.75]) if maker in SCORED else [None, None]
    assert [sentence.confidence for sentence in sentences(document)] == expected


def test_a_segment_shares_its_time_and_its_probability():
    first, second = sentences({"segments": [{"start": 0, "end": 2, "text": TEXT, "avg_logprob": -0.5}]})
    assert (first.end_s, second.start_s, second.confidence) == (1.0, 1.0, pytest.approx(math.exp(-0.5)))


def test_corrected_text_wins_over_the_words_and_keeps_their_times():
    document = json.dumps(SCORED["whisper"]).replace(TEXT, " Hail fell. It all froze.")
    assert timed(document) == [("Hail fell.", 1.0, 2.0, None), ("It all froze.", 2.5, 4.0, None)]


def test_whisperx_numbers_have_no_times_and_a_stray_speaker_breaks_nothing():
    words = [{"word": "In", "start": 1, "end": 2, "speaker": "B"}, {"word": "2024."}]
    document = {"segments": [{"start": 1, "end": 3, "text": "In 2024.", "speaker": "A", "words": words}]}
    assert timed(document) == [("In 2024.", 1, 3, "A")]


def test_the_last_chunk_of_transformers_may_have_no_end():
    assert timed({"chunks": [{"text": " Rain fell.", "timestamp": [3.0, None]}]}) == [
        ("Rain fell.", 3, 3.8, None)
    ]


def test_whisper_cpp_tokens_as_segments_make_whole_words():
    tokens = ["", " Snow", "storm", "s", " came", "."]
    document = {"transcription": [{"text": t, **offsets(n, n + 1)} for n, t in enumerate(tokens)]}
    assert timed(document) == [("Snowstorms came.", 1, 5, None)]


def test_whisper_cpp_may_cut_a_character_between_tokens():
    tokens = [{"text": "台"}, {"text": "\udce9\udca3"}, {"text": "\udc8e"}]
    document = {"transcription": [{"text": "台风", "tokens": tokens, "speaker": "0", **offsets(0, 2)}]}
    assert timed(json.dumps(document, ensure_ascii=False).encode(errors="surrogateescape")) == [
        ("台风", 0, 2, "0")
    ]


def test_funasr_clauses_join_and_the_tail_that_they_omit_is_kept():
    times = [[n * 200, n * 200 + 200] for n in range(8)]
    clauses = [
        {"text": "今天，", "start": 0, "end": 400, "timestamp": times[:2], "spk": 0},
        {"text": "下雨。", "start": 400, "end": 800, "timestamp": times[2:4], "spk": 0},
        {"text": "真的？", "start": 800, "end": 1200, "timestamp": times[4:6], "spk": 1},
    ]
    whole = [("今天，下雨。", 0, 0.8, "0"), ("真的？", 0.8, 1.2, "1")]
    result = {"key": "a", "text": "今天，下雨。真的？", "timestamp": times[:6], "sentence_info": clauses}
    assert timed([result]) == whole
    longer = result | {"text": "今天，下雨。真的？是的", "timestamp": times}
    assert timed([longer]) == [*whole, ("是的", 1.2, 1.6, "1")]


def test_funasr_text_places_the_marks_and_the_turns():
    clauses = [
        {"text": "今天下。", "start": 0, "end": 600, "spk": 0},
        {"text": "雨真的？", "start": 600, "end": 1200, "spk": 1},
    ]
    result = {"key": "a", "text": "今天下雨。真的？", "sentence_info": clauses}
    assert timed([result]) == [("今天下雨。", 0, 0.8, "0"), ("真的？", 0.8, 1.2, "1")]


def test_speechmatics_marks_attach_as_they_say():
    marks = {"¿": "next", "-": "both", "?": "previous"}
    results = [
        {
            "type": "punctuation" if content in marks else "word",
            "attaches_to": marks.get(content),
            "start_time": n,
            "end_time": n + 1,
            "alternatives": [{"content": content, "speaker": "S1"}],
        }
        for n, content in enumerate(["¿", "Es", "anti", "-", "gas", "?"])
    ]
    messages = [{"message": name, "results": results} for name in ("AddPartialTranscript", "AddTranscript")]
    assert timed({"results": results}) == timed(messages) == [("¿Es anti-gas?", 1, 5, "S1")]


def test_ctm_silence_and_noise_are_not_words():
    tokens = "SIL [noise] silver(2) <SPOKEN_NOISE> (%HESITATION) silence ++UM++ fell sp".split()
    ctm = "".join(f"a 1 {n / 10} 0.1 {token}\n" for n, token in enumerate(tokens))
    assert texts(ctm, ".ctm") == ["silver silence fell"]


def test_funasr_spaces_and_tags_are_not_text():
    assert texts([{"key": "a", "text": "<|zh|><|NEUTRAL|>今 天 下 雨"}], ".json") == ["今天下雨"]


def test_aws_speakers_from_their_own_list_and_channels_that_overlap():
    marks = [
        {"start_time": str(s), "end_time": str(e), "speaker_label": f"spk_{s > 2:d}"} for _, s, e, _ in WORDS
    ]
    results = SCORED["aws"]["results"] | {"speaker_labels": {"segments": [{"items": marks}]}}
    assert [row[3] for row in timed({"results": results})] == ["spk_0", "spk_1"]

    other = list(aws_items([("Yes.", 1.2, 1.4, 1)]))
    channels = [
        {"channel_label": "ch_0", "items": results["items"]},
        {"channel_label": "ch_1", "items": other},
    ]
    both = {"items": results["items"] + other, "channel_labels": {"channels": channels}}
    assert [(row[0], row[3]) for row in timed({"results": both})] == [
        ("Rain fell.", "ch_0"),
        ("Yes.", "ch_1"),
        ("It froze.", "ch_0"),
    ]


@pytest.mark.parametrize(
    "document",
    [
        {
            "recognizedPhrases": [
                azure(TEXT[:11], WORDS[:2], speaker=0),
                azure(TEXT[11:], WORDS[2:], speaker=1),
            ]
        },
        {"recognizedPhrases": [azure(TEXT[:11], WORDS[:2]), azure(TEXT[11:], WORDS[2:], channel=1)]},
        {
            "results": [ibm(f"%HESITATION{TEXT}", [("%HESITATION", 0.2, 0.6, 1), *WORDS])],
            "speaker_labels": [{"from": s, "to": e, "speaker": int(s > 2)} for _, s, e, _ in WORDS],
        },
        {"monologues": [{"speaker": n, "elements": list(rev_elements(WORDS[2 * n :][:2]))} for n in (0, 1)]},
    ],
    ids=["azure", "azure's channels", "ibm", "rev"],
)
def test_speakers_of_phrases(document):
    assert timed(document) == [("Rain fell.", 1, 2, "0"), ("It froze.", 2.5, 4, "1")]


def test_google_repeats_all_words_to_give_their_speakers():
    tagged = [word | {"speakerTag": 1 + place // 2} for place, word in enumerate(V1)]
    document = {"results": [google(V1, languageCode="en-us"), {"alternatives": [{"words": tagged}]}]}
    assert timed(document) == [("Rain fell.", 1, 2, "1"), ("It froze.", 2.5, 4, "2")]
    assert recordings(document)[0].language == "en-us"


def test_google_without_word_times_and_with_unset_confidence():
    results = [
        {"alternatives": [{"transcript": text, "confidence": 0}, {"transcript": "No."}], "resultEndTime": end}
        for text, end in [("Rain fell.", "2s"), (" It froze.", "4.500s")]
    ]
    assert timed({"results": results}) == [("Rain fell.", 0, 2, None), ("It froze.", 2, 4.5, None)]
    assert sentences({"results": results})[0].confidence is None


def test_ctm_recordings_channels_and_alternatives():
    ctm = """;; a comment
        one A 0.0 0.5 台风 0.5
        one A 0.5 0.5 来了 1.0
        one B * * <ALT_BEGIN>
        one B 0.2 0.3 UM -6.7
        one B * * <ALT>
        one B 0.2 0.3 UH 0.5
        one B * * <ALT_END>
        two 1 3.0 0.5 <eps>
        two 1 3.5 0.5 yes NA lex anna
    """
    assert [recording.name for recording in recordings(ctm, ".ctm")] == ["one", "two"]
    assert timed(ctm, ".ctm") == [("台风来了", 0, 1, "A"), ("UM", 0.2, 0.5, "B"), ("yes", 3.5, 4, "anna")]
    assert [sentence.confidence for sentence in sentences(ctm, ".ctm")] == [0.75, None, None]


VTT = """WEBVTT - news

NOTE checked at
00:00:01.000

STYLE
::cue { color: red }

first
00:01.000 --> 00:02.000 align:start
<c.loud>Rain</c> <ruby>fell<rt>fel</rt></ruby>.

NOTE more

second
00:00:02.500 --> 00:00:04.000
It&nbsp;<i>froze</i>.
"""


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (SRT, ".srt"),
        (SRT, ".txt"),
        ("\ufeff" + SRT.replace("\n", "\r\n"), ".srt"),
        (SRT.replace("\n", "\r"), ".srt"),
        (SRT.replace("\n", "\n\n"), ".srt"),
        (SRT.replace("\n\n", "\n"), ".srt"),
        (
            SRT.replace(",", ".").replace("00:00:", "0:00:").replace("Rain", '{\\an8}<font color="red">Rain'),
            ".srt",
        ),
        (SRT.replace("Rain", "\x1b[38;5;71mRain\x1b[0m"), ".srt"),
        (VTT, ".vtt"),
        ("start\tend\ttext\n1000\t2000\tRain fell.\n2500\t4000\tIt froze.\n", ".tsv"),
        ("[00:01.000 --> 00:02.000]  Rain fell.\n[00:02.500 --> 00:04.000]  It froze.\n", ".txt"),
    ],
)
def test_spellings_of_subtitles(content, suffix):
    assert timed(content, suffix) == RAIN


@pytest.mark.parametrize(
    ("cues", "said"),
    [
        (["台风\n来了。", "3 < 4 & 5 > 2."], ["台风来了。", "3 < 4 & 5 > 2."]),
        (["No.", "No.", "Yes.", "2024"], ["No.", "No.", "Yes.", "2024"]),
        (["One,", "One,\ntwo,", "One,\ntwo,\nthree,", "two,\nthree,\nfour."], ["One, two, three, four."]),
        (["Go,", "Go,\non,", "on,\non,", "on,\nthen."], ["Go, on, on, then."]),
        (["The", "The riv", "The river", "The river rose."], ["The river rose."]),
        (
            ["<u>Go</u> on.", "Go on.", "Go <u>on.</u>", "<u>Go</u> on.", "Go <u>on.</u>"],
            ["Go on.", "Go on."],
        ),
        (["- Who\n- Me", "&gt;&gt; And me"], ["Who", "Me", "And me"]),
        (["-5 degrees tonight."], ["-5 degrees tonight."]),
        (["Breaking: rain fell.", "It froze."], ["Breaking: rain fell.", "It froze."]),
    ],
)
def test_no_word_of_a_cue_is_lost_or_doubled(cues, said):
    assert texts(vtt(*cues), ".vtt") == said


def test_youtube_captions_roll_and_give_word_times():
    content = (
        "WEBVTT\nKind: captions\nLanguage: en\n\n"
        "00:01.000 --> 00:02.990\n \nRain<00:01.500><c> fell.</c><00:02.500><c> It</c>\n\n"
        "00:02.990 --> 00:03.000\nRain fell. It\n \n\n"
        "00:03.000 --> 00:04.000\nRain fell. It\nfroze.\n"
    )
    for spelling in (content, content.replace("\n \n", "\n\n")):
        assert [row[:2] for row in timed(spelling, ".vtt")] == [("Rain fell.", 1), ("It froze.", 2.5)]
    assert recordings(content, ".vtt")[0].language == "en"


@pytest.mark.parametrize(
    "cues",
    [
        ["<v Ann>Rain</v> <v.loud Bo>Snow", "<v Ann>Hail"],
        ["[Ann]: Rain", "[Bo]: Snow", "[Ann]: Hail"],
        ["Ann: Rain", "Bo: Snow", "Ann: Hail"],
    ],
)
def test_speakers_in_cues(cues):
    found = [(sentence.speaker, sentence.text) for sentence in sentences(vtt(*cues), ".vtt")]
    assert found == [("Ann", "Rain"), ("Bo", "Snow"), ("Ann", "Hail")]


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("[00:00:01,000 --> 00:00:02,000] Rain fell.\n[00:00:02,000 --> 00:00:02,000] It froze.", ".txt"),
        ("[00:00:01] Rain fell.\n[00:00:02] It froze.", ".txt"),
        ("[00:01.00]Rain fell.\n[00:02.00]It froze.", ".txt"),
        ("Start\tEnd\tText\r\n1000\t2000\tRain fell.\r\n2000\t2000\tIt froze.\r\n", ".tsv"),
    ],
)
def test_times_are_never_taken_for_speech(content, suffix):
    assert timed(content, suffix) == [("Rain fell.", 1, 2, None), ("It froze.", 2, 2.8, None)]


def test_a_style_sheet_with_empty_lines_is_not_speech():
    content = "WEBVTT\n\nSTYLE\n::cue { color: red }\n\n.a {\n}\n\nfirst\n00:01.000 --> 00:02.000\nRain"
    assert texts(content, ".vtt") == ["Rain"]


def test_plain_text_wraps_only_where_it_is_punctuated():
    assert texts("News\n\nRain\nfell. It froze", ".txt") == ["News", "Rain fell.", "It froze"]
    assert texts("今天下雨\n明天转晴\n", ".txt") == ["今天下雨", "明天转晴"]


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (" \n", ".srt", "the file is empty"),
        ("Rain fell.", ".srt", "it has no cues"),
        ("Rain fell.", ".doc", "its format is unknown"),
        (SRT.replace("02,500 -->", "02,500 to"), ".srt", "line 7: its times are damaged"),
        (SRT.replace("04,000", "64,000"), ".srt", "line 7: its times are damaged"),
        ("a A 1.0 0.5", ".ctm", "line 1 is not `recording channel"),
        ("a A soon 0.5 yes", ".ctm", "line 1: 'soon' is not a number"),
        ('{"segments": [{"text": "Ra', ".json", "line 1: its JSON is damaged or cut short"),
        ("[" * 100_000, ".json", "nested too deeply"),
        ('{"name": "a"}', ".json", "not that of Whisper"),
        ('[{"story_id": "a", "text": "b"}]', ".json", "must be JSON Lines"),
        ('{"segments": [{"start": 1}]}', ".json", "Whisper's JSON, but a part of it has no 'text'"),
        ('{"segments": [3]}', ".json", "a value is of another type"),
        ('{"error": {"message": "Bad audio"}}', ".json", "an error in place .* Bad audio"),
        ("Good evening.\n\n" + SRT, ".srt", "line 1 is text outside any cue"),
        ("Good evening.\n" + SRT, ".txt", "line 1 is text outside any cue"),
        ("WEBVTT\n\nGood evening.\n\n00:01.000 --> 00:02.000\nRain", ".vtt", "line 3 is text outside"),
        ("WEBVTT\n\nGood evening.", ".vtt", "line 3 is text outside any cue"),
        ("1\n00:00:00:10 00:00:00:20\nSnow\n\n" + SRT, ".srt", "line 2: its times are damaged"),
        ("1\n0:01,0 --> 0:02,0\nRain\n\n2\n0:00:03 - 0:00:04\nSnow", ".srt", "line 6: its times are damaged"),
        ('{"results": [{"transcript": "Rain"}]}', ".json", "not where Google writes it"),
        ('{"results": {"transcripts": [{"transcript": "雨"}], "items": []}}', ".json", "not where AWS"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_cause(content, suffix, message):
    with pytest.raises(ValueError, match=message):
        recordings(content, suffix)
