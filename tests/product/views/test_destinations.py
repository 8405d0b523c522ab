import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.datasets import sdsum

BULLETIN = Path(__file__).parents[3] / "examples" / "bulletin"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summaries")
    assert sdsum("summarize", BULLETIN / "sentences", "--output", folder).exit_code == 0
    return folder


@pytest.mark.parametrize("file", ["gs://bucket/out", ""])
@pytest.mark.parametrize(("command", "option"), [("show", "--html"), ("index", "--bulk-file")])
def test_only_local_files_are_written(dataset, tmp_path, monkeypatch, command, option, file):
    monkeypatch.chdir(tmp_path)
    result = sdsum(command, dataset, option, file)
    assert result.exit_code == 2 and "give a file on this machine" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_page_can_go_to_standard_output(dataset):
    page = sdsum("show", dataset, "--html", "-").stdout.strip()
    assert page.startswith("<!doctype html>") and page.endswith("</html>")


def test_an_ascii_locale_gets_utf_8(dataset):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "sdsum", "show", dataset]
    shown = subprocess.run(command, env=os.environ | locale, capture_output=True, check=True)
    assert "颱風" in shown.stdout.decode()
