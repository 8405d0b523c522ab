import codecs
import datetime
import os

import click

from sdsum.commands.options import DATE
from sdsum.commands.process import tuned
from sdsum.console import counted, printable
from sdsum.dataset import DESCRIPTION
from sdsum.storage import absolute, storage_for
from sdsum_core.errors import UsageError


def _encoding(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    try:
        "a".encode(value)  # also refuses codecs that are not for text
    except LookupError, ValueError:
        raise click.BadParameter(f"{value!r} is unknown; try gb18030, big5, utf-16 or cp1252") from None
    return codecs.lookup(value).name


@click.command(short_help="Cut transcripts of broadcasts into stories, as sentence Avro.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--output", "-o", metavar="DIR", required=True, help="Where the Avro goes.")
@click.option(
    "--stories",
    type=click.Choice(["auto", "whole"], case_sensitive=False),
    help="Find the stories in each recording, or keep it whole.  [default: auto, for new and changed files]",
)
@click.option("--model", metavar="DIR", help="Find stories with this model from `sdsum train`.")
@click.option(
    "--rundown", metavar="FILE", help="The running order, as CSV or .xlsx: file, story, start, end."
)
@click.option(
    "--write-rundown",
    metavar="CSV",
    type=click.Path(dir_okay=False, writable=True),
    help="Write the stories as a rundown, to correct and give as --rundown.",
)
@click.option("--date", type=DATE, help="The broadcast date.  [default: from each file's name or folders]")
@click.option("--date-pattern", metavar="PATTERN", help="How paths spell the date, such as %d%m%y.")
@click.option("--channel", metavar="NAME", help="For stories that have none of their own.")
@click.option("--programme", metavar="NAME", help="For stories that have none of their own.")
@click.option(
    "--media-url", metavar="TEMPLATE", help="Where recordings play: https://media.example/{date}/{stem}.mp3"
)
@click.option("--audio", metavar="PATH", help="Audio named as the transcripts are, for pitch and energy.")
@click.option(
    "--encoding", metavar="NAME", default="utf-8", show_default=True, callback=_encoding, help="Of the files."
)
@click.option("--rundown-encoding", metavar="NAME", callback=_encoding, help="Of the rundown, if it differs.")
@click.option(
    "--treat-as",
    type=click.Choice(["correction", "repeat"], case_sensitive=False),
    help="What a file is that has the speech of an earlier one.",
)
@click.option("--force", is_flag=True, help="Ingest and cut the files anew, with only the options given now.")
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(1),
    help="Processes.  [default: one for each core; fewer for a small input]",
)
def ingest(
    files: tuple[str, ...],
    output: str,
    stories: str | None,
    model: str | None,
    rundown: str | None,
    write_rundown: str | None,
    date: datetime.date | None,
    date_pattern: str | None,
    channel: str | None,
    programme: str | None,
    media_url: str | None,
    audio: str | None,
    encoding: str,
    rundown_encoding: str | None,
    treat_as: str | None,
    force: bool,
    workers: int | None,
) -> None:
    """Cut transcripts of broadcasts into stories, and write the Avro that `summarize` and `train` read.

    Each FILE is a file, a folder or a glob of recognisers' output, subtitles, plain text, or tables with the
    schema's field names.

    The stories of a recording are found, unless --rundown lists them. A file that is corrected, renamed or
    moved replaces what it gave before, and the next `summarize` follows.
    """
    click.get_current_context().with_resource(tuned())

    from sdsum.ingest import rundown_writer
    from sdsum.ingest.audio.files import Audio
    from sdsum.ingest.listing import list_files
    from sdsum.ingest.models import Models
    from sdsum.ingest.options import Options
    from sdsum.ingest.output.folder import opened_folder
    from sdsum.ingest.paths.dates import DatePattern
    from sdsum.ingest.paths.media_urls import MediaUrl
    from sdsum.ingest.report import Report
    from sdsum.ingest.run import Run
    from sdsum.ingest.rundown import read_rundown

    _check_output(output)
    if date and date_pattern:
        raise UsageError("give either --date or --date-pattern")
    rundown_encoding = rundown_encoding or encoding
    listing = list_files(files, absolute(output), rundown and absolute(rundown), rundown_encoding)
    paths = [file.path for file in listing.transcripts]
    if write_rundown is not None:
        rundown_writer.check_destination(write_rundown, paths)
    options = Options(
        encoding=encoding,
        date=date,
        date_pattern=DatePattern(date_pattern) if date_pattern else None,
        channel=channel,
        programme=programme,
        rundown=read_rundown(rundown, rundown_encoding, paths) if rundown else None,
        audio=Audio(audio, paths) if audio else None,
        media_url=MediaUrl(media_url) if media_url else None,
        stories=stories,
        models=Models(model),
        treat_as=treat_as,
        force=force,
    )

    report = Report()
    with opened_folder(absolute(output)) as folder:
        for result in Run(listing, folder, options, workers).results():
            report.add(result)
        if rundown and options.rundown:
            report.print_rundown_notes(options.rundown, rundown)
        click.echo(printable(report.summary(output)))
        if write_rundown:
            rows = rundown_writer.write_rundown(
                write_rundown, rundown_encoding, paths, folder, options.models
            )
            click.echo(printable(f"Wrote {counted(rows, 'row')} to {write_rundown}."))
    if report.exit_status:
        raise SystemExit(report.exit_status)


def _check_output(output: str) -> None:
    if not output or os.path.isfile(output):
        raise UsageError(f"--output {output!r} is not a folder; name a new or an existing one")
    if storage_for(description := f"{absolute(output)}/{DESCRIPTION}").stat(description):
        raise UsageError(f"--output {output} holds summaries; give the sentences a folder of their own")
