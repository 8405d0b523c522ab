import codecs
import datetime
import os
import shlex
from collections import Counter

import click

from sdsum.commands.options import DATE
from sdsum.commands.process import tuned
from sdsum.console import counted, note, printable, progress
from sdsum.dataset import DESCRIPTION
from sdsum_core.errors import UsageError


def _encoding(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    try:
        "a".encode(value)  # also refuses codecs that are not for text
    except LookupError, ValueError:
        raise click.BadParameter(f"{value!r} is unknown; try gb18030, big5, utf-16 or cp1252") from None
    return codecs.lookup(value).name


@click.command(short_help="Turn recognisers' transcripts into sentence Avro.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--output", "-o", metavar="DIR", required=True, help="Where the Avro goes.")
@click.option("--date", type=DATE, help="The broadcast date.  [default: from each file's name]")
@click.option("--rundown", metavar="CSV", help="The running order: file, story, start, end.")
@click.option("--audio", metavar="PATH", help="Audio named as the transcripts are, for pitch and energy.")
@click.option("--channel", metavar="NAME", help="For stories that have none of their own.")
@click.option("--programme", metavar="NAME", help="For stories that have none of their own.")
@click.option(
    "--encoding", metavar="NAME", default="utf-8", show_default=True, callback=_encoding, help="Of the files."
)
@click.option("--rundown-encoding", metavar="NAME", callback=_encoding, help="Of the rundown, if it differs.")
def ingest(
    files: tuple[str, ...],
    output: str,
    date: datetime.date | None,
    rundown: str | None,
    audio: str | None,
    channel: str | None,
    programme: str | None,
    encoding: str,
    rundown_encoding: str | None,
) -> None:
    """Turn recognisers' transcripts into the sentence Avro that `summarize` and `train` read.

    Each FILE is a file, a folder or a glob. Formats: JSON from Whisper, faster-whisper, WhisperX,
    whisper.cpp, FunASR, AWS Transcribe or Google Speech-to-Text; SRT; WebVTT; CTM; plain text; and CSV or
    JSON Lines with the schema's field names.

    A file is one story unless --rundown divides it. Ingesting it again replaces what it gave before.
    """
    click.get_current_context().with_resource(tuned())

    from sdsum.ingest.archive import Archive
    from sdsum.ingest.audio import Audio
    from sdsum.ingest.run import Options, ingest_all, list_transcripts
    from sdsum.ingest.rundown import read_rundown
    from sdsum.storage import absolute, storage_for

    if not output or os.path.isfile(output):
        raise UsageError(f"--output {output!r} is not a folder; name a new or an existing one")
    if storage_for(description := f"{absolute(output)}/{DESCRIPTION}").stat(description):
        raise UsageError(f"--output {output} holds summaries; give the sentences a folder of their own")
    transcripts = list_transcripts(files, rundown and absolute(rundown))
    if not transcripts:
        raise UsageError(f"{rundown} is the only file there; name the transcripts too")
    paths = [file.path for file in transcripts]
    order = read_rundown(rundown, rundown_encoding or encoding, paths) if rundown else None
    options = Options(encoding, date, channel, programme, order, Audio(audio, paths) if audio else None)

    states: Counter[str] = Counter()
    stories = 0
    gone: set[tuple[datetime.date, str]] = set()
    with progress("Ingesting", sum(file.size for file in transcripts)) as advance:
        outcomes = ingest_all(transcripts, Archive(absolute(output)), options)
        for file, outcome in zip(transcripts, outcomes, strict=True):
            for line in outcome.notes:
                note(f"{'Set aside ' * (outcome.state == 'set aside')}{_short(file.path)}: {line}")
            states[outcome.state] += 1
            stories += outcome.story_count
            gone |= outcome.gone
            advance(file.size)

    if order and (unused := order.unused()):
        note(f"{rundown} lists {counted(len(unused), 'file')} not in this run, such as {unused[0]}")
    click.echo(printable(_summary(states, stories, output)))
    if gone:
        click.echo(printable(_how_to_prune(gone, output)))
    if states["set aside"]:
        raise SystemExit(1 if states["set aside"] == len(transcripts) else 3)


def _short(path: str) -> str:
    return path.removeprefix(os.getcwd() + "/")


def _summary(states: Counter[str], stories: int, output: str) -> str:
    others = {
        "unchanged": "unchanged",
        "passed over": "passed over as other formats of the same speech",
        "set aside": "set aside",
    }
    written = (
        f"Wrote {counted(stories, 'story', 'stories')} from {counted(states['written'], 'file')} to {output}"
    )
    return (
        "; ".join(
            [written, *(f"{states[state]:,} {told}" for state, told in others.items() if states[state])]
        )
        + "."
    )


def _how_to_prune(gone: set[tuple[datetime.date, str]], output: str) -> str:
    (since, example), (until, _) = min(gone), max(gone)
    return (
        f"No longer in these transcripts: {counted(len(gone), 'story', 'stories')}, such as {example}. "
        "If they were summarised, remove them with\n"
        f"  sdsum summarize {shlex.quote(output)} --output DATASET --prune --since {since} --until {until}"
    )
