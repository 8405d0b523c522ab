import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from sdsum.commands.options import DATE, read_options
from sdsum.console import note
from sdsum.input.faults import Reject
from sdsum.input.options import ReadOptions
from sdsum.views.destinations import LOCAL_FILE, STANDARD_OUTPUT, check_destinations, write_text
from sdsum_core.errors import UsageError

if TYPE_CHECKING:
    from sdsum.dataset.layout import Dataset
    from sdsum.views.running_order import Programme


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--date", type=DATE, help="Only this broadcast date.")
@click.option("--story", "story_id", metavar="ID", help="Only this story, with its transcript.")
@click.option("--all-kinds", is_flag=True, help="Unfold headlines, adverts and links.")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="INPUT",
    help="The sentences that were summarised, to show a day's transcripts if the dataset has none.",
)
@click.option("--transcripts", is_flag=True, help="Show a day's transcripts, with the summaries marked.")
@click.option("--html", type=LOCAL_FILE, help="Write a day as one web page; - is standard output.")
@read_options
def show(
    folder: str,
    date: datetime.date | None,
    story_id: str | None,
    all_kinds: bool,
    inputs: tuple[str, ...],
    transcripts: bool,
    html: str | None,
    input_options: ReadOptions,
) -> None:
    """Read DIR's latest programmes, or a date's, as running orders: in the terminal or as a web page."""
    if date and (input_options.since or input_options.until):
        raise UsageError("give either --date, or --since and --until")

    from sdsum.dataset.layout import Dataset
    from sdsum.views.choosing import latest, read_transcripts, stories_of
    from sdsum.views.running_order import running_orders

    if html:
        check_destinations([html], inputs, folders=[folder])
    dataset = Dataset.open(folder)
    matching = _matching_dates(dataset, ReadOptions(date, date) if date else input_options, story_id)
    shown = matching
    if html or inputs or transcripts:
        shown = matching[-1:]
    elif not (story_id or input_options.since or input_options.until):
        shown = latest(dataset, matching)

    rejects: list[Reject] = []
    in_full = bool(story_id or inputs or transcripts)
    for day in shown:
        from_input = read_transcripts(dataset, inputs, day, input_options, rejects.append) if inputs else None
        stories = stories_of(dataset, day, in_full or bool(html), from_input)
        programmes = running_orders(story for story in stories if story_id in (None, story.id))
        if html:
            _write_page(html, day, programmes, all_kinds or bool(story_id))
        else:
            _print(programmes, in_full, all_kinds or bool(story_id))
        if transcripts and not inputs and not any(story.transcript for story in stories):
            note(f"{day} has no transcripts: store them with `summarize --transcripts`, or give --input.")

    if len(shown) < len(matching):
        note(
            f"That is the latest {len(shown):,} of {len(matching):,} dates, which start at {matching[0]}; "
            "choose another with --date."
        )
    for reject in rejects:
        note(f"Set aside: {reject}")
    if rejects:
        raise click.exceptions.Exit(3)


def _matching_dates(
    dataset: Dataset, input_options: ReadOptions, story_id: str | None
) -> Sequence[datetime.date]:
    from sdsum.views.choosing import dates_with

    published = list(dataset.dates())
    if not published:
        raise UsageError(f"{dataset.root} holds no summaries; `sdsum summarize` writes them")
    dates = list(filter(input_options.holds, published))
    if not dates:
        raise UsageError(f"{dataset.root} has no such date; it runs from {published[0]} to {published[-1]}")
    if story_id is None:
        return dates
    if found := list(dates_with(dataset, dates, story_id)):
        return found
    searched = f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"
    raise UsageError(f"{dataset.root} has no story {story_id!r} {searched}; leave out --story to see the ids")


def _print(programmes: list[Programme], in_full: bool, all_kinds: bool) -> None:
    from sdsum.views.terminal import print_running_order, print_stories, standard_console

    console = standard_console()
    for programme in programmes:
        (print_stories if in_full else print_running_order)(console, programme, all_kinds)


def _write_page(path: str, date: datetime.date, programmes: list[Programme], all_kinds: bool) -> None:
    from sdsum.views.day import day_page
    from sdsum.views.running_order import count_of

    write_text(path, day_page(date, programmes, all_kinds))
    parts = [part for programme in programmes for part in programme.parts]
    if path != STANDARD_OUTPUT:
        click.echo(f"Wrote {count_of(parts)} of {date} to {path}.")
    if lacking := sum(part.notice is not None for part in parts):
        note(
            f"For {lacking:,} of them, --input lacks the transcript that was summarised; the page says which."
        )
