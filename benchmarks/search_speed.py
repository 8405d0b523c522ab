"""What searching costs, as ratios from one run.

    python benchmarks/search_speed.py CORPORA/tv-zh/train [--url http://127.0.0.1:9200]

- The first index, against the `summarize --transcripts` that made the dataset.
- A search from the command line, against `sdsum show`.
- Erasing a withdrawn story from the index, against the first index.
- With --url: a page of hits from `sdsum serve`, against OpenSearch's answer to the same query. Both are
  asked over HTTP by the same client, in turn, after other queries have warmed them up.
"""

import argparse
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from measuring import SDSUM, markdown, measure
from search_recall import draw_queries, scratch_index

from sdsum.dataset.layout import Dataset
from sdsum.search.opensearch.searching import request
from sdsum.search.queries import Query

REPEATS = 5


def some_sentences(dataset: Dataset) -> list[str]:
    days = list(dataset.dates())
    tables = (dataset.rows(day, ["transcript"]) for day in days[:: max(len(days) // 100, 1)])
    return [s["text"] for table in tables for story in table["transcript"].to_pylist() for s in story]


def cpu_seconds_to_erase(folder: Path) -> float:
    """Withdraw a story from the middle of the dataset, and return what the next refresh costs."""
    dataset = Dataset.open(folder)
    days = list(dataset.dates())
    day = days[len(days) // 2]
    measure([*SDSUM, "withdraw", folder, "--date", day, "--story", dataset.rows(day)["story_id"][0]])
    return measure([*SDSUM, "index", folder, "--local"]).cpu_seconds


@contextmanager
def served(dataset: Path) -> Iterator[http.client.HTTPConnection]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen([*SDSUM, "serve", dataset, "--port", str(port)], stdout=subprocess.DEVNULL)
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        while connection.sock is None:
            if server.poll() is not None:
                raise SystemExit("sdsum serve did not start")
            time.sleep(0.2)
            with suppress(ConnectionRefusedError):
                connection.connect()
        yield connection
    finally:
        server.terminate()
        server.wait()


def milliseconds(connection: http.client.HTTPConnection, path: str, body: bytes | None = None) -> float:
    started = time.perf_counter()
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise SystemExit(f"{path}: HTTP {response.status}")
    return (time.perf_counter() - started) * 1000


def served_and_opensearch(dataset: Path, url: str, name: str, sentences: list[str]) -> tuple[float, float]:
    """Return the median milliseconds of each."""
    with served(dataset) as ours:
        theirs = http.client.HTTPConnection(urlsplit(url).netloc)

        def both(text: str) -> tuple[float, float]:
            body = json.dumps(request(Query(text))).encode()
            page = milliseconds(ours, "/search?" + urlencode({"q": text}))
            return page, milliseconds(theirs, f"/{name}/_search", body)

        for text in draw_queries(sentences, seed=1):
            both(text)
        page, answer = zip(*map(both, draw_queries(sentences)), strict=True)
        return median(page), median(answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path)
    parser.add_argument("--url", help="an OpenSearch server on this machine, with no login")
    arguments = parser.parse_args()
    rows = []

    def compare(what: str, ours: float, other: float, unit: str, target: float) -> None:
        rows.append([what, f"{ours:.3g} {unit}", f"{other:.3g} {unit}", f"{ours / other:.2f}", target])
        print(*rows[-1], flush=True)

    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"], dataset = folder, Path(folder, "summaries")
        sentences = arguments.split / "sentences"
        made = measure([*SDSUM, "summarize", sentences, "--output", dataset, "--transcripts", "--workers", 1])
        indexed = measure([*SDSUM, "index", dataset, "--local"])
        compare("first index, against summarize", indexed.cpu_seconds, made.cpu_seconds, "CPU s", 1)
        size = sum(file.stat().st_size for file in Path(folder, "sdsum").rglob("*")) / 2**20

        texts = some_sentences(Dataset.open(dataset))
        commands = [
            (["search", text, dataset], ["show", dataset]) for text in draw_queries(texts)[:: 200 // REPEATS]
        ]
        costs = [[measure([*SDSUM, *command]).cpu_seconds for command in pair] for pair in commands]
        searches, shows = zip(*costs, strict=True)
        compare("search, against show", median(searches), median(shows), "CPU s", 2)
        erased = cpu_seconds_to_erase(dataset)
        compare("erasing a story, against the first index", erased, indexed.cpu_seconds, "CPU s", 0.1)
        if arguments.url:
            with scratch_index(dataset, arguments.url) as (_, name):
                page, answer = served_and_opensearch(dataset, arguments.url, name, texts)
            compare("served page, against OpenSearch's answer", page, answer, "ms", 1)
    print(f"\nThe first index took {indexed.megabytes:.0f} MB of memory, and {size:.0f} MB on disk.\n")
    print(markdown(["", "cost", "the other's", "ratio", "target"], rows))


if __name__ == "__main__":
    main()
