"""Our parts beside the libraries that do the same, in one process. Each gives CPU seconds: theirs, ours."""

import time
import warnings
from collections.abc import Callable
from itertools import pairwise

from yardstick import score as yardstick

from sdsum_core import Model, Summarizer, rouge_batch
from sdsum_core.batch import Batch
from sdsum_core.inputs import Stories
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.vectors import dbow, dm
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.paragraphs import output_layer


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the least CPU time of some runs, of which the first may include compiling."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def texts_of(stories: Stories) -> list[list[str]]:
    return [list(stories.texts[begin:end]) for begin, end in pairwise(stories.starts.tolist())]


def beside_sumy(stories: Stories, model: Model, method: str) -> tuple[float, float]:
    """From sentences to a choice, both with rjieba."""
    texts = texts_of(stories)
    with warnings.catch_warnings():
        choose = yardstick.sumy_peers()[{"lexrank": "sumy LexRank", "lsa": "sumy Lsa"}[method]]
        prepared = [yardstick.Story(story, "") for story in texts]
        theirs = cpu_seconds(lambda: [choose(story) for story in prepared])
    summarizer = Summarizer(model, method=method, vectors="tfidf")
    return theirs, cpu_seconds(lambda: summarizer.summarize_batch(texts), 3)


def beside_rouge_score(stories: Stories) -> tuple[float, float]:
    """From text to ROUGE-1, 2, L and summary-level L."""
    from rouge_score.rouge_scorer import RougeScorer

    class Units:
        tokenize = staticmethod(yardstick.units)

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], tokenizer=Units())
    summaries = Summarizer(method="lead").summarize_stories(stories).texts
    pairs = [
        (text, given[0].text) for text, given in zip(summaries, stories.references, strict=True) if given
    ]
    theirs = cpu_seconds(lambda: [scorer.score(reference, summary) for summary, reference in pairs])
    return theirs, cpu_seconds(lambda: rouge_batch(*zip(*pairs, strict=True)), 3)


def beside_gensim(stories: Stories, vectors: str) -> tuple[float, float]:
    """From each sentence's words to its vector, with one and the same trained model."""
    batch = Batch.of(stories, Segmenter())
    corpus, module = Corpus.of([batch]), {"dm": dm, "dbow": dbow}[vectors]
    trainer, rows = module.train(corpus)
    layer = dm.layers_of(corpus, trainer, rows) if module is dm else output_layer(corpus, trainer, rows)
    names, starts = corpus.words.astype(str).tolist(), batch.words.starts
    sentences = [names[begin:end] for begin, end in pairwise(starts.tolist())]
    theirs = cpu_seconds(lambda: [trainer.infer_vector(sentence) for sentence in sentences])
    return theirs, cpu_seconds(lambda: module.infer(layer, starts, layer.index.rows(batch.words.keys)), 3)
