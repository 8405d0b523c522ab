from contextlib import nullcontext
from typing import Any

import click

from sdsum.commands.options import read_options
from sdsum.commands.process import quiet, tuned
from sdsum.console import printable
from sdsum.input.options import ReadOptions
from sdsum_core.errors import UsageError
from sdsum_core.registry import METHODS, VECTORS
from sdsum_core.settings import Limit, RougeUnit


class WithBeamOptions(click.Command):
    """What follows `--` is Beam's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta["beam_args"] = tuple(args[cut + 1 :])
        ours = {name for param in self.params for name in param.opts} - {"inputs"}
        # Beam passes over options that it does not know, so `-- --dry-run` would write.
        if misplaced := next((arg for arg in args[cut + 1 :] if arg.partition("=")[0] in ours), None):
            raise UsageError(f"{misplaced} is an option of sdsum; put it before the --")
        return super().parse_args(ctx, args[:cut])


@click.command(cls=WithBeamOptions)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT... [-- BEAM OPTIONS]")
@click.option("--output", "-o", required=True, metavar="DIR", help="The dataset to make or add to.")
@click.option("--model", metavar="DIR", help="A folder from `sdsum train`, or `builtin`.")
@click.option("--references", multiple=True, metavar="PATH", help="More reference summaries, for ROUGE.")
@click.option("--no-references", is_flag=True, help="Forget the references that the dataset remembers.")
@click.option("--method", metavar="NAME", help=f"{', '.join(METHODS)}. Default: the model's best.")
@click.option("--vectors", metavar="NAME", help=f"{', '.join(VECTORS)}.")
@click.option("--ratio", type=float, help="Length as a share of the story's words. Default: 0.1.")
@click.option("--max-sentences", type=int, metavar="N", help="At most this many sentences.")
@click.option("--max-chars", type=int, metavar="N", help="At most this many characters.")
@click.option("--max-seconds", type=float, metavar="S", help="At most this many seconds of speech.")
@click.option("--rouge-unit", type=click.Choice(["char", "word"]), help="Default: char.")
@click.option(
    "--transcripts/--no-transcripts",
    default=None,
    help="Store all of each story's sentences too. Default: no.",
)
@read_options
@click.option(
    "--force",
    is_flag=True,
    help="Redo unchanged dates, and adopt new settings. Without those, accept partial stories.",
)
@click.option(
    "--prune", is_flag=True, help="Remove stories that are gone from INPUT. Needs --since and --until."
)
@click.option("--dry-run", is_flag=True, help="List what would change, and write nothing.")
@click.option("--watch", is_flag=True, help="Keep summarising files as they arrive, until SIGTERM.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Processes. Default: as many as pay off."
)
@click.option("--no-wait", is_flag=True, help="With a Beam --runner, exit once the job is handed over.")
@click.pass_context
def summarize(
    ctx: click.Context,
    inputs: tuple[str, ...],
    output: str,
    model: str | None,
    references: tuple[str, ...],
    no_references: bool,
    method: str | None,
    vectors: str | None,
    ratio: float | None,
    max_sentences: int | None,
    max_chars: int | None,
    max_seconds: float | None,
    rouge_unit: RougeUnit | None,
    transcripts: bool | None,
    input_options: ReadOptions,
    force: bool,
    prune: bool,
    dry_run: bool,
    watch: bool,
    workers: int | None,
    no_wait: bool,
) -> None:
    """Summarise Avro sentences into a Parquet dataset.

    INPUT is files, folders or globs, local or on any Beam file system. Run it again whenever the input
    changes: only changed dates are redone, and options that are left out stay as the dataset has them.
    """
    limit = Limit.given(ratio, max_sentences, max_chars, max_seconds)
    if not output:
        raise UsageError("--output is empty; give a folder")
    if prune and not (input_options.since and input_options.until):
        raise UsageError("--prune removes stories, so it needs a date range: give --since and --until")
    if watch and (prune or dry_run):
        raise UsageError(f"--watch cannot go with {'--prune' if prune else '--dry-run'}; run that on its own")
    beam_args = ctx.meta["beam_args"]
    on_cluster = not dry_run and any(arg.partition("=")[0] == "--runner" for arg in beam_args)
    if on_cluster and (watch or workers):
        raise UsageError(
            f"{'--watch' if watch else '--workers'} is for local runs; leave out Beam's --runner"
        )
    if no_wait and not (on_cluster or dry_run):
        raise UsageError("--no-wait is for a job on a cluster; name one after the --, with --runner")

    with nullcontext() if on_cluster else tuned():
        from sdsum.dataset.layout import Dataset
        from sdsum.dataset.stored_settings import Choices
        from sdsum.input.listing import AVRO, Scope
        from sdsum.pipeline.local import Machine, run_locally
        from sdsum.pipeline.watch import keep_watch
        from sdsum.run.job import Request, check
        from sdsum.storage import absolute

        if beam_args:
            with quiet():
                from sdsum.pipeline.cluster import submit, use_options
            use_options(beam_args)
        given = tuple(map(absolute, references))
        choices = Choices(
            model, method, vectors, limit, rouge_unit, given, no_references, input_options.fields, transcripts
        )
        scope = Scope.of(inputs, AVRO, input_options.exclude)
        request = Request(Dataset(absolute(output)), scope, input_options, choices, force, prune, dry_run)
        check(request, may_be_empty=watch)
        if watch:
            keep_watch(request, Machine(workers, beam_args), _show)
            return
        report = (
            submit(request, beam_args, not no_wait)
            if on_cluster
            else run_locally(request, Machine(workers, beam_args))
        )
    if report:
        _show(report)
        ctx.exit(3 if report["status"] == "set-aside" else 0)


def _show(report: dict[str, Any]) -> None:
    from sdsum.run.wording import lines_of

    for line in lines_of(report):
        click.echo(printable(line))
