import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from sdsum.commands.options import DATE, read_options
from sdsum.console import counted, note
from sdsum.input.faults import Reject
from sdsum.input.options import ReadOptions
from sdsum.views.destinations import LOCAL_FILE, STANDARD_OUTPUT, write_text
from sdsum_core.errors import UsageError

if TYPE_CHECKING:
    from sdsum.dataset.layout import Dataset
    from sdsum.views.stories import ShownStory


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--date", type=DATE, help="Only this broadcast date.")
@click.option("--story", "story_id", metavar="ID", help="Only this story.")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="INPUT",
    help="The sentences that were summarised, to show a day's transcripts with the chosen ones marked.",
)
@click.option("--html", type=LOCAL_FILE, help="Write a day as one web page; - is standard output.")
@read_options
def show(
    folder: str,
    date: datetime.date | None,
    story_id: str | None,
    inputs: tuple[str, ...],
    html: str | None,
    selection: ReadOptions,
) -> None:
    """Read the summaries in DIR, in the terminal or as a web page. With no date, the latest are shown."""
    if date and (selection.since or selection.until):
        raise UsageError("give either --date, or --since and --until")

    from sdsum.dataset.layout import Dataset
    from sdsum.views.choosing import latest, read_transcripts, stories_of
    from sdsum.views.terminal import print_story, standard_console

    dataset = Dataset.open(folder)
    matching = _matching_dates(dataset, ReadOptions(date, date) if date else selection, story_id)
    shown = matching
    if html or inputs:
        shown = matching[-1:]
    elif not (story_id or selection.since or selection.until):
        shown = latest(dataset, matching)

    rejects: list[Reject] = []
    console = standard_console()
    for day in shown:
        transcripts = read_transcripts(dataset, inputs, day, selection, rejects.append) if inputs else None
        stories = stories_of(dataset, day, story_id, transcripts)
        if html:
            _write_page(html, day, stories)
        else:
            for story in stories:
                print_story(console, story)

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
    dataset: Dataset, selection: ReadOptions, story_id: str | None
) -> Sequence[datetime.date]:
    from sdsum.views.choosing import holding

    published = list(dataset.dates())
    if not published:
        raise UsageError(f"{dataset.root} holds no summaries; `sdsum summarize` writes them")
    dates = list(filter(selection.holds, published))
    if not dates:
        raise UsageError(f"{dataset.root} has no such date; it runs from {published[0]} to {published[-1]}")
    if story_id is None:
        return dates
    if found := list(holding(dataset, dates, story_id)):
        return found
    searched = f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"
    raise UsageError(f"{dataset.root} has no story {story_id!r} {searched}; leave out --story to see the ids")


def _write_page(path: str, date: datetime.date, stories: list[ShownStory]) -> None:
    from sdsum.views.day import day_page

    write_text(path, day_page(date, stories))
    if path != STANDARD_OUTPUT:
        click.echo(f"Wrote {counted(len(stories), 'story', 'stories')} of {date} to {path}.")
    if astray := sum(story.notice is not None for story in stories):
        note(
            f"For {astray:,} of them, --input lacks the transcript that was summarised; the page says which."
        )
