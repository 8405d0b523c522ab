import os
import subprocess
import sys
import zipfile
from pathlib import Path

import hatchling.build
import pyarrow.dataset
import pytest

ROOT = Path(__file__).parents[2]


def test_a_wheel_made_from_the_source_archive_runs_the_main_job(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"sdsum", "sdsum_core"}
    for package, source in (("sdsum", "pipelines/sdsum"), ("sdsum_core", "sdsum_core")):
        wanted = {path.name for path in (ROOT / source).rglob("*.*") if "__pycache__" not in path.parts}
        assert wanted <= {path.name for path in (site / package).rglob("*.*")}

    # The working folder comes first on the path, so it is the wheel's code that runs.
    command = ["summarize", ROOT / "examples/bulletin/sentences", "--output", tmp_path / "out"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    subprocess.run([sys.executable, "-m", "sdsum", *command], cwd=site, env=environment, check=True)
    assert pyarrow.dataset.dataset(tmp_path / "out").count_rows() == 8
    assert list(site.glob("sdsum_core/text/__pycache__/*.nbi"))
    assert not list(tmp_path.glob("compiled/**/*.nbc")), "the wheel lacks a loop of the default method"


def test_another_python_is_refused_before_any_library_is_installed(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert any(wanted.startswith("numba") for wanted in hatchling.build.get_requires_for_build_wheel())
    monkeypatch.setattr("platform.python_version", lambda: "3.15.1")
    with pytest.raises(SystemExit, match=r"needs Python .*3\.14"):
        hatchling.build.get_requires_for_build_wheel()
