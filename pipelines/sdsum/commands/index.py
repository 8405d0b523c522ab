from pathlib import Path
from typing import TYPE_CHECKING

import click

from sdsum.console import counted, note
from sdsum.views.destinations import LOCAL_FILE
from sdsum_core.errors import UsageError

if TYPE_CHECKING:
    from sdsum.search.syncing import Tally


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--url", help="The OpenSearch server, such as http://127.0.0.1:9200.")
@click.option(
    "--bulk-file",
    type=LOCAL_FILE,
    help="Write every story to this NDJSON file instead, with the index's settings beside it.",
)
@click.option("--index", "name", default="sdsum", show_default=True, metavar="NAME", help="The index.")
@click.option(
    "--force",
    is_flag=True,
    help="Replace another dataset's stories of the same date and id, and delete even if most dates are gone.",
)
def index(folder: str, url: str | None, bulk_file: str | None, name: str, force: bool) -> None:
    """Keep an OpenSearch index in step with the summaries in DIR.

    Only changed dates are sent, and only stories that DIR put there are ever deleted. The login comes from
    OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, and a private CA's certificate from OPENSEARCH_CA_CERTS.
    """
    if (url is None) == (bulk_file is None):
        raise UsageError("give either --url or --bulk-file")

    from sdsum.dataset.layout import Dataset
    from sdsum.search.documents import Feed
    from sdsum.search.exporting import export, settings_file
    from sdsum.search.mapping import index_path
    from sdsum.search.remote import RemoteIndex
    from sdsum.search.server import Server
    from sdsum.search.syncing import Sync

    index_path(name)
    dataset = Dataset.open(folder)
    feed = Feed(dataset, dataset.identity(), name)
    if bulk_file is not None:
        click.echo(f"Wrote {counted(export(feed, Path(bulk_file)), 'story', 'stories')} to {bulk_file}.")
        click.echo(f"Before loading it, create the index '{name}' from {settings_file(Path(bulk_file))}.")
    elif url is not None:
        _report(Sync(feed, RemoteIndex(Server(url), name), force).run(), name)


def _report(tally: Tally, name: str) -> None:
    click.echo(
        f"Index '{name}': {counted(tally.sent, 'story', 'stories')} sent, {tally.deleted:,} deleted; "
        f"{counted(tally.changed_dates, 'date')} changed, {tally.unchanged_dates:,} unchanged."
    )
    if tally.foreign:
        click.echo(f"It also holds {counted(tally.foreign, 'story', 'stories')} of other datasets.")
    if tally.taken:
        note(
            f"Not sent: {counted(tally.taken, 'story', 'stories')} whose date and id another dataset "
            "has in the index. If this dataset replaces that one, add --force; if not, use another --index."
        )
    if tally.faults:
        note(
            f"Set aside: {counted(tally.faults, 'story or date', 'stories or dates')}. Each run tries again."
        )
    if tally.taken or tally.faults:
        raise click.exceptions.Exit(3)
