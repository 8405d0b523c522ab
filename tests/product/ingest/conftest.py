import itertools
from pathlib import Path

import fastavro
import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum_core.stories.finder import StoryFinder
from sdsum_core.stories.segments import Segment


@pytest.fixture(autouse=True)
def finder_of_cue_words(monkeypatch):
    """Cuts before "Next" and "Buy", so that these tests hold whatever the built-in model has learnt."""

    def find(_, sentences):
        firsts = [
            n for n, one in enumerate(sentences) if not n or one.text.lower().startswith(("next", "buy"))
        ]
        return [
            Segment(first, stop - 1, "advert" if sentences[first].text.startswith("Buy") else "story", 0.75)
            for first, stop in itertools.pairwise([*firsts, len(sentences)])
        ]

    monkeypatch.setattr(StoryFinder, "find", find)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def sdsum(write):
    def sdsum(*arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return sdsum


@pytest.fixture
def ingest(sdsum):
    return lambda *arguments, status=0: sdsum("ingest", *arguments, "--output", "avro", status=status)


@pytest.fixture
def records():
    def records():
        found = []
        for path in sorted(Path("avro").rglob("*.avro")):
            with path.open("rb") as stream:
                found += fastavro.reader(stream)
        return found

    return records
