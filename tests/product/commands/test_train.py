import shutil
import sys
from pathlib import Path

import pyarrow.dataset
import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum_core import Model, Summarizer
from sdsum_core.text.segmenting import Segmenter

BULLETIN = Path(__file__).parents[3] / "examples/bulletin"
SENTENCES, REFERENCES = BULLETIN / "sentences", ["--references", BULLETIN / "references.csv"]


def sdsum(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def train(tmp_path):
    def run(*options, inputs=SENTENCES):
        return sdsum("train", inputs, "--output", tmp_path / "model", "--dimensions", 8, *options)

    return run


def test_training_stories_are_scored_but_left_out_of_the_mean(train, tmp_path):
    trained = train(*REFERENCES)
    assert trained.exit_code == 0
    assert "Learned from 8 stories, 8 with references." in trained.stdout
    assert {"lead", "dpc-sum:dbow", "mrle", "min-risk"} <= {
        line.split(" ")[0] for line in trained.stdout.splitlines()
    }

    run = sdsum(
        "summarize", SENTENCES, *REFERENCES, "--model", tmp_path / "model", "--output", tmp_path / "out"
    )
    assert "Mean F1" not in run.stdout
    assert "trained on" in run.stdout
    rows = pyarrow.dataset.dataset(tmp_path / "out").to_table().to_pylist()
    assert [(row["rouge_2_f"] is not None, row["model_id"]) for row in rows] == [
        (True, Model.load(tmp_path / "model").id)
    ] * 8


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_the_model_records_its_segmenter_and_dictionary(train, tmp_path, segmenter):
    (tmp_path / "words.txt").write_text("社區食堂 n\r\n", encoding="utf-8-sig")
    assert (
        train("--user-dict", tmp_path / "words.txt", "--segmenter", segmenter, "--vectors", "tfidf").exit_code
        == 0
    )
    (tmp_path / "words.txt").unlink()
    summarizer = Summarizer(tmp_path / "model")
    assert summarizer.model.segmenter == Segmenter(segmenter, "社區食堂 n")
    assert "社区食堂" in summarizer.summarize(["社区食堂今天开门。"]).keywords
    assert "社区食堂" not in Summarizer().summarize(["社区食堂今天开门。"]).keywords


def test_without_gensim_all_else_is_learned_and_the_remedy_is_named(train, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    folds = ["evaluate", SENTENCES, *REFERENCES, "--folds", 2, "--methods"]
    for refused in (train("--vectors", "glove,sg"), sdsum(*folds, "dpc:dbow")):
        assert (refused.exit_code, "make install" in refused.stderr) == (2, True)
    assert not (tmp_path / "model").exists()

    for run in (train(), sdsum(*folds, "default")):
        assert run.exit_code == 0
        assert "Left out the dbow vectors" in run.output
        assert "make install" in run.output
    model = Model.load(tmp_path / "model")
    assert ("tfidf" in model, "dbow" in model) == (True, False)


def test_a_damaged_file_is_set_aside(train, tmp_path):
    archive = shutil.copytree(SENTENCES, tmp_path / "archive")
    (archive / "cut.avro").write_bytes((archive / "2024-09-09.avro").read_bytes()[:-30])
    run = train(inputs=archive)
    assert (run.exit_code, "cut.avro" in run.stderr) == (3, True)
    assert "dbow" in Model.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        (["--vectors", "bert"], b"", "no vectoriser 'bert'"),
        (["--rankers", "mrle"], b"", "needs --references"),
        ([*REFERENCES, "--rankers", "dpc"], b"", "no ranker 'dpc'"),
        (["--segmenter", "other"], b"", "choose from rjieba, jieba"),
        (["--user-dict", "{}"], "食堂".encode("gbk") + b"\xff", "given.csv is not UTF-8"),
        (["--user-dict", "{}"], b" \r\n", "given.csv has no words"),
        (["--references", "{}"], b"story_id,broadcast_date,text\nnone,2024-09-09,x\n", "matches a story"),
        (["--since", "2030-01-01"], b"", "no stories"),
    ],
)
def test_a_wrong_call_writes_no_model(train, tmp_path, options, content, message):
    (tmp_path / "given.csv").write_bytes(content)
    run = train(*(str(option).format(tmp_path / "given.csv") for option in options))
    assert (run.exit_code, message in run.stderr, (tmp_path / "model").exists()) == (2, True, False)
