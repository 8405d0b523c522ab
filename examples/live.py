"""Summarise sentences as they arrive, into a dataset that `sdsum serve` can show meanwhile.

    python examples/live.py OUTPUT [BEAM OPTIONS]

The source plays the example bulletin at ten sentences a second. docs/beam.md shows Pub/Sub and Kafka in its
place, and how to run this on Flink.
"""

import json
import sys
import time
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.periodicsequence import PeriodicImpulse

from sdsum import SummarizeStories, WriteDataset

BULLETIN = Path(__file__).parent / "bulletin/sentences.jsonl"


def main(output: str, *beam_options: str) -> None:
    source = PeriodicImpulse(time.time(), fire_interval=0.1, data=BULLETIN.read_bytes().splitlines())
    with beam.Pipeline(options=PipelineOptions([*beam_options, "--streaming"])) as pipeline:
        sentences = pipeline | source | beam.Map(json.loads)
        sentences | SummarizeStories(transcripts=True, quiet_s=1) | WriteDataset(output)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
