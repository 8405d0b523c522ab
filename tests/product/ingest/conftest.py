from pathlib import Path

import fastavro
import pytest
from click.testing import CliRunner

from sdsum.cli import main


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
