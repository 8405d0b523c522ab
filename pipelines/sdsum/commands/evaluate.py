import re
from collections import deque

import click

from sdsum.commands.options import read_options
from sdsum.console import note, printable, steps
from sdsum.input.options import ReadOptions
from sdsum.views.destinations import LOCAL_FILE, STANDARD_OUTPUT, check_destinations, write_text
from sdsum.views.evaluation.problems import InputProblems
from sdsum_core.errors import UsageError
from sdsum_core.registry import has_gensim
from sdsum_core.settings import Limit, RougeUnit

_NOTHING_TO_SCORE = (
    "there is nothing to score: give --references for summaries, or programmes that are cut into stories "
    "(stories that share a recording, or a channel and a date)"
)
_ALL_TRAINED_ON = (
    "the model was trained on every programme, so they cannot test it; "
    "cross-validate with --folds 5, or give other programmes"
)


def _pattern(given: str) -> re.Pattern[str]:
    try:
        return re.compile(given)
    except re.error as error:
        raise ValueError(f"{given} is not a regular expression: {error}") from None


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--references", metavar="PATH", multiple=True, help="Reference summaries, to judge summaries by."
)
@click.option("--model", metavar="DIR", default="builtin", help="A folder from `sdsum train`, or `builtin`.")
@click.option(
    "--methods",
    metavar="NAME[:VECTORS],...",
    multiple=True,
    help="Such as default,mrle,dpc-sum:dbow. Default: all that the model can run, but ilp.",
)
@click.option("--folds", type=click.IntRange(2), metavar="K", help="Cross-validate: train K models.")
@click.option(
    "--group-by",
    type=_pattern,
    metavar="REGEX",
    help="Keep stories in one fold if this finds the same text in their ids: '^[^_]+' is the id up to _.",
)
@click.option("--ratio", type=float, help="Length as a share of the story's words. Default: 0.1.")
@click.option("--max-sentences", type=int, metavar="N", help="Or at most this many sentences.")
@click.option("--max-chars", type=int, metavar="N", help="Or at most this many characters.")
@click.option("--max-seconds", type=float, metavar="S", help="Or at most this many seconds of speech.")
@click.option("--rouge-unit", type=click.Choice(["char", "word"]), default="char", help="Default: char.")
@click.option("--json", "json_file", type=LOCAL_FILE, help="Write all figures as JSON; - is standard output.")
@click.option("--html", "html_file", type=LOCAL_FILE, help="Write a web page with charts and a few stories.")
@read_options
def evaluate(
    inputs: tuple[str, ...],
    references: tuple[str, ...],
    model: str,
    methods: tuple[str, ...],
    folds: int | None,
    group_by: re.Pattern[str] | None,
    ratio: float | None,
    max_sentences: int | None,
    max_chars: int | None,
    max_seconds: float | None,
    rouge_unit: RougeUnit,
    json_file: str | None,
    html_file: str | None,
    input_options: ReadOptions,
) -> None:
    """Score summaries against your references, and found stories against your programmes.

    Methods are shown beside lead and the oracle, and the story finder beside TextTiling. What the
    model was trained on is left out. To judge what training on this input would give, use --folds.
    """
    limit = Limit.given(ratio, max_sentences, max_chars, max_seconds) or Limit()
    names = " ".join(methods).replace(",", " ").split()
    if methods and not names:
        raise UsageError("--methods is empty; name some, or leave it out for all")
    if group_by and not folds:
        raise UsageError("--group-by shapes the folds; give --folds too")
    if not references and (names or group_by):
        raise UsageError(f"{'--methods' if names else '--group-by'} is for summaries; give --references too")
    reports = [file for file in (json_file, html_file) if file is not None]
    check_destinations(reports, [*inputs, *references], folders=[] if model == "builtin" else [model])

    from sdsum.input.archive import read_stories
    from sdsum.storage.models import load_model
    from sdsum.views.evaluation.document import as_json
    from sdsum.views.evaluation.page import as_page
    from sdsum.views.evaluation.table import table_lines
    from sdsum.views.training import WITHOUT_GENSIM
    from sdsum_core.evaluation import held_out
    from sdsum_core.evaluation.boundaries import evaluate_boundaries
    from sdsum_core.model import Model
    from sdsum_core.stories.programmes import ProgrammeSample

    loaded, problems, programmes = load_model(model), InputProblems(), ProgrammeSample()
    timed_only = limit.max_seconds is not None
    archive = programmes.passing(
        read_stories(
            inputs, references, input_options, timed_only, problems.rejects.append, problems.no_story
        )
    )
    try:
        with steps() as report:
            if not references:
                found = None
                deque(archive, maxlen=0)
            elif folds:
                from sdsum_core.evaluation.cross_validation import FoldOptions, cross_validate

                fold_options = FoldOptions(folds, Model.builtin(), loaded.segmenter, group_by)
                found = cross_validate(archive, fold_options, names, limit, rouge_unit, report)
            else:
                found = held_out.evaluate(archive, loaded, names, limit, rouge_unit, report)
            boundaries = evaluate_boundaries(programmes, loaded, folds, report)
    finally:
        for line in problems.fault_lines():
            note(line)

    if not found and not (boundaries and boundaries.programmes):
        raise UsageError(_ALL_TRAINED_ON if boundaries else _NOTHING_TO_SCORE)
    if folds and found and "default" in found.results and not has_gensim():
        note(WITHOUT_GENSIM)
    for line, style in table_lines(found, problems, boundaries):
        styled = click.style(printable(line), bold=style == "strong", dim=style == "faint")
        click.echo(styled, err=STANDARD_OUTPUT in (json_file, html_file))
    for file, render in ((json_file, as_json), (html_file, as_page)):
        if file is not None:
            write_text(file, render(found, problems, boundaries))
            if file != STANDARD_OUTPUT:
                note(f"Wrote {file}")
    if problems.rejects:
        raise click.exceptions.Exit(3)
