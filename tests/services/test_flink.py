"""The pipeline on Apache Flink, started by the script in deploy/."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.archives import Archive, rows_of
from tests.services.engines import ENVIRONMENT, check_two_nights
from tests.services.servers import PATIENCE_SECONDS, free_port, serving

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    """The job server, and the options that lead to it."""
    port = free_port()
    options = ["--runner=PortableRunner", f"--job_endpoint=127.0.0.1:{port}", "--parallelism=2"]
    options += ["--environment_cache_millis=60000"]
    log = tmp_path_factory.mktemp("flink") / "flink.log"
    with serving([ROOT / "deploy/flink/start.sh", str(port)], port, log) as server:
        yield server, options


def test_flink_gives_the_rows_of_a_local_run(flink, tmp_path):
    server, options = flink
    check_two_nights(tmp_path, server, [*options, "--sdk_worker_parallelism=2"])


def test_the_live_example_gives_the_rows_of_a_batch_run(flink, tmp_path):
    example = [sys.executable, ROOT / "examples/live.py", tmp_path / "live", "--environment_type=LOOPBACK"]
    subprocess.run([*example, *flink[1]], env=ENVIRONMENT, check=True, timeout=PATIENCE_SECONDS)
    batch = Archive(tmp_path)
    batch.run("--transcripts", inputs=[ROOT / "examples/bulletin/sentences"], method=None)
    assert rows_of(tmp_path / "live") == rows_of(batch.output)
    assert len(batch.rows()) == 8
