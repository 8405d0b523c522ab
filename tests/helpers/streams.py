"""Streams for TestStream to play, and what a pipeline makes of them."""

import uuid

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream
from apache_beam.transforms.window import TimestampedValue

_collected = {}


def _keep(element, name):
    _collected[name].append(element)


def collected(elements):
    """A list that the pipeline fills; these runners work in this process."""
    _collected[name := uuid.uuid4().hex] = []
    elements | name >> beam.Map(_keep, name)
    return _collected[name]


def stream_of(*events):
    """A number moves the watermark; (time, records) sends those records."""
    stream = test_stream.TestStream()
    for event in events:
        if isinstance(event, tuple):
            stream.add_elements([TimestampedValue(record, event[0]) for record in event[1]])
        else:
            stream.advance_watermark_to(event)
    return stream.advance_watermark_to_infinity()


def streaming_pipeline():
    return beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(streaming=True))
