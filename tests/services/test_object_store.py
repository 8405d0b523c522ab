"""Input, model and output on S3 (moto) and GCS (fake-gcs-server), both on loopback; and a Dataflow launch.

The stores' clients slow down every import of Beam, so they get an environment of their own, in which this
file runs as a script.
"""

import json
import os
import runpy
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
import venv
from datetime import timedelta
from pathlib import Path

import pytest

from tests.helpers.archives import MAY_1, MAY_2, REFERENCE, Archive, reference, story, write_avro
from tests.services.servers import free_port, go_install, serving

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]
PACKAGES = ["moto[s3]>=5.1", "flask", "flask-cors", "google-cloud-storage", "google-auth-httplib2"]
PACKAGES += ["google-cloud-dataflow-client"]
FAKE_GCS = "github.com/fsouza/fake-gcs-server@v1.56.1"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """A folder of programs, whose Python also sees the packages of this one."""
    folder = tmp_path_factory.mktemp("stores")
    venv.create(folder, with_pip=True)
    ours = sysconfig.get_path("purelib")
    next(folder.glob("lib/*/site-packages")).joinpath("ours.pth").write_text(
        f"import site; site.addsitedir({ours!r})"
    )
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", "-q", "--no-compile", *PACKAGES], check=True
    )
    return folder / "bin"


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_a_dataset_on_an_object_store(tools, scheme, tmp_path):
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    if scheme == "s3":
        command = [tools / "moto_server", "-H", "127.0.0.1", "-p", str(port)]
    else:
        go_install(FAKE_GCS, tools)
        command = [
            tools / "fake-gcs-server",
            "-scheme=http",
            "-backend=memory",
            "-host=127.0.0.1",
            f"-port={port}",
        ]
        command += [f"-external-url={endpoint}", f"-public-host=127.0.0.1:{port}"]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "GOOGLE_"))
    }
    environment |= {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint,
        "STORAGE_EMULATOR_HOST": endpoint,
        "NO_GCE_CHECK": "true",
        "NO_PROXY": "127.0.0.1",
        "PYTHONPATH": str(ROOT),
    }
    with serving(command, port, tmp_path / "store.log", environment):
        script = [tools / "python", __file__, scheme, endpoint]
        result = subprocess.run(script, env=environment, capture_output=True, text=True, timeout=900)
    assert (result.returncode, result.stdout) == (0, "all held\n"), result.stderr[-6000:]


def make_bucket(scheme, endpoint):
    from apache_beam.internal.gcp import auth

    from sdsum.storage import storage_for

    auth.get_service_credentials = lambda options: None  # anonymous, so that no credentials are looked for
    if scheme == "s3":
        storage_for("s3://archive").client.create_bucket(Bucket="archive")
    else:
        body, headers = json.dumps({"name": "archive"}).encode(), {"Content-Type": "application/json"}
        urllib.request.urlopen(urllib.request.Request(f"{endpoint}/storage/v1/b", body, headers)).close()
    return f"{scheme}://archive"


def check_conditional_writes(bucket):
    from sdsum.storage import ConflictError, storage_for

    storage, path = storage_for(bucket), f"{bucket}/probe"
    storage.write(path, b"one", replacing=None)
    _, first = storage.read(path)
    storage.write(path, b"two", replacing=first)
    for stale in (None, first):
        with pytest.raises(ConflictError):
            storage.write(path, b"lost", replacing=stale)
    content, second = storage.read(path)
    assert content == b"two" and storage.stat(path).version == second
    storage.delete(path, second)
    assert storage.read(path) == (None, None) and storage.stat(path) is None


def check_runs(bucket, scratch):
    from sdsum.dataset.layout import Dataset
    from sdsum.input import reading
    from sdsum.run import publishing
    from sdsum.storage import storage_for
    from sdsum_core.manifest import BUILTIN_FOLDER, MODEL_FILES

    reading.PIECE_BYTES = 2000
    local, dataset = Archive(scratch), Dataset(f"{bucket}/新闻 out")

    def upload(name, path):
        storage_for(bucket).write(f"{bucket}/{name}", path.read_bytes())

    def run(place, *options, status=0):
        local.run("--output", dataset.root, *options, inputs=[f"{bucket}/{place}"], status=status)
        content, _ = dataset.storage.read(dataset.path("_reports/latest.json"))
        return json.loads(content)["counts"] if content else None

    def ids(day):
        return dataset.rows(day)["story_id"].to_pylist()

    week = [story("a", MAY_1 + timedelta(day)) for day in range(7)]
    upload("in/2024/week.avro", local.add("week.avro", *week, sync_interval=100))
    upload("input-of-others/b.avro", write_avro(scratch / "b.avro", story("b")))
    upload("references.avro", write_avro(scratch / "references.avro", [reference("a")], REFERENCE))
    for name in MODEL_FILES:
        upload(f"model/{name}", BUILTIN_FOLDER / name)
    assert run("nothing", status=2) is None

    run("in", "--model", f"{bucket}/model", "--references", f"{bucket}/references.avro", "--workers", 2)
    local.run("--references", scratch / "references.avro")
    on_disk = Dataset.open(local.output)
    assert {day: dataset.rows(day) for day in dataset.dates()} == {
        day: on_disk.rows(day) for day in on_disk.dates()
    }
    tokens = dataset.dates()
    assert run("in/**/*.avro")["files_read"] == 0 and dataset.dates() == tokens

    # Another run publishes the date between this run's reading it and writing it.
    path, encode = dataset.partition_path(MAY_1), publishing.encode
    before, _ = dataset.storage.read(path)
    run("input-of-others")
    theirs = [dataset.storage.read(path)[0]]
    dataset.storage.write(path, before)

    def encode_as_the_other_run_publishes(*arguments):
        if theirs:
            dataset.storage.write(path, theirs.pop())
        return encode(*arguments)

    publishing.encode = encode_as_the_other_run_publishes
    upload("in/late.avro", local.add("late.avro", story("c")))
    upload("in/cut.avro", local.add("cut.avro", story("d")))
    storage_for(bucket).write(f"{bucket}/in/cut.avro", (local.input / "cut.avro").read_bytes()[:-9])
    counts = run("in", "--", "--runner=FnApiRunner", status=3)
    assert (counts["dates_written"], counts["dates_unchanged"], counts["files_set_aside"]) == (1, 6, 1)
    assert ids(MAY_1) == ["a", "b", "c"] and not theirs

    upload("in/cut.avro", local.add("cut.avro"))
    upload("in/2024/week.avro", local.add("week.avro", *week[2:]))
    run("in", "--prune", "--since", MAY_1, "--until", MAY_2)
    assert ids(MAY_1) == ["b", "c"] and MAY_2 not in dataset.dates()
    assert not list(dataset.storage.walk(dataset.path("_rejects")))


def check_dataflow_launch(bucket):
    """The Flex Template's entry point, with every parameter that it declares, up to handing the job over."""
    from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner

    folder, jobs, run_pipeline = ROOT / "deploy/dataflow", [], DataflowRunner.run_pipeline

    def keep_job(runner, *arguments):
        jobs.append(run_pipeline(runner, *arguments).job)

    def launch(**parameters):
        beam = ["--dry_run=True", "--project=trial", "--region=us-central1", "--sdk_container_image=trial"]
        sys.argv[1:] = [*(f"--{name}={value}" for name, value in parameters.items()), *beam]
        sys.argv.append(f"--temp_location={bucket}/temp")
        with pytest.raises(SystemExit) as ended:
            runpy.run_path(str(folder / "launch.py"), run_name="__main__")
        return ended.value.code

    DataflowRunner.run_pipeline = keep_job
    paths = {"input": "in", "output": "nightly", "references": "references.avro", "model": "model"}
    given = {name: f"{bucket}/{path}" for name, path in paths.items()}
    given |= {"since": MAY_1, "until": "", "options": "--max-sentences 2 --exclude 'old copies'"}
    declared = json.loads((folder / "metadata.json").read_text())["parameters"]
    assert [parameter["name"] for parameter in declared] == list(given)

    assert launch(**given | {"input": ROOT / "examples/bulletin/sentences"}) == 2  # workers cannot reach it
    assert not jobs
    assert launch(**given) == 0
    steps = [step.unique_name for step in jobs[0].proto_pipeline.components.transforms.values()]
    for name in ("list_files", "Read changed", "Group by date", "Summarize and publish", "Report"):
        assert any(step.endswith(name) for step in steps), name


def stay_on_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] != "127.0.0.1":
        raise PermissionError(f"{arguments[0]} is not this test's emulator")


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    bucket = make_bucket(*sys.argv[1:])
    check_conditional_writes(bucket)
    with tempfile.TemporaryDirectory() as scratch:
        check_runs(bucket, Path(scratch))
    if bucket.startswith("gs://"):
        check_dataflow_launch(bucket)
    print("all held")
