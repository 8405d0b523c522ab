"""Does a search find what was said?

    python benchmarks/search_recall.py CORPORA/radio-zh/dev [--url http://127.0.0.1:9200]

It draws 100 names and 100 phrases from anywhere in the stories, and searches for each, plain and in quotes.
A story holds one if a sentence of the input contains that very string. It counts as found if it is a hit
whose first moment contains the string. A quoted search's other hits are listed: they may be the same words
in the other script or another spelling of a number. Then each reference is a query for its own story.
"""

import argparse
import os
import random
import re
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import fastavro
import rjieba
from measuring import SDSUM, markdown, measure

from sdsum.dataset.layout import Dataset
from sdsum.search.hits import Hit
from sdsum.search.local.searcher import Searcher
from sdsum.search.opensearch.client import Client
from sdsum.search.opensearch.searching import find
from sdsum.search.queries import MAX_HITS, MAX_QUERY_CHARS, Query

EACH = 100
REFERENCES = 300
TARGET = 0.98  # of all holders, and of each query's on average
_LATIN = "[0-9A-Za-zÀ-ɏ０-９Ａ-Ｚａ-ｚ]"
_WITHIN_WORD = re.compile(rf"(?<={_LATIN}){_LATIN}|(?<=\d)[.,]\d|(?<=\d[.,])\d")

type Story = tuple[str, str]
type Engine = Callable[[Query], list[Hit]]


def texts_in(folder: Path) -> dict[Story, list[str]]:
    texts = defaultdict(list)
    for path in sorted(folder.glob("*.avro")):
        with path.open("rb") as stream:
            for record in fastavro.reader(stream):
                texts[str(record["broadcast_date"]), record["story_id"]].append(record["text"])
    return texts


def draw_queries(sentences: list[str], seed: int = 0) -> list[str]:
    """Return names of people, places and bodies, and then runs of 4 to 10 characters.

    A run may cut a Chinese word or numeral, but not a Latin word or a number in digits.
    """
    draw = random.Random(seed)
    names: dict[str, None] = {}
    while len(names) < EACH:
        tagged = rjieba.tag(draw.choice(sentences))
        if found := [word for word, tag in tagged if tag in ("nr", "nrt", "ns", "nt") and len(word) > 1]:
            names[draw.choice(found)] = None
    phrases: dict[str, None] = {}
    while len(phrases) < EACH:
        sentence, length = draw.choice(sentences), draw.randint(4, 10)
        phrase = sentence[(start := draw.randrange(len(sentence))) : start + length]
        is_cut = any(_WITHIN_WORD.match(sentence, edge) for edge in (start, start + length))
        if re.fullmatch(rf"\w{{{length}}}", phrase) and not is_cut:
            phrases[phrase] = None
    return [*names, *phrases]


@contextmanager
def scratch_index(dataset: Path, url: str) -> Iterator[tuple[Client, str]]:
    client, name = Client(url), f"sdsum-benchmark-{uuid.uuid4().hex}"
    try:
        measure([*SDSUM, "index", dataset, "--url", url, "--index", name])
        yield client, name
    finally:
        client.indices.delete(index=name, ignore_unavailable=True)


def story_of(hit: Hit) -> Story:
    return hit.document["broadcast_date"], hit.document["story_id"]


def recall(engine: Engine, holders: dict[str, set[Story]], template: str) -> tuple[float, float, int]:
    """Return the share of holders found, over all and averaged by query, and the count of other hits."""
    found, others = [], 0
    for text, holding in holders.items():
        quoted = template != "{}"
        # A plain search has partial matches too, so the holders must be among its first hits.
        hits = engine(Query(template.format(text), limit=MAX_HITS if quoted else len(holding) * 2 + 10))
        right = [h for h in hits if story_of(h) in holding and h.moments and text in h.moments[0].text]
        found.append(len(right))
        if len(right) < len(holding):
            print(f"  {template.format(text)}: {len(right)} of {len(holding)}")
        if quoted and (other := [hit for hit in hits if story_of(hit) not in holding]):
            others += len(other)
            marked = {m.text[a:b] for hit in other for m in hit.moments for a, b in m.spans}
            print(f"  {template.format(text)}: {len(other)} others, with {', '.join(sorted(marked))}")
    sizes = [len(holding) for holding in holders.values()]
    return (
        sum(found) / sum(sizes),
        sum(n / size for n, size in zip(found, sizes, strict=True)) / len(sizes),
        others,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path)
    parser.add_argument("--url", help="an OpenSearch server, to measure that engine too")
    arguments = parser.parse_args()
    stories = texts_in(arguments.split / "sentences")
    queries = draw_queries([sentence for sentences in stories.values() for sentence in sentences])
    joined = {story: "\n".join(sentences) for story, sentences in stories.items()}
    holders = {text: {story for story, whole in joined.items() if text in whole} for text in queries}
    references = list(texts_in(arguments.split / "references").items())
    references = random.Random(0).sample(references, min(REFERENCES, len(references)))
    rows, lowest = [], []

    def judge(name: str, engine: Engine) -> None:
        print(name)
        plain, quoted = recall(engine, holders, "{}"), recall(engine, holders, '"{}"')
        asked = (
            (story, Query(re.sub('["“”]', " ", texts[0])[:MAX_QUERY_CHARS])) for story, texts in references
        )
        own = sum(story in map(story_of, engine(query)) for story, query in asked) / len(references)
        shares = [f"{found[0]:.1%} ({found[1]:.1%})" for found in (plain, quoted)]
        rows.append([name, *shares, quoted[2], f"{own:.1%}"])
        lowest.append(min(*plain[:2], *quoted[:2]))

    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"], dataset = folder, Path(folder, "summaries")
        measure([*SDSUM, "summarize", arguments.split / "sentences", "--output", dataset, "--transcripts"])
        searcher = Searcher(Dataset.open(dataset))
        judge("local", lambda query: searcher.search(query).hits)
        if arguments.url:
            with scratch_index(dataset, arguments.url) as (client, name):
                judge("OpenSearch", partial(find, client, name))
    print(f"\n{len(stories):,} stories; {sum(map(len, holders.values())):,} pairs of a query and a holder\n")
    header = ["engine", "found (mean of queries)", "in quotes", "others in quotes", "reference in first 10"]
    print(markdown(header, rows))
    if min(lowest) < TARGET:
        raise SystemExit(f"Below the target of {TARGET:.0%}.")


if __name__ == "__main__":
    main()
