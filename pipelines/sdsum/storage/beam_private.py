"""The only uses of names that Beam does not document. A test checks them against the installed Beam."""

from collections.abc import Iterator
from typing import Any

from apache_beam.io.filesystems import FileSystems


def file_system_options() -> Any:
    """Return the pipeline options that Beam's file systems go by in this process, or None."""
    return FileSystems._pipeline_options


def boto_client(s3io: Any) -> Any:
    """Return the boto3 client inside Beam's `S3IO`, which has no conditional writes of its own."""
    return s3io.client.client


def transforms_before(collection: Any) -> Iterator[Any]:
    """Yield the transforms that a PCollection has come through, composite ones too."""
    steps, seen = [collection.producer], set()
    while steps:
        if (step := steps.pop()) is not None and step not in seen:
            seen.add(step)
            yield step.transform
            steps += [step.parent, *(getattr(given, "producer", None) for given in step.inputs)]
