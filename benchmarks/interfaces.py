"""The main job as a Python user writes it: python benchmarks/interfaces.py library|transform SPLIT"""

import sys
from collections import defaultdict
from pathlib import Path

import fastavro


def library(split: Path) -> None:
    from sdsum_core import Summarizer

    texts = {kind: defaultdict(list) for kind in ("sentences", "references")}
    for kind, by_story in texts.items():
        for path in sorted((split / kind).glob("*.avro")):
            with path.open("rb") as stream:
                for record in fastavro.reader(stream):
                    by_story[record["story_id"]].append(record["text"])
    stories = texts["sentences"]
    Summarizer().summarize_batch(stories.values(), [texts["references"][key] for key in stories])


def transform(split: Path) -> None:
    import apache_beam as beam

    from sdsum import SummarizeStories

    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        sentences, references = (
            pipeline | kind >> beam.io.ReadFromAvro(f"{split}/{kind}/*.avro")
            for kind in ("sentences", "references")
        )
        sentences | SummarizeStories(references=references)


if __name__ == "__main__":
    {"library": library, "transform": transform}[sys.argv[1]](Path(sys.argv[2]))
