"""What summarising gives back: one story's summary, or a batch of them in columns."""

from dataclasses import dataclass

from sdsum_core.arrays import Bools, Floats, Ints

ROUGE_COLUMNS = tuple(f"rouge_{metric}_{part}" for metric in "12l" for part in "prf")
ROUGE_2 = ROUGE_COLUMNS.index("rouge_2_f")


@dataclass(frozen=True)
class Summary:
    text: str
    indexes: list[int]  # the chosen sentences' places in the story, ascending
    scores: list[float]
    keywords: list[str]
    flags: list[str]
    rouge: dict[str, float] | None  # by the names in ROUGE_COLUMNS; None without a reference
    title: str = ""  # in the story's own words; empty if it has no speech


@dataclass(frozen=True)
class Summaries:
    """Story `s` got the sentences `rows[starts[s]:starts[s + 1]]` of its `Stories` batch."""

    starts: Ints
    rows: Ints
    scores: Floats  # beside `rows`
    sentence_texts: list[str]  # beside `rows`: as given, less any invention that was joined to the speech

    texts: list[str]
    titles: list[str]  # empty for a story without speech
    keywords: list[list[str]]
    flags: list[list[str]]
    word_counts: Ints
    summary_word_counts: Ints
    rouge: Floats  # a row a story, by ROUGE_COLUMNS; NaN without a reference
    trained_on: Bools  # scored stories that the model saw in training: leave them out of a mean
