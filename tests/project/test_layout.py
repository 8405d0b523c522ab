"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Each of the core's folders may import only those before it.
FLOW = ["text", "vectors", "selection", "scoring", "ranking", "training", "evaluation"]


def imports(folder):
    found = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found |= {(path.relative_to(ROOT), alias.name) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found |= {(path.relative_to(ROOT), f"{node.module}.{alias.name}") for alias in node.names}
    assert found
    return found


def users_of(packages, folder):
    return {
        path for path, name in imports(folder) for package in packages if f"{name}.".startswith(f"{package}.")
    }


def test_the_core_knows_nothing_of_beam_or_the_product():
    assert users_of(["apache_beam", "sdsum", "click"], ROOT / "sdsum_core") == set()


@pytest.mark.parametrize("stage", FLOW)
def test_the_core_flows_one_way(stage):
    later = [f"sdsum_core.{name}" for name in FLOW[FLOW.index(stage) + 1 :]]
    assert users_of(later, ROOT / "sdsum_core" / stage) == set()


def test_few_modules_import_beam():
    users = {
        str(path.relative_to("pipelines/sdsum")) for path in users_of(["apache_beam"], ROOT / "pipelines")
    }
    assert {path for path in users if not path.startswith("pipeline/")} == {
        "storage/remote.py",
    }


@pytest.mark.parametrize(
    ("work", "unneeded"),
    [
        ("from sdsum.cli import main; main(['--help'], standalone_mode=False)", "numpy pyarrow apache_beam"),
        (
            "import sdsum_core; sdsum_core.Summarizer().summarize(['港口关闭'])",
            "gensim sklearn pypinyin jieba",
        ),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(work, unneeded):
    code = f"{work}; import sys; print('loaded:', *sys.modules.keys() & {unneeded.split()})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "loaded:"
