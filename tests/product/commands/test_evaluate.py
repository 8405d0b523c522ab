import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from sdsum.cli import main

BULLETIN = Path(__file__).parents[3] / "examples" / "bulletin"


@pytest.fixture(autouse=True)
def bulletin(tmp_path, monkeypatch):
    shutil.copytree(BULLETIN, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def evaluate(options):
    arguments = ["evaluate", "sentences", "--references", "references.csv", *options.split()]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_table_json_and_page_tell_the_same():
    result = evaluate("--methods default,dpc-sum:dbow --json out/e.json --html out/e.html")

    report = json.loads(Path("out/e.json").read_text(encoding="utf-8"))
    page = Path("out/e.html").read_text(encoding="utf-8")
    assert (result.exit_code, report["counts"]["stories_scored"]) == (0, 8)
    assert set(report["methods"]) == {"lead", "oracle", "dpc-sum:dbow", report["default"]}
    rows = {cells[0].rstrip("*"): cells for line in result.stdout.splitlines() if (cells := line.split())}
    for label, figures in report["methods"].items():
        scores = [f"{figures[f'rouge_{metric}']['f']:.3f}" for metric in ("1", "2", "l", "lsum")]
        assert rows[label][1:5] == scores
        row = page.split(f'<th scope="row">{label}')[1].split("</tr>")[0]
        assert all(f"<td>{score}</td>" in row for score in scores)
    assert report["signature"] in result.stdout and report["signature"] in page
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("option", "value", "length"),
    [("max-sentences", 2, "sentences"), ("max-chars", 150, "chars"), ("max-seconds", 20, "seconds")],
)
def test_length_limits(option, value, length):
    result = evaluate(f"--methods vsm --{option} {value} --rouge-unit word --json -")

    report = json.loads(result.stdout)
    assert report["limit"] == {option.replace("-", "_"): value}
    assert "unit:word" in report["signature"]
    assert all(value / 3 < figures["length"][length] <= value for figures in report["methods"].values())
    assert f"{option} {value}" in result.stderr


def test_what_is_not_scored_is_counted():
    lines = Path("references.csv").read_text(encoding="utf-8").splitlines()
    Path("references.csv").write_text("\n".join([*lines[:-2], "2024-09-10,lost,text"]), encoding="utf-8")
    Path("sentences/cut.avro").write_bytes(Path("sentences/2024-09-09.avro").read_bytes()[:-20])

    result = evaluate("--methods vsm --json e.json")

    assert result.exit_code == 3
    assert "cut.avro" in result.stderr
    assert "Not scored: 2 stories without a reference." in result.stdout
    assert "No story for 1 reference, such as 2024-09-10/lost." in result.stdout
    report = json.loads(Path("e.json").read_text(encoding="utf-8"))
    assert [Path(fault["file"]).name for fault in report["faults"]] == ["cut.avro"]
    assert report["counts"] == {
        "stories_scored": 6,
        "stories_trained_on": 0,
        "stories_without_reference": 2,
        "stories_set_aside": 0,
        "files_set_aside": 1,
        "references_unmatched": 1,
    }


def test_a_model_is_tested_only_on_other_stories_or_by_folds():
    training = ["train", "sentences", "--output", "model", "--vectors", "tfidf", "--segmenter", "rjieba"]
    Path("words.txt").write_text("五号线\n", encoding="utf-8")
    assert CliRunner().invoke(main, [*training, "--user-dict", "words.txt"]).exit_code == 0

    refused = evaluate("--model model --methods vsm")
    folded = evaluate("--model model --methods vsm --folds 2 --rouge-unit word --json -")

    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--folds" in refused.stderr
    report = json.loads(folded.stdout)
    assert (report["counts"]["stories_scored"], report["model_id"]) == (8, None)
    assert "user-dict" in report["signature"]
    assert "cross-validated in 2 folds" in folded.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ratio 0.2 --max-chars 0", "above 0"),
        ("--methods ,", "--methods is empty"),
        ("--group-by ^.", "give --folds too"),
        ("--folds 2 --group-by (", "not a regular expression"),
        ("--folds 1", "--folds"),
        ("--folds 2 --methods vsm:imported", "cannot learn imported vectors"),
        ("--json references.csv", "would be overwritten"),
        ("--json e --html ./e", "would be overwritten"),
        ("--html sentences", "is a directory"),
        ("--model sentences", "is not a model"),
        ("--since 2030-01-01", "no stories to evaluate on"),
    ],
)
def test_a_wrong_call(options, message):
    result = evaluate(options)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
