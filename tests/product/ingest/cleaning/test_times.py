import pytest

from tests.product.ingest.transcript_samples import RAIN, recordings, texts, timed, vtt


def segments(per_second=1, start="start", end="end"):
    return [{"text": text, start: a * per_second, end: b * per_second} for text, a, b, _ in RAIN]


def words(*starts):
    spelled = ["The", "river", "rose.", "It", "froze."]
    return [
        {"word": word, "start": start, "end": start + 0.5}
        for word, start in zip(spelled, starts, strict=True)
    ]


@pytest.mark.parametrize("per_second", [100, 1000, 10**6, 10**7])
def test_another_unit_is_converted_with_a_note(per_second):
    document = segments(per_second)
    assert timed(document) == RAIN
    assert "its times are" in recordings(document)[0].notes[0]


def test_seconds_where_the_format_has_milliseconds():
    assert timed("start\tend\ttext\n1\t2\tRain fell.\n", ".tsv") == RAIN[:1]


def test_an_unknown_unit_is_refused():
    with pytest.raises(ValueError, match="their unit is not known"):
        recordings(segments(44100))


def test_a_few_words_that_are_given_half_a_minute_are_left_alone():
    slow = [
        {"text": text, "start": n * 30, "end": n * 30 + 30} for n, text in enumerate(["Thanks.", "Bye now."])
    ]
    assert [row[1:3] for row in timed(slow)] == [(0, 30), (30, 60)]


@pytest.mark.parametrize("hours", [1, 10, 18])
def test_a_tapes_timecode_is_taken_off(hours):
    content = vtt(*((hours * 3600 + start, hours * 3600 + end, text) for text, start, end, _ in RAIN))
    assert timed(content, ".vtt") == RAIN
    assert recordings(content, ".vtt")[0].origin_s == hours * 3600


def test_a_late_start_is_no_timecode_unless_it_is_on_a_clock_and_near_the_hour():
    assert timed(vtt((5000, 5002, "Rain.")), ".vtt")[0][1] == 5000
    assert timed([{"text": "Rain.", "start": 3601, "end": 3602}])[0][1] == 3601


def test_a_clock_that_passes_midnight_runs_on():
    content = vtt((85000, 85002, "Rain."), (86390, 86392, "Snow."), (3, 5, "Hail."))
    assert [row[1] for row in timed(content, ".vtt")] == [85000, 86390, 86403]


PARTS = [(1, 4, "A ship sank."), (4, 8, "Nobody was hurt."), (0, 3, "The choir won."), (3, 7, "It sings on.")]


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (vtt(*PARTS[:2]) + vtt(*PARTS[2:]), ".vtt"),
        ([{"text": text, "start": start, "end": end} for start, end, text in PARTS], ".json"),
        ("".join(f"a 1 {start}.0 1.0 w{n}\n" for n, start in enumerate([0, 3, 6, 9, 0, 3, 6])), ".ctm"),
        ("".join(f"[00:0{start}] {text}\n" for start, _, text in PARTS), ".txt"),
    ],
)
def test_clocks_that_start_again_are_refused(content, suffix):
    with pytest.raises(ValueError, match="its times go back from 0:00:0"):
        recordings(content, suffix)


@pytest.mark.parametrize("order", [(0, 2, 1, 3), (3, 2, 1, 0), (0, 1, 3, 2), (2, 3, 0, 1), (0, 1, 2, 3) * 2])
def test_cues_that_are_only_out_of_order_are_sorted(order):
    assert texts(vtt(*((n * 4, n * 4 + 3, f"Bus {n} left.") for n in order)), ".vtt") == [
        f"Bus {n} left." for n in range(4)
    ]


def test_one_mistyped_time_moves_no_speech():
    late = vtt((0, 2, "Rain."), (602, 604, "Snow."), (4, 6, "Hail."))
    long = vtt((0, 2, "Rain."), (2, 604, "Snow."), (4, 6, "Hail."))
    assert timed(late, ".vtt") == timed(long, ".vtt") == timed(vtt("Rain.", "Snow.", "Hail."), ".vtt")


@pytest.mark.parametrize("stray", range(5))
@pytest.mark.parametrize("time", [0, 90])
def test_a_stray_word_stays_in_its_sentence(stray, time):
    starts = [20, 20.5, 21, 21.5, 22]
    listed = words(*starts[:stray], time, *starts[stray + 1 :])
    document = [{"text": "The river rose. It froze.", "start": 20, "end": 22.5, "words": listed}]
    assert timed(document) == [("The river rose.", 20, 21.5, None), ("It froze.", 21.5, 22.5, None)]


def test_a_stray_word_where_there_are_only_words():
    listed = words(20, 50, 21, 21.5, 22)
    ctm = "".join(f"a 1 {word['start']} 0.5 {word['word']}\n" for word in listed)
    right = [("The river rose.", 20, 21.5, None), ("It froze.", 21.5, 22.5, None)]
    assert timed({"words": listed}) == timed(listed) == timed(ctm, ".ctm") == right


@pytest.mark.parametrize("silence", [0.8, 40])
def test_words_on_a_clock_without_silences_follow_their_segment(silence):
    listed = words(0, 0.5, 1, 1.5, 2)
    document = [
        {"text": "The river rose. It froze.", "start": silence, "end": silence + 2.5, "words": listed}
    ]
    assert [row[1] for row in timed(document)] == [silence, silence + 1.5]


def test_cues_of_no_length_last_until_the_next_or_until_they_are_said():
    content = vtt((1, 1, "Rain fell"), (2, 0, "all day."), (30, 30, "It froze."))
    assert timed(content, ".vtt") == [("Rain fell all day.", 1, 2.8, None), ("It froze.", 30, 30.8, None)]


def test_times_that_are_all_zero_are_no_times():
    content = vtt((0, 0, "Rain."), (0, 0, "Snow."))
    assert timed(content, ".vtt") == [("Rain.", None, None, None), ("Snow.", None, None, None)]
    assert "without times" in recordings(content, ".vtt")[0].notes[0]
