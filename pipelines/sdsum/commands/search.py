import datetime
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from sdsum.commands.index import name_faults
from sdsum.commands.options import DATE
from sdsum.commands.process import tuned
from sdsum.console import counted, note
from sdsum_core.errors import UsageError
from sdsum_core.stories.segments import KINDS

if TYPE_CHECKING:
    from sdsum.search.hits import Hit
    from sdsum.search.queries import Query


@click.command()
@click.argument("arguments", metavar="QUERY [DIR]", nargs=-1, required=True)
@click.option("--url", help="Ask this OpenSearch server instead of DIR, such as http://127.0.0.1:9200.")
@click.option(
    "--index", default="sdsum", show_default=True, metavar="NAME", help="Its index, or several: radio,tv-*."
)
@click.option("--date", type=DATE, help="Only this broadcast date.")
@click.option("--since", type=DATE, help="Only this broadcast date and later ones.")
@click.option("--until", type=DATE, help="Only this broadcast date and earlier ones.")
@click.option(
    "--channel", "channels", multiple=True, metavar="NAME", help="Only this channel; may be repeated."
)
@click.option(
    "--programme", "programmes", multiple=True, metavar="NAME", help="Only this programme; may be repeated."
)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(KINDS, case_sensitive=False),
    help="Only this kind; may be repeated.  [default: story]",
)
@click.option("--all-kinds", is_flag=True, help="Search headlines, adverts and links too.")
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, metavar="N", help="Most hits."
)
@click.option("--json", "as_json", is_flag=True, help="Print the hits as a JSON list.")
@tuned()
def search(
    arguments: tuple[str, ...],
    url: str | None,
    index: str,
    date: datetime.date | None,
    since: datetime.date | None,
    until: datetime.date | None,
    channels: tuple[str, ...],
    programmes: tuple[str, ...],
    kinds: tuple[str, ...],
    all_kinds: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Find the stories in DIR that hold QUERY, and the moments when it is said.

    Either Chinese script matches, as do numbers in digits or spelt out. Words in double quotes must occur in
    that order: '"harbour bridge"'. With --url, the login is found as for `sdsum index`.
    """
    if date and (since or until):
        raise UsageError("give either --date, or --since and --until")
    if kinds and all_kinds:
        raise UsageError("give either --kind or --all-kinds")
    if url is None and len(arguments) < 2:
        raise UsageError("give a query and then the dataset's folder, or a server with --url")

    from sdsum.search.queries import Query

    text = " ".join(arguments[:-1] if url is None else arguments)
    kinds_asked = () if all_kinds else kinds or ("story",)
    query = Query(text, date or since, date or until, channels, programmes, kinds_asked, limit)
    if url is None:
        _search_dataset(arguments[-1], query, as_json)
    else:
        _search_server(url, index, query, as_json)


def _search_server(url: str, index: str, query: Query, as_json: bool) -> None:
    from sdsum.search.opensearch.client import Client
    from sdsum.search.opensearch.mapping import check_name
    from sdsum.search.opensearch.searching import find

    check_name(index, several=True)
    find_hits = partial(find, Client(url, retries=3), index)
    _print(hits := find_hits(query), as_json)
    if not hits and not as_json:
        _explain_no_hits(query, find_hits)


def _search_dataset(folder: str, query: Query, as_json: bool) -> None:
    from sdsum.dataset.layout import Dataset
    from sdsum.search.documents import stores_transcripts
    from sdsum.search.local.searcher import Searcher

    dataset = Dataset.open(folder)
    searcher = Searcher(dataset)
    snapshot = searcher.refresh()
    if not snapshot.tokens:
        note(f"{dataset.root} holds no summaries; `sdsum summarize` writes them.")
    results = searcher.search(query)
    _print(results.hits, as_json)
    if not as_json and results.total > len(results.hits):
        whole = f" ({results.complete:,} with every word)" if 0 < results.complete < results.total else ""
        note(f"That is the best {query.limit:,} of {results.total:,} stories{whole}; --limit shows more.")
    if not as_json and not results.hits and snapshot.tokens:
        _explain_no_hits(query, lambda wider: searcher.search(wider).hits)
        _name_unknown("channel", query.channels, snapshot.channels)
        _name_unknown("programme", query.programmes, snapshot.programmes)
        if not stores_transcripts(dataset):
            note(
                "Only titles, summaries and keywords were searched: `summarize --transcripts` adds the rest."
            )
    if faults := snapshot.report.faults:
        name_faults(faults)
        note(f"Not searched: {counted(len(faults), 'date')}.")
        raise click.exceptions.Exit(3)


def _name_unknown(what: str, asked: Sequence[str], known: Sequence[str]) -> None:
    from sdsum.search.documents import name_key

    for name in asked:
        if name_key(name) not in map(name_key, known):
            some = ", ".join(known[:20]) + ", …" * (len(known) > 20)
            note(f"No {what} is named {name!r}; the dataset has {some or 'none'}.")


def _print(hits: list[Hit], as_json: bool) -> None:
    from sdsum.views.hits import hits_json, print_hits

    if as_json:
        click.echo(hits_json(hits))
    else:
        print_hits(hits)


def _explain_no_hits(query: Query, find_hits: Callable[[Query], list[Hit]]) -> None:
    note("No story matches." if query.words else "No story matches: marks and emoji are not searched for.")
    if query.kinds and find_hits(replace(query, kinds=(), limit=1)):
        note("Parts of another kind do, such as headlines or adverts; --all-kinds shows them.")
