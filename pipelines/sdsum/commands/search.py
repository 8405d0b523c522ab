import datetime
import json
import re

import click

from sdsum.commands.options import DATE
from sdsum.console import note
from sdsum_core.errors import UsageError


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--url", required=True, help="The OpenSearch server, such as http://127.0.0.1:9200.")
@click.option(
    "--index", default="sdsum", show_default=True, metavar="NAME", help="The index, or several: radio,tv-*."
)
@click.option("--date", type=DATE, help="Only this broadcast date.")
@click.option("--since", type=DATE, help="Only this broadcast date and later ones.")
@click.option("--until", type=DATE, help="Only this broadcast date and earlier ones.")
@click.option(
    "--channel", "channels", multiple=True, metavar="NAME", help="Only this channel; may be repeated."
)
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, metavar="N", help="Most hits."
)
@click.option("--json", "as_json", is_flag=True, help="Print the hits as a JSON list.")
def search(
    words: tuple[str, ...],
    url: str,
    index: str,
    date: datetime.date | None,
    since: datetime.date | None,
    until: datetime.date | None,
    channels: tuple[str, ...],
    limit: int,
    as_json: bool,
) -> None:
    """Find stories by their summaries and keywords, in either Chinese script or in English.

    QUERY is plain text, with no operators. The login is found as for `sdsum index`.
    """
    if date and (since or until):
        raise UsageError("give either --date, or --since and --until")

    from sdsum.search.querying import Query, find
    from sdsum.search.server import Server

    query = Query(" ".join(words), date or since, date or until, channels, limit)
    hits = find(Server(url, retries=3), index, query)
    if as_json:
        text = json.dumps(hits, ensure_ascii=False, indent=2)  # leaves the upper control characters raw
        click.echo(re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text))
        return
    if not hits:
        note("No story matches.")

    from sdsum.views.stories import ShownStory
    from sdsum.views.terminal import print_story, standard_console

    console = standard_console()
    for hit in hits:
        print_story(console, ShownStory(hit))
