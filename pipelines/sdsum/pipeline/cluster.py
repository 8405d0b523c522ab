"""Starting a run as one job on the runner that the Beam options name."""

import json
import time
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import (
    DirectOptions,
    GoogleCloudOptions,
    PipelineOptions,
    TestOptions,
)

from sdsum.console import note
from sdsum.pipeline.steps import plain_errors
from sdsum.pipeline.whole_run import SummarizeArchive
from sdsum.run.job import Request, begin
from sdsum.run.locking import run_lock
from sdsum.run.report import Report, report_path
from sdsum.storage import is_local
from sdsum_core.errors import SdsumError, UsageError


def use_options(beam_args: Sequence[str]) -> PipelineOptions:
    """Parse the Beam options, and have Beam's file systems go by them from now on."""
    options = PipelineOptions(list(beam_args))
    direct = options.view_as(DirectOptions)
    if direct.direct_running_mode != "in_memory" or direct.direct_num_workers != 1:
        raise UsageError("Beam's own local workers listen on every interface and can hang; use --workers N")
    FileSystems.set_options(options)
    return options


def submit(request: Request, beam_args: Sequence[str], wait: bool) -> Report | None:
    """Return the job's report, or None if the job was only handed over."""
    options = use_options(beam_args)
    try:
        pipeline = beam.Pipeline(options=options)
    except (ValueError, ImportError, RuntimeError) as error:
        raise UsageError(f"Beam options: {error}") from error
    if "dataflow" in type(pipeline.runner).__name__.lower():
        _check_reachable(request)
    cloud = options.view_as(GoogleCloudOptions)
    wait = wait and not (cloud.template_location or options.view_as(TestOptions).dry_run)
    with run_lock(request.dataset, time.sleep):
        job, model = begin(request)
        path = report_path(job.dataset, job.run_id)
        pipeline | SummarizeArchive(job, model)
        try:
            with plain_errors():
                result = pipeline.run()
            if not wait:
                note(f"Handed over. The job will write its report to {path}")
                return None
            state = result.wait_until_finish()
        except SdsumError, OSError:
            raise
        except Exception as error:  # each runner has its own, with the worker's traceback as text
            cause = (str(error).strip().splitlines() or [repr(error)])[-1]
            raise SdsumError(f"the job failed: {cause}") from error
    content, _ = job.dataset.storage.read(path)
    if content is None:
        raise SdsumError(f"the job ended ({state}) without writing {path}; its workers must share the output")
    return json.loads(content)


def _check_reachable(request: Request) -> None:
    paths = [request.dataset.root, *map(str, request.inputs.places), *request.decide().settings.references]
    if local := next(filter(is_local, paths), None):
        raise UsageError(f"{local} is on this machine, where Dataflow's workers cannot reach it; use gs://")
