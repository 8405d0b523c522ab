"""How much does a search lose when the index holds summaries and keywords instead of the full text?

    python benchmarks/search_recall.py SPLIT --url http://127.0.0.1:9200 [-- SUMMARIZE OPTIONS]

SPLIT holds sentences/ and references/. Each reference, a headline as a rule, is a query that should find its
story among the first ten hits. All indexes have the same analyser and get the same query as `sdsum search`.
"""

import argparse
import datetime
import json
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from sdsum.dataset.layout import Dataset
from sdsum.input.archive import read_stories
from sdsum.search.bulk import send
from sdsum.search.documents import Feed, document_id
from sdsum.search.mapping import TEXT_FIELD
from sdsum.search.querying import MAX_QUERY_CHARS, Query
from sdsum.search.remote import RemoteIndex
from sdsum.search.server import Server
from sdsum_core.text.joining import join_sentences

TARGET = 0.95
QUERIES_A_REQUEST = 100

Document = dict[str, Any]


def read_split(split: Path) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Each story's full text by its document id, and the queries with the ids that they should find."""
    texts, queries = {}, []
    for stories in read_stories(split / "sentences", split / "references"):
        bounds = pairwise(stories.starts.tolist())
        for key, references, (begin, end) in zip(stories.keys, stories.references, bounds, strict=True):
            date, _, story_id = key.partition("/")
            story = document_id(datetime.date.fromisoformat(date), story_id)
            texts[story] = join_sentences(list(stories.texts[begin:end]))
            queries += [(r.text[:MAX_QUERY_CHARS], story) for r in references if r.text.strip()]
    return texts, queries


@contextmanager
def scratch_index(server: Server) -> Iterator[RemoteIndex]:
    index = RemoteIndex(server, f"sdsum-benchmark-{uuid.uuid4().hex}")
    index.prepare()
    try:
        yield index
    finally:
        server.call("DELETE", index.path)


def fill(index: RemoteIndex, feed: Feed, documents: Iterable[tuple[datetime.date, Document]]) -> int:
    """Gives the index's size in bytes, once merged."""
    for change, refusal in send(index.server, index.path, (feed.put(*dated) for dated in documents)):
        if refusal:
            sys.exit(f"{change.story_id}: {refusal}")
    index.refresh()
    index.server.call("POST", f"{index.path}/_forcemerge?max_num_segments=1")
    index.refresh()
    index.server.call("POST", f"{index.path}/_flush")
    (found,) = index.server.call("GET", f"{index.path}/_segments")["indices"].values()
    shards = [copy for copies in found["shards"].values() for copy in copies if copy["routing"]["primary"]]
    return sum(segment["size_in_bytes"] for shard in shards for segment in shard["segments"].values())


def recall(index: RemoteIndex, queries: list[tuple[str, str]]) -> float:
    found = 0
    for first in range(0, len(queries), QUERIES_A_REQUEST):
        batch = queries[first : first + QUERIES_A_REQUEST]
        requests = [Query(text, limit=10).request() | {"_source": False} for text, _ in batch]
        body = "".join("{}\n" + json.dumps(request) + "\n" for request in requests).encode()
        answers = index.server.call("POST", f"{index.path}/_msearch", body)["responses"]
        for (_, story), answer in zip(batch, answers, strict=True):
            found += any(hit["_id"] == story for hit in answer["hits"]["hits"])
    return found / len(queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("options", nargs="*", help="for sdsum summarize")
    arguments = parser.parse_intermixed_args()
    server = Server(arguments.url)
    texts, queries = read_split(arguments.split)

    def full_text(date: datetime.date, document: Document) -> Document:
        text = texts[document_id(date, document["story_id"])]
        return document | {TEXT_FIELD: text, "summary": "", "keywords": [], "sentences": []}

    contents = {
        "full text": full_text,
        "summary alone": lambda _, document: document | {"keywords": []},
        "summary and keywords": lambda _, document: document,
    }
    recalls = {}
    with tempfile.TemporaryDirectory() as folder:
        summarize = [sys.executable, "-m", "sdsum", "summarize", arguments.split / "sentences"]
        subprocess.run([*summarize, "--output", folder, *arguments.options], check=True)
        dataset = Dataset.open(folder)
        print(f"\n{len(texts):,} stories, {len(queries):,} queries")
        print(f"{'index of':22}{'recall@10':>10}{'of full':>10}{'MB':>8}")
        for name, content in contents.items():
            with scratch_index(server) as index:
                feed = Feed(dataset, dataset.identity(), index.name)
                dated = ((d, doc) for d, token in dataset.dates().items() for doc in feed.documents(d, token))
                size = fill(index, feed, ((date, content(date, document)) for date, document in dated))
                recalls[name] = recall(index, queries)
            share = recalls[name] / recalls["full text"]
            print(f"{name:22}{recalls[name]:10.4f}{share:10.1%}{size / 1e6:8.1f}", flush=True)
    if recalls["summary and keywords"] < TARGET * recalls["full text"]:
        sys.exit(f"Below the target of {TARGET:.0%}.")


if __name__ == "__main__":
    main()
