"""The commands and snippets of each page run, in order. What cannot run locally is fenced as `console`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def blocks(page):
    return re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_a_page_runs(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    for language, code in blocks(page):
        command = (
            ["bash", "-euo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
        )
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, f"{code}\n{run.stdout}{run.stderr}"


def test_the_readme_shows_a_real_result(tmp_path):
    sdsum, archive, dataset = [sys.executable, "-m", "sdsum"], tmp_path / "archive", tmp_path / "dataset"
    subprocess.run([*sdsum, "ingest", ROOT / "examples/broadcasts", "--output", archive], check=True)
    subprocess.run([*sdsum, "summarize", archive, "--output", dataset], check=True)
    shown = subprocess.check_output([*sdsum, "show", dataset], text=True)
    quoted = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert set(quoted.splitlines()) - {"  …"} <= set(shown.splitlines())


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("[de][ex]*/*/README.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
