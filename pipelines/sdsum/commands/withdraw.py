import datetime

import click

from sdsum.commands.options import DATE
from sdsum.console import printable


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--date", "day", required=True, type=DATE, help="The story's broadcast date.")
@click.option("--story", "story_id", required=True, metavar="ID", help="The story's id.")
@click.option("--undo", is_flag=True, help="Let the next `sdsum summarize` publish it again.")
def withdraw(folder: str, day: datetime.date, story_id: str, undo: bool) -> None:
    """Take a story out of a dataset, and keep it out.

    Its text leaves DIR at once, and an index at its next run. It stays out when it is delivered again,
    corrected, cut anew or renamed. The transcripts and the ingested Avro are left as they are.
    """
    from sdsum.dataset.layout import Dataset
    from sdsum.run import withdrawing

    dataset, name = Dataset.open(folder), printable(f"{day}/{story_id}")
    if undo:
        withdrawing.undo_withdrawal(dataset, day, story_id)
        click.echo(f"{name} is no longer withdrawn. The next `sdsum summarize` of its input publishes it.")
        return
    withdrawal, is_new = withdrawing.withdraw(dataset, day, story_id)
    click.echo(f"Withdrew {name}." if is_new else f"{name} was withdrawn at {withdrawal.withdrawn_at}.")
    click.echo(
        "Run `sdsum index` to remove it from OpenSearch, or with --local from your search cache, "
        "and make saved pages of that date again."
    )
    if repeats := withdrawing.repeats_of(dataset, withdrawal):
        click.echo("These stories repeat or quote it, and stay published until you withdraw them too:")
        for repeat in repeats:
            click.echo(f"  {printable(repeat)}")
