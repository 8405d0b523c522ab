"""Compiles the default method's inner loops while the package is built, so that no first run has to.

The result is numba's cache for this machine's processor. Elsewhere it is ignored, and does no harm.
No C compiler is involved.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = {"sdsum": "pipelines/sdsum", "sdsum_core": "sdsum_core"}
NOT_NEEDED = re.compile(r"apache-beam|scikit-learn|scipy|opensearch|tantivy")  # and slow to install

WARM_UP = """
import json
from importlib.resources import files

import fastavro

from sdsum.input.archive import read_stories
from sdsum_core import Summarizer

said = ["大桥今天通车，工程用了三年。", "The bridge opened today, after three years.", "渡轮明天停航。"] * 2
story = {"story_id": "bridge", "broadcast_date": 20000}
tables = {
    "sentence": [{**story, "sentence_index": n, "text": f"{n} {text}"} for n, text in enumerate(said)],
    "reference": [{**story, "text": said[0]}],
}
for name, records in tables.items():
    with open(f"{name}.avro", "wb") as stream:
        fastavro.writer(stream, json.loads((files("sdsum") / f"schemas/{name}.avsc").read_bytes()), records)
for stories in read_stories("sentence.avro", "reference.avro"):
    Summarizer().summarize_stories(stories)
    Summarizer(method="dpc-sum", vectors="dbow").summarize_stories(stories)
"""


class CompileLoops(BuildHookInterface):
    def dependencies(self) -> list[str]:
        # pip builds before it reads `requires-python`, and would first spend minutes compiling these.
        if platform.python_version() not in (required := self.metadata.core.python_constraint):
            sys.exit(f"sdsum needs Python {required}, not {platform.python_version()}")
        return [wanted for wanted in self.metadata.core.dependencies if not NOT_NEEDED.match(wanted)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        self.work = Path(tempfile.mkdtemp(prefix="sdsum-build-"))
        if version == "editable":
            self.warm_up([root, root / "pipelines"])
            return
        # A copy, since a checkout's own cache may be out of date.
        for package, source in PACKAGES.items():
            shutil.copytree(root / source, self.work / package, ignore=shutil.ignore_patterns("__pycache__"))
        self.warm_up([self.work])
        for cached in self.work.rglob("*.nb[ic]"):
            build_data["force_include"][str(cached)] = str(cached.relative_to(self.work))

    def warm_up(self, folders: list[Path]) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        code = f"import sys; sys.path[:0] = {[*map(str, folders)]!r}\n{WARM_UP}"
        if subprocess.run([sys.executable, "-c", code], cwd=self.work, env=environment).returncode:
            self.app.display_warning("The inner loops were not compiled; the first run will compile them.")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.work)
