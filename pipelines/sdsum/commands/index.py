from pathlib import Path
from typing import TYPE_CHECKING

import click

from sdsum.commands.process import tuned
from sdsum.console import counted, note
from sdsum.views.destinations import LOCAL_FILE, STANDARD_OUTPUT, check_destinations
from sdsum_core.errors import UsageError

if TYPE_CHECKING:
    from sdsum.dataset.layout import Dataset
    from sdsum.search.syncing import SyncReport

MAX_FAULTS_NAMED = 20


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--url", help="The OpenSearch server, such as http://127.0.0.1:9200.")
@click.option(
    "--bulk-file",
    type=LOCAL_FILE,
    help="Write every story to this NDJSON file, with the index's settings beside it; - is standard output.",
)
@click.option("--settings", is_flag=True, help="Print the index's settings, to go with --bulk-file -.")
@click.option("--local", is_flag=True, help="Refresh the index that `sdsum search QUERY DIR` keeps.")
@click.option("--index", "name", default="sdsum", show_default=True, metavar="NAME", help="The index.")
@click.option(
    "--force",
    is_flag=True,
    help="Replace another dataset's stories of the same date and id, and delete even if most dates are gone.",
)
@tuned()
def index(
    folder: str, url: str | None, bulk_file: str | None, settings: bool, local: bool, name: str, force: bool
) -> None:
    """Keep a search index in step with the stories in DIR.

    Only changed dates are sent, and only stories that DIR put there are ever deleted. The login comes from
    OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, and a private CA's certificate from OPENSEARCH_CA_CERTS.
    """
    if (url is not None) + (bulk_file is not None) + settings + local != 1:
        raise UsageError("give one of --url, --bulk-file, --settings and --local")

    from sdsum.dataset.layout import Dataset
    from sdsum.search.opensearch.exporting import settings_json
    from sdsum.search.opensearch.mapping import check_name

    check_name(name)
    dataset = Dataset.open(folder)
    if url is not None:
        _print_report(_send(dataset, url, name, force), f"Index '{name}'")
    elif bulk_file is not None:
        _export(dataset, name, bulk_file)
    elif settings:
        click.echo(settings_json())
    else:
        from sdsum.search.local.searcher import Searcher

        _print_report(Searcher(dataset).refresh().report, "Local index")


def _send(dataset: Dataset, url: str, name: str, force: bool) -> SyncReport:
    from sdsum.search.opensearch.client import Client
    from sdsum.search.opensearch.index import RemoteIndex
    from sdsum.search.syncing import Sync

    remote, tokens = RemoteIndex(Client(url), name), dataset.dates()
    remote.prepare()
    return Sync(dataset, dataset.identity(), remote, force).run(tokens)


def _export(dataset: Dataset, name: str, bulk_file: str) -> None:
    from sdsum.search.opensearch.exporting import export, settings_file, write_stories

    if bulk_file == STANDARD_OUTPUT:
        with click.open_file(bulk_file, "wb") as stream:
            note(f"Wrote {counted(write_stories(dataset, name, stream), 'story', 'stories')}.")
        note(f"Before loading them, create the index '{name}' from `sdsum index DIR --settings`.")
    else:
        check_destinations([bulk_file, str(settings_file(Path(bulk_file)))], [], folders=[dataset.root])
        stories = export(dataset, name, Path(bulk_file))
        click.echo(f"Wrote {counted(stories, 'story', 'stories')} to {bulk_file}.")
        click.echo(f"Before loading it, create the index '{name}' from {settings_file(Path(bulk_file))}.")


def name_faults(faults: list[str]) -> None:
    for fault in faults[:MAX_FAULTS_NAMED]:
        note(fault)


def _print_report(report: SyncReport, index_name: str) -> None:
    name_faults(report.faults)
    click.echo(
        f"{index_name}: {counted(report.sent, 'story', 'stories')} sent, {report.deleted:,} deleted; "
        f"{counted(report.changed_dates, 'date')} changed, {report.unchanged_dates:,} unchanged."
    )
    if report.foreign:
        click.echo(f"It also holds {counted(report.foreign, 'story', 'stories')} of other datasets.")
    if report.taken:
        note(
            f"Not sent: {counted(report.taken, 'story', 'stories')} whose date and id another dataset "
            "has in the index. If this dataset replaces that one, add --force; if not, use another --index."
        )
    if faults := len(report.faults):
        note(f"Set aside: {counted(faults, 'story or date', 'stories or dates')}. Each run tries again.")
    if report.taken or report.faults:
        raise click.exceptions.Exit(3)
