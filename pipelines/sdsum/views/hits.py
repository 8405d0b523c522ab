"""The hits of a search, in a terminal or as JSON."""

import re
from collections.abc import Sequence

import orjson
from rich.console import Console
from rich.text import Text

from sdsum.search.hits import Hit
from sdsum.views.plain import known_time, one_line, time_code
from sdsum.views.stories import ShownStory
from sdsum.views.terminal import print_story_heading, print_wrapped, standard_console

_MARK = "bold underline yellow"


def hits_json(hits: Sequence[Hit]) -> str:
    """Return the hits' documents as a JSON list, each with its `score` and `moments`."""
    documents = [
        hit.document
        | {"score": hit.score, "moments": [{"text": m.text, "start_s": m.start_s} for m in hit.moments]}
        for hit in hits
    ]
    text = orjson.dumps(documents, option=orjson.OPT_INDENT_2).decode()  # leaves the upper controls raw
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def print_hits(hits: Sequence[Hit]) -> None:
    console = standard_console()
    for place, hit in enumerate(hits):
        if place and hits[place - 1].complete and not hit.complete:
            console.print(Text("These have only part of the query:", "dim"), end="\n\n")
        _print_hit(console, hit)


def _print_hit(console: Console, hit: Hit) -> None:
    """Print a heading, the title, and the sentences that matched or else those of the summary."""
    row = hit.document
    print_story_heading(console, ShownStory(row))
    if row.get("title"):
        print_wrapped(console, Text("  "), _marked(hit, row["title"], "bold"))

    sentences = row["sentences"]
    if row.get("transcript") and hit.moments:
        sentences = [moment._asdict() for moment in sorted(hit.moments, key=lambda m: m.sentence_index)]
    codes = [time_code(known_time(sentence["start_s"])) for sentence in sentences]
    width = max(map(len, codes), default=0)
    for sentence, code in zip(sentences, codes, strict=True):
        margin = Text(f"  {code:>{width}}  " if width else "  ", "green")
        print_wrapped(console, margin, _marked(hit, sentence["text"]))
    if row["keywords"] and not (row.get("transcript") and hit.moments):
        print_wrapped(console, Text("  "), _marked(hit, ", ".join(row["keywords"]), "dim"))
    console.print()


def _marked(hit: Hit, text: str, style: str = "") -> Text:
    marked = Text(one_line(text), style)
    for start, end in hit.spans(marked.plain):
        marked.stylize(_MARK, start, end)
    return marked
