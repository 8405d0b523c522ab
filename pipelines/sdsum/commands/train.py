import time
from pathlib import Path

import click

from sdsum.commands.options import read_options
from sdsum.console import counted, note, steps
from sdsum.input.faults import Reject
from sdsum.input.options import ReadOptions
from sdsum_core.errors import UsageError
from sdsum_core.registry import DEFAULT_LABELLING, has_gensim

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MAX_DICTIONARY_BYTES = 20_000_000


def _names(given: str) -> tuple[str, ...]:
    return tuple(given.replace(",", " ").split())


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="The model's folder, on this machine.")
@click.option("--references", metavar="PATH", multiple=True, help="Reference summaries, to train rankers on.")
@click.option(
    "--vectors",
    type=_names,
    metavar="NAME,...",
    help="Vectors to learn beside tfidf. [default: dbow, if gensim is installed]",
)
@click.option(
    "--rankers", type=_names, metavar="NAME,...", help="The trained methods to learn. [default: all]"
)
@click.option(
    "--word-vectors", type=_FILE, help="Vectors in word2vec format, to use as `--vectors imported`."
)
@click.option("--user-dict", type=_FILE, help="Words to keep whole, in jieba's format (UTF-8).")
@click.option("--segmenter", default="rjieba", metavar="rjieba|jieba", help="[default: rjieba]")
@click.option(
    "--dimensions",
    type=click.IntRange(2, 1024),
    default=128,
    show_default=True,
    help="The size of each embedding.",
)
@click.option(
    "--labelling",
    type=click.IntRange(1, 3),
    default=DEFAULT_LABELLING,
    show_default=True,
    help="How the ranker mrle grades sentences by their references.",
)
@read_options
def train(
    inputs: tuple[str, ...],
    output: str,
    references: tuple[str, ...],
    vectors: tuple[str, ...] | None,
    rankers: tuple[str, ...] | None,
    word_vectors: Path | None,
    user_dict: Path | None,
    segmenter: str,
    dimensions: int,
    labelling: int,
    input_options: ReadOptions,
) -> None:
    """Learn vectors and story boundaries from an archive, and rankers from references."""
    started = time.monotonic()
    if "://" in output:
        raise UsageError(
            f"{output}: a model is written on this machine; copy its folder to the store afterwards"
        )
    if rankers and not references:
        raise UsageError("--rankers needs --references to learn from")

    from sdsum.input.archive import read_stories
    from sdsum.views.training import WITHOUT_GENSIM, result_lines
    from sdsum_core.model import Model, check_destination
    from sdsum_core.text.segmenting import Segmenter
    from sdsum_core.training import trainer
    from sdsum_core.training.options import RANKERS, TrainingOptions, usual_vectors

    check_destination(output)
    word_segmenter = Segmenter(segmenter.lower(), _dictionary(user_dict) if user_dict else "")
    learned = usual_vectors() if vectors is None else vectors
    options = TrainingOptions(
        learned, rankers or tuple(RANKERS), word_segmenter, word_vectors, labelling, dimensions
    )
    rejects: list[Reject] = []
    unmatched: list[str] = []
    archive = read_stories(
        inputs, references, input_options, set_aside=rejects.append, unmatched=unmatched.append
    )
    try:
        with steps() as report:
            training = trainer.train(archive, options, Model.builtin(), report)
    finally:
        for reject in rejects:
            note(f"Set aside: {reject}")
    if unmatched:
        note(f"No story for {counted(len(unmatched), 'reference')}, such as {unmatched[0]}.")
    if references and not training.referenced:
        raise UsageError(
            f"no reference in {', '.join(references)} matches a story; check story_id and broadcast_date"
        )
    training.model.save(output)
    click.echo("\n".join(result_lines(training)))
    if vectors is None and not has_gensim():
        click.echo(WITHOUT_GENSIM)
    click.echo(f"Wrote model {training.model.id} to {output} in {time.monotonic() - started:.0f} s.")
    if rejects:
        raise click.exceptions.Exit(3)


def _dictionary(path: Path) -> str:
    if path.stat().st_size > _MAX_DICTIONARY_BYTES:
        raise UsageError(f"{path} is past the limit of {_MAX_DICTIONARY_BYTES // 10**6} MB for a dictionary")
    try:
        entries = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 (at byte {error.start:,}); save it as UTF-8") from None
    if not any(entries):
        raise UsageError(f"{path} has no words; give a word on each line")
    return "\n".join(filter(None, entries))
