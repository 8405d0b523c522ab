"""What both engines must do. It runs here on the local one, and in tests/services on OpenSearch."""

import json
import random
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.helpers.datasets import make_dataset, partition, publish, row, sdsum, spoken

MAY_1, MAY_2, MAY_3 = "2024-05-01", "2024-05-02", "2024-05-03"
EXAMPLE = Path(__file__).parents[3] / "examples/bulletin/sentences"

NEWS = {
    MAY_1: [
        spoken("simplified", "台风明天登陆，带来大雨。", channel="Radio", programme="晚间新闻"),
        row("decoy", "电视台播出风景片。", keywords=["紀錄片"]),
        spoken("digits", "2024年有12家工厂，产量增长3.5%。", "Some 25 people came."),
        spoken("advert", "台风天也要喝咖啡。", kind="advert"),
    ],
    MAY_2: [
        row("traditional", "颱風過後，重建計畫啟動。", 3725.0, channel="tv", programme="整點新聞"),
        spoken("spelt", "二零二四年有十二家工厂，产量增长百分之三点五。", "Some twenty-five people came."),
        spoken("longer", "共有一百二十家工厂。", "这是唯一一个港口。"),
    ],
    MAY_3: [
        spoken("english", "The city's libraries open a café.", "Harbour bridge tolls rise."),
        spoken("reversed", "A bridge spans the harbour", "Bridge tolls fall on harbour bridges."),
        spoken("mixed", "医院启用ＡＩ系统。", "唐纳德·特纳 到 访。"),
    ],
}


class Engine:
    """Searches of one dataset, by the command line."""

    def __init__(self, dataset, *where):
        self.dataset, self.where = dataset, where or [dataset]

    def sync(self):
        """The local engine does that by itself."""

    def search(self, query, *options, env=None):
        result = sdsum("search", query, *self.where, *options, env=env)
        assert result.exit_code == 0, result.output
        return result

    def hits(self, query, *options):
        return json.loads(self.search(query, "--json", *options).stdout)

    def found(self, query, *options):
        return [hit["story_id"] for hit in self.hits(query, *options)]


@pytest.fixture(scope="module")
def new_engine():
    return Engine


class TestEitherEngine:
    @pytest.fixture(scope="class")
    @staticmethod
    def engine_of(new_engine, tmp_path_factory):
        def made(dates):
            engine = new_engine(make_dataset(tmp_path_factory.mktemp("dataset"), dates))
            engine.sync()
            return engine

        return made

    @pytest.fixture(scope="class")
    @staticmethod
    def news(engine_of):
        return engine_of(NEWS)

    @pytest.mark.parametrize(
        ("query", "expected"),
        [
            ("台风", "simplified traditional"),
            ("颱風", "simplified traditional"),
            ("计划", "traditional"),
            ("雨", "simplified"),
            ("纪录片", "decoy"),
            ("台风带来灾害", "simplified traditional"),  # some of its words
            ("LIBRARY", "english"),
            ("cafe ai", "english mixed"),
            ("city's", "english"),
            ('"台\u200b风明天"', "simplified"),
            ("”明天台风”", ""),
            ('“明天台风"', ""),
            ('"台风明天"', "simplified"),
            ('"颱風 明天"', "simplified"),
            ("“台风明天” 重建", "simplified"),
            ('"明天台风"', ""),
            ('"登陆带来"', ""),
            ('"登陆，带来"', "simplified"),
            ('"晴朗台风"', ""),
            ('"启用AI系统"', "mixed"),
            ('"唐纳德 特纳"', "mixed"),
            ('"特纳到访"', "mixed"),
            ('"德特"', ""),
            ('"harbour bridge"', "english"),  # neither across sentences nor inflected
            ('"harbour bridge" "tolls fall"', ""),
            ('"12家工厂"', "digits spelt"),
            ('"十二家工厂"', "digits spelt"),
            ('"120家"', "longer"),
            ("2024", "digits spelt"),
            ('"二〇二四年"', "digits spelt"),
            ('"增长3.5%"', "digits spelt"),
            ('"增长百分之三点五"', "digits spelt"),
            ("twenty five", "digits spelt"),
            ('"25 people"', "digits spelt"),
            ("唯一", "longer"),
            ('"2家"', ""),
            ('"3.5%"', "digits spelt"),
            ('"12%"', ""),
            ("*", ""),
            ('""', ""),
            ("台*", "decoy simplified traditional"),
            ("story_id:english", ""),
            ('NOT (雨"', "simplified"),
            ("libr* [x TO z] ~2 \\", ""),
        ],
    )
    def test_matching(self, news, query, expected):
        assert sorted(news.found(query)) == expected.split()

    @pytest.mark.parametrize(
        "query",
        [
            "雨 " + "".join(map(chr, range(0x9000, 0x9000 + 998))),
            "雨 " + " ".join(map(chr, range(0x9000, 0x9000 + 499))),
            '"雨" ' + " ".join(map(str, range(3000, 3199))),
            "雨 " + " ".join(a + b for a in "二三四五六七八" for b in "十百千"),
        ],
        ids=["characters", "words", "numbers", "spelt numbers"],
    )
    def test_the_longest_queries_are_answered(self, news, query):
        assert "simplified" in news.found(query)

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            (["--date", MAY_1], "simplified"),
            (["--since", MAY_2], "traditional"),
            (["--until", MAY_1], "simplified"),
            (["--channel", "radio"], "simplified"),
            (["--channel", "radio", "--channel", "TV"], "simplified traditional"),
            (["--channel", "*"], ""),
            (["--programme", "整点新闻"], "traditional"),
            (["--programme", "整点新闻", "--channel", "radio"], ""),
            (["--kind", "advert"], "advert"),
            (["--all-kinds"], "advert simplified traditional"),
        ],
    )
    def test_filters(self, news, options, expected):
        assert sorted(news.found("台风", *options)) == expected.split()

    def test_no_hits_point_to_the_other_kinds_only_if_they_match(self, news):
        assert "--all-kinds" in news.search("咖啡").stderr
        assert "--all-kinds" not in news.search("红茶").stderr

    @pytest.mark.parametrize("query", ["王建国", '"王建国"', "王", "bridges", "harbour bridge"])
    def test_title_then_summary_then_keywords_then_transcript(self, engine_of, query):
        name = "王建国 harbour bridge"
        stories = [
            spoken("a-transcript", *[name] * 9),
            spoken("b-title", "别的事。" * 50, title=name + "出席了一个很长很长的会议"),
            spoken("c-keywords", "别的事。", keywords=[name]),
            row("d-summary", name + "也在场。"),
        ]
        found = engine_of({MAY_1: stories}).found(query)
        assert found == ["b-title", "d-summary", "c-keywords", "a-transcript"]

    def test_every_word_comes_before_some_and_the_latest_before_its_equals(self, engine_of):
        whole = [spoken("whole", "很长的一句话。" * 50, "王建国到访。", "港口")]
        engine = engine_of({MAY_1: whole, MAY_2: whole, MAY_3: [row("part", "建国港口", title="建国港口")]})

        for query in ("王建国", "港口 王建国"):
            assert [hit["broadcast_date"] for hit in engine.hits(query)] == [MAY_2, MAY_1, MAY_3]
        assert engine.hits("王建国", "--limit", 1)[0]["broadcast_date"] == MAY_2

    def test_a_hit_is_the_document_with_its_three_best_moments(self, engine_of):
        texts = ["港口关闭。", "建国路封闭。", "港口重开。", "港口很忙。", "王建国视察港口。", "王建国讲话。"]
        (hit,) = engine_of({MAY_1: [spoken("a", *texts, title="视察")]}).hits("王建国 港口")

        best = [("王建国视察港口。", 50), ("王建国讲话。", 60), ("港口关闭。", 10)]
        assert hit["moments"] == [{"text": text, "start_s": start_s} for text, start_s in best]
        assert (hit["broadcast_date"], hit["title"], hit["summary"]) == (MAY_1, "视察", "今天天气晴朗。")
        assert hit["score"] > 0 and not hit.keys() & {"terms", "stamp", "dataset", "rouge_1_f"}

    def test_the_terminal_shows_time_codes_and_marks_the_matches(self, news):
        assert news.search("重建").stdout.splitlines()[:2] == [
            f"{MAY_2}  traditional  tv · 整點新聞",
            "  1:02:05  颱風過後，重建計畫啟動。",
        ]
        coloured = news.search("登陸", env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": None}).stdout
        assert "0:10" in coloured and "台风明天\x1b[1;4;33m登陆\x1b[0m" in coloured and "晴朗" not in coloured

    def test_a_quoted_phrase_finds_exactly_the_stories_that_hold_it(self, engine_of):
        draw = random.Random(1)

        def text(length):
            return "".join(draw.choices("山水风云，", [3, 3, 3, 3, 1], k=length))

        stories = {f"s{number:02}": [text(8), text(8)] for number in range(40)}
        engine = engine_of({MAY_1: [spoken(id, *texts) for id, texts in stories.items()]})
        for phrase in sorted(
            {text(draw.randint(1, 5)).strip("，").replace("，，", "，") for _ in range(30)} - {""}
        ):
            hits = engine.hits(f'"{phrase}"', "--limit", 100)
            holding = {id for id, texts in stories.items() if phrase in re.sub("，+", "，", "|".join(texts))}
            assert {hit["story_id"] for hit in hits} == holding
            assert all(phrase in re.sub("，+", "，", m["text"]) for hit in hits for m in hit["moments"])

    @pytest.mark.parametrize(
        ("text", "found", "not_found"),
        [
            ("第一百五十届三星杯。", "五十 150届 百五十届三星 3星杯", "50 15 5届"),
            ("十九龙舟，第张三丰。", "九龙 19龙舟 张三丰", "9龙"),
            ("三点五分有一场。", "三点五 五分有一场 1场", "3.5"),
            ("是其中之一，三个都是。", "一，三个 之一 3个", "一三个"),
            ("两手抓，两天。", "两手 2天", "二手 二天"),
            ("第二天买二手车。", "二手 第2天", "两手 两天"),
            ("2月有2家。", "二月有两家 两家", "12月"),
            ("统一，发展第三，五国。", "统一，发展 第三，五国", "统一发展 第3五国"),
            ("统一发展。", "统一发展", "统一，发展"),
        ],
    )
    def test_numerals_in_words_and_at_a_phrases_edge(self, engine_of, text, found, not_found):
        engine = engine_of({MAY_1: [spoken("a", text)]})
        for phrase in found.split():
            assert [m["text"] for hit in engine.hits(f'"{phrase}"') for m in hit["moments"]] == [text], phrase
        assert [phrase for phrase in not_found.split() if engine.found(f'"{phrase}"')] == []

    def test_a_contraction_is_not_its_first_part(self, engine_of):
        engine = engine_of({MAY_1: [spoken("will-not", "They won’t."), row("win", "They won.")]})
        assert [hit["story_id"] for hit in engine.hits("won't") if hit["score"] >= 1] == ["will-not"]

    def test_initials_match_with_or_without_points_unless_quoted(self, engine_of):
        engine = engine_of({MAY_1: [spoken("points", "The U.K. votes."), spoken("plain", "The UK votes.")]})
        for query in ("UK", "u.k."):
            assert [len(hit["moments"]) for hit in engine.hits(query) if hit["score"] >= 2] == [1, 1]
        assert engine.found('"UK votes"') == ["plain"]

    def test_pairs_with_a_numeral_match_in_part_and_rank(self, engine_of):
        stories = [
            spoken("once", "三星很好。", "别的事。"),
            spoken("twice", "三星，三星。"),
            spoken("no", "3人"),
        ]
        engine = engine_of({MAY_1: stories})
        assert engine.found("三星") == engine.found("三星手机") == ["twice", "once"]

    def test_corrected_and_pruned_stories_are_followed(self, engine_of):
        engine = engine_of({day: [spoken("a", "港口关闭。"), spoken("b", "港口开放。")] for day in NEWS})
        assert len(engine.found("港口")) == 6

        publish(engine.dataset, MAY_1, [spoken("a", "机场关闭。")])
        shutil.rmtree(partition(engine.dataset, MAY_2).parent)
        engine.sync()
        assert [hit["broadcast_date"] for hit in engine.hits("港口")] == [MAY_3, MAY_3]
        assert engine.found("机场") == ["a"]

    def test_withdrawals_and_turning_transcripts_off(self, new_engine, tmp_path):
        engine = new_engine(tmp_path / "summaries")

        def run(*arguments):
            result = sdsum(*arguments)
            assert result.exit_code == 0, result.output
            engine.sync()

        summarize = ["summarize", EXAMPLE / "2024-09-09.avro", "--output", engine.dataset, "--workers", 1]
        run(*summarize, "--method", "lead", "--transcripts")
        (story,) = [hit for hit in engine.hits("颱風") if hit["story_id"] == "typhoon"]
        last = f'"{story["transcript"][-1]["text"]}"'
        assert engine.found(last) == ["typhoon"]

        run(*summarize, "--no-transcripts")
        assert engine.found(last) == [] and engine.hits("颱風")[0]["transcript"] is None

        for story_id in pq.read_table(partition(engine.dataset, "2024-09-09"))["story_id"].to_pylist():
            run("withdraw", engine.dataset, "--date", "2024-09-09", "--story", story_id)
        assert engine.found("颱風 bridge 的") == []
