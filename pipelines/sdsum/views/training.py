"""What `sdsum train` says of the model that it made."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sdsum.console import counted
from sdsum_core.registry import GENSIM_REMEDY
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.scoring.references import signature
from sdsum_core.summaries import ROUGE_2

if TYPE_CHECKING:
    from sdsum_core.training.trainer import Training

WITHOUT_GENSIM = f"Left out the dbow vectors, since gensim is not installed. To train them, {GENSIM_REMEDY}."


def result_lines(training: Training) -> Iterator[str]:
    stories = counted(training.archive_size, "story", "stories")
    if training.sample_size < training.archive_size:
        stories = f"a sample of {training.sample_size:,} from {stories}"
    yield f"Learned from {stories}, {training.referenced:,} with references."
    if training.validation:
        yield from _validation_lines(training)
    if training.inherited:
        why = "no gain over them was shown" if training.validation else "there are too few references"
        yield f"Kept the built-in rankers, as {why}: {', '.join(training.inherited)}."
    yield f"The default method is {training.model.settings().label}."
    yield from _boundary_lines(training)


def _validation_lines(training: Training) -> Iterator[str]:
    lead = training.validation["lead"]
    yield f"\nValidation on {counted(len(lead), 'held-out story', 'held-out stories')}, F1 at ratio 0.1:"
    yield f"{'':17}ROUGE-1  ROUGE-2  ROUGE-L  ROUGE-2 over lead"
    for label, rouge in training.validation.items():
        gain = paired_gain(rouge[:, ROUGE_2], lead[:, ROUGE_2])
        figures = "".join(f"{mean:7.3f}  " for mean in rouge.mean(0)[2::3])
        over = "" if label == "lead" else f"{gain.mean:+.3f} ± {gain.margin:.3f}"
        origin = "  built-in" if label in training.inherited else ""
        yield f"{label:17}{figures}{over}{origin}".rstrip()
    yield f"{signature('char', training.model.segmenter)}\n"


def _boundary_lines(training: Training) -> Iterator[str]:
    if not (found := training.boundaries):
        yield "Kept the built-in story finder, as there are too few programmes cut into stories."
        return
    yield (
        f"Story boundaries, F1 on {counted(found.programmes, 'held-out programme')}: "
        f"{found.learned.f1:.3f} with this archive's habits, {found.builtin.f1:.3f} without."
    )
    if found.habits:
        yield "The model has its own story finder; give it to `sdsum ingest --model`."
    else:
        yield "Kept the built-in story finder, as no gain over it was shown."
