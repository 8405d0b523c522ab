"""What every real engine must pass: two nights that end as they do on the local runner."""

import json
import os
import random
import re
import subprocess
import sys
import time
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path

from tests.helpers.archives import MAY_1, MAY_2, TEXTS, Archive, rows_of, story
from tests.services.servers import PATIENCE_SECONDS

# A process for each worker, so that they share nothing. Beam starts them with the `python` on PATH.
WORKER_PROCESSES = ("--environment_type=LOOPBACK", "--experiments=use_loopback_process_worker")
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def listeners(sessions):
    """The (program, host, port) of each TCP or UDP socket that these sessions' processes listen on."""
    found = set()
    for line in subprocess.check_output(["ss", "-Hltunp"], text=True).splitlines():
        host, _, port = line.split()[4].rpartition(":")
        for program, pid in re.findall(r'"([^"]*)",pid=(\d+)', line):
            try:
                if os.getsid(int(pid)) in sessions:
                    found.add((program, host.strip("[]").removeprefix("::ffff:"), int(port)))
            except ProcessLookupError:
                continue
    return found


def run_on_engine(arguments, log, server):
    """Gives the exit status, and whatever listened meanwhile."""
    command = [sys.executable, "-m", "sdsum", "summarize", *map(str, arguments)]
    with log.open("wb") as stream:
        run = subprocess.Popen(command, env=ENVIRONMENT, stdout=stream, stderr=stream, start_new_session=True)
    deadline, heard = time.monotonic() + PATIENCE_SECONDS, set()
    try:
        while run.poll() is None and time.monotonic() < deadline:
            heard |= listeners({run.pid, server.pid})
            time.sleep(0.2)
    finally:
        run.kill()
    return run.wait(), heard


def results(archive):
    report = json.loads((archive.output / "_reports/latest.json").read_text())
    same = {name: report[name] for name in ("status", "settings", "counts", "faults", "unmatched_references")}
    return same | {"rows": rows_of(archive.output), "rejects": archive.rejects()}


def check_two_nights(folder, server, beam_options):
    local, engine = Archive(folder / "新闻 local"), Archive(folder / "新闻 engine")
    shuffle = random.Random(0)
    sentences = [
        sentence
        for number in range(40)
        for sentence in story(f"s{number}", MAY_1 + timedelta(number % 10), shuffle.sample(TEXTS, 4))
    ]
    shuffle.shuffle(sentences)
    for part in range(4):  # every story is spread over several files
        local.add(f"{part}.avro", sentences[part::4])
    local.add("conflict.avro", story("twice"), story("twice", texts=["别的。"]))
    cut = local.add("cut.avro", story("mended"))
    whole = cut.read_bytes()
    cut.write_bytes(whole[:-9])
    references = folder / "references.csv"
    references.write_text(f"story_id,broadcast_date,text\ns0,{MAY_1},{TEXTS[0]}\ns1,{MAY_2},{TEXTS[2]}\n")

    def night(*options, status):
        local.run(*options, method=None, status=status)
        arguments = [local.input, "--output", engine.output, *options, "--", *beam_options, *WORKER_PROCESSES]
        ended, heard = run_on_engine(arguments, folder / "run.log", server)
        assert ended == status, (folder / "run.log").read_text()[-6000:]
        assert results(engine) == results(local)
        assert len({program for program, _, _ in heard}) >= 2  # the engine, and the pool of workers
        assert [each for each in heard if each[1] == "*" or not ip_address(each[1]).is_loopback] == []
        return engine.counts()

    counts = night("--references", references, "--ratio", 0.4, status=3)
    assert (counts["stories_written"], counts["stories_scored"]) == (40, 2)
    assert (counts["files_set_aside"], counts["stories_set_aside"]) == (1, 1)

    before = engine.stamps()
    cut.write_bytes(whole)
    local.add("conflict.avro", story("twice"))
    local.add("late.avro", story("s1", MAY_2, TEXTS[:2], revision=2), story("new", MAY_1 + timedelta(10)))
    counts = night(status=0)
    assert (counts["dates_written"], counts["dates_unchanged"], len(engine.rows())) == (3, 8, 43)
    assert len(before.items() & engine.stamps().items()) == 8
