"""Kills, dead workers, second runs and watching."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from multiprocessing.queues import SimpleQueue

import pytest

from sdsum.pipeline import watch
from sdsum.workers import run_tasks
from sdsum_core.errors import SdsumError
from tests.helpers.archives import MAY_1, MAY_2, Archive, rows_of, story

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

# The command, which stops dead at its fifth Parquet file: written in full, and not yet renamed.
STALLING = """
import os, sys, time
from sdsum.cli import main
replace, done = os.replace, []
def stalling(draft, path):
    done.extend([path] * path.endswith(".parquet"))
    if len(done) == 5:
        print("stalled", flush=True)
        time.sleep(300)
    replace(draft, path)
os.replace = stalling
main()
"""


def test_a_second_run_waits_for_the_first_and_goes_on_when_that_is_killed(archive):
    archive.add("a.avro", *(story(f"s{day}", MAY_1 + timedelta(day)) for day in range(9)))
    arguments = ["summarize", archive.input, "--output", archive.output, "--method", "dpc-sum"]
    nowhere = {"HOME": "/dev/null", "TMPDIR": "/dev/null"}

    def start(program, seed):
        environment = os.environ | nowhere | {"PYTHONHASHSEED": seed}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, *program, *arguments], env=environment, **pipes)

    with start(["-c", STALLING], "1") as first:
        try:
            assert first.stdout.readline() == "stalled\n"
            second = start(["-m", "sdsum"], "2")
            assert "Waiting for another run" in second.stdout.readline()
            assert len(archive.rows()) == 4
        finally:
            first.kill()
    output, _ = second.communicate(timeout=120)
    assert second.returncode == 0 and len(output.splitlines()) == 3, output
    assert archive.counts()["dates_written"] == 5 and not list(archive.output.glob("_work/*"))
    clean = Archive(archive.root / "clean")
    clean.run(inputs=[archive.input], method="dpc-sum")
    assert rows_of(archive.output) == rows_of(clean.output)


def die_on_three(task):
    if task == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return 1 / task


def test_a_worker_that_dies_or_fails_ends_the_run():
    assert dict(run_tasks(die_on_three, [1, 2, 4], 2)) == {1: 1, 2: 0.5, 4: 0.25}
    with pytest.raises(SdsumError, match="a worker died"):
        list(run_tasks(die_on_three, [1, 2, 3, 4], 2))
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(die_on_three, [1, 0], 2))


def die_while_answering(task):
    if task:
        answers = next(each for each in gc.get_objects() if isinstance(each, SimpleQueue))
        os.write(answers._writer.fileno(), (1 << 20).to_bytes(4) + b"the start of a long answer")
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(300)


def test_a_worker_that_dies_halfway_through_its_answer_does_not_hang_the_run():
    gc.collect()
    with pytest.raises(SdsumError, match="a worker died"):
        list(run_tasks(die_while_answering, [0, 1], 2))
    assert not multiprocessing.active_children()


ORPHANING = """
import os, time
from sdsum.workers import run_tasks
list(run_tasks(lambda task: os.write(1, b"working\\n") and time.sleep(300), [0, 1], 2))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="a lambda reaches a worker only by forking")
def test_workers_end_with_their_parent():
    with subprocess.Popen([sys.executable, "-c", ORPHANING], stdout=subprocess.PIPE) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"working\n"] * 2
        parent.kill()
        parent.communicate(timeout=30)  # returns once no worker holds the pipe


def test_watching_waits_for_half_written_files_and_stops_on_sigterm(archive, monkeypatch):
    whole = archive.add("b.avro", story("b", MAY_2)).read_bytes()
    (archive.input / "b.avro").unlink()

    def meanwhile():
        """One step for each pause of the watcher, which needs two looks to take a file."""
        archive.add("a.avro", story("a"))
        (archive.input / "b.avro").write_bytes(whole[:-30])
        (archive.input / "stuck.avro").touch()
        yield
        assert not archive.rows()
        yield
        assert set(archive.rows()) == {"a"} and not archive.rejects()
        (archive.input / "b.avro").write_bytes(whole)
        yield
        yield
        assert set(archive.rows()) == {"a", "b"}
        monkeypatch.setattr(watch, "PATIENCE_SECONDS", 0)
        yield
        assert [reject["reason"] for reject in archive.rejects()] == ["the file is empty"]
        reports = archive.stamps("_reports/*")
        yield
        assert archive.stamps("_reports/*") == reports
        os.kill(os.getpid(), signal.SIGTERM)
        yield

    steps, clock = meanwhile(), [time.monotonic()]

    class Time:
        @staticmethod
        def monotonic():
            return clock[0]

        @staticmethod
        def sleep(seconds):
            clock[0] += watch.POLL_SECONDS
            next(steps)

    monkeypatch.setattr(watch, "time", Time)
    assert "Waiting for 2 half-written files" in archive.run("--watch")
    assert next(steps, "over") == "over"
