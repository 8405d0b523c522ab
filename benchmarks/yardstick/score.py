"""Score summaries of a corpus split beside baselines, with no help from the product's own ROUGE.

    python benchmarks/yardstick/score.py CORPORA/radio-zh/dev OUTPUT_DIR ... [--peers]

ROUGE F1 over Han characters and Latin words, after NFKC, lower-casing and folding to Simplified.
Baselines get 10% of a story's words. `gap` is the share of the way from lead to the oracle in ROUGE-2.
An output with missing or doubled rows, altered text or other ROUGE figures is an error. Up to 5% of the
figures may differ slightly, since sdsum folds more variant characters.
Made for the benchmark corpora: ids unique across dates, sentences counted from 0, one reference a story.
"""

import argparse
import itertools
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import fastavro
import numpy as np
import opencc
import pyarrow.dataset as ds
import rjieba
from rapidfuzz.distance import LCSseq

TO_SIMPLIFIED = opencc.OpenCC("tw2s")


def fold(text):
    return TO_SIMPLIFIED.convert(unicodedata.normalize("NFKC", text).lower())


def units(text):
    return re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", fold(text))


def words(text):
    return [w for w in rjieba.cut(fold(text)) if re.match(r"\w", w)]


def bigrams(sequence):
    return Counter(itertools.pairwise(sequence))


def f1(a, b):
    return 2 * (a & b).total() / max(1, a.total() + b.total())


def read(folder):
    for path in sorted(folder.glob("*.avro")):
        with path.open("rb") as file:
            yield from fastavro.reader(file)


class Story:
    def __init__(self, sentences, reference):
        self.sentences = sentences
        self.units = [units(s) for s in sentences]
        self.lengths = np.array([len(words(s)) for s in sentences])
        self.budget = 0.1 * self.lengths.sum()
        self.reference = units(reference)

    def fits(self, chosen, i):
        used = self.lengths[chosen].sum()
        return not chosen or abs(used + self.lengths[i] - self.budget) <= abs(used - self.budget)

    def fill(self, ranking):
        chosen = []
        for i in ranking:
            if not self.fits(chosen, i):
                break
            chosen.append(i)
        return chosen

    def joined(self, chosen):
        return [u for i in sorted(chosen) for u in self.units[i]]

    def score(self, chosen):
        mine, theirs = self.joined(chosen), self.reference
        return (
            f1(Counter(mine), Counter(theirs)),
            f1(bigrams(mine), bigrams(theirs)),
            2 * LCSseq.similarity(mine, theirs) / max(1, len(mine) + len(theirs)),
            self.lengths[chosen].sum() / max(1, self.lengths.sum()),
        )


def load(split):
    sentences = defaultdict(dict)
    for row in read(split / "sentences"):
        sentences[row["story_id"]][row["sentence_index"]] = row["text"]
    return {
        r["story_id"]: Story([t for _, t in sorted(sentences[r["story_id"]].items())], r["text"])
        for r in read(split / "references")
    }


def lead(story):
    return story.fill(range(len(story.sentences)))


def longest(story):
    return story.fill(np.argsort(-story.lengths, kind="stable"))


def oracle(story):
    """Greedy: add the sentence with the most new reference bigrams, for its length, while one fits."""
    wanted, chosen = bigrams(story.reference), []
    own, total, hit, size = [bigrams(u) for u in story.units], wanted.total(), 0, 0
    while options := [i for i in range(len(own)) if i not in chosen and story.fits(chosen, i)]:
        best = max(
            options, key=lambda i: (hit + (own[i] & wanted).total()) / max(1, size + own[i].total() + total)
        )
        hit, size = hit + (own[best] & wanted).total(), size + own[best].total()
        wanted -= own[best]
        chosen.append(best)
    return chosen


def sumy_peers():
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.summarizers.lsa import LsaSummarizer
    from sumy.summarizers.luhn import LuhnSummarizer
    from sumy.summarizers.text_rank import TextRankSummarizer
    from sumy.utils import get_stop_words

    class Tokenizer:
        to_words = staticmethod(words)

    def peer(kind):
        summarizer = kind()
        summarizer.stop_words = get_stop_words("chinese") | get_stop_words("english")

        def choose(story):
            ranking = []
            document = ObjectDocumentModel([Paragraph([Sentence(s, Tokenizer) for s in story.sentences])])
            summarizer(document, lambda ranked: ranking.extend(s.order for s in ranked) or [])
            return story.fill(ranking)

        return choose

    warnings.simplefilter("ignore")
    return {
        f"sumy {k.__name__[:-10]}": peer(k)
        for k in (LexRankSummarizer, TextRankSummarizer, LsaSummarizer, LuhnSummarizer)
    }


def scores_of(stories, choose):
    return np.array([story.score(choose(story)) for story in stories.values()])


def scores_of_output(stories, folder):
    table = ds.dataset(folder, partitioning="hive").to_table().to_pylist()
    rows = {row["story_id"]: row for row in table}
    if len(rows) < len(table) or stories.keys() - rows.keys():
        raise SystemExit(
            f"{folder}: {len(table) - len(rows)} rows doubled, {len(stories.keys() - rows.keys())} missing"
        )
    result, differences = [], []
    for key, story in stories.items():
        row = rows[key]
        if any(
            s["text"] != story.sentences[s["sentence_index"]] or s["text"] not in row["summary"]
            for s in row["sentences"]
        ):
            raise SystemExit(f"{folder}: the summary of {key} is not verbatim")
        result.append(story.score([s["sentence_index"] for s in row["sentences"]]))
        for column, value in zip(("rouge_1_f", "rouge_2_f", "rouge_l_f"), result[-1], strict=False):
            if row.get(column) is not None:
                differences.append((abs(row[column] - value), f"{column} of {key}"))
    # sdsum folds more variant characters than tw2s does, which moves a few scores a little.
    sizes = np.array([size for size, _ in differences])
    if differences and ((sizes > 1e-6).mean() > 0.05 or sizes.mean() > 5e-4):
        size, worst = max(differences)
        raise SystemExit(f"{folder}: {(sizes > 1e-6).sum()} ROUGE figures differ, {worst} by {size:.4f}")
    return np.array(result)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path)
    parser.add_argument("outputs", nargs="*")
    parser.add_argument("--peers", action="store_true", help="also run sumy (slow on long stories)")
    args = parser.parse_args()
    stories = load(args.split)
    systems = {"lead": lead, "longest": longest, "oracle": oracle, **(sumy_peers() if args.peers else {})}
    table = {name: scores_of(stories, choose) for name, choose in systems.items()}
    table |= {folder: scores_of_output(stories, folder) for folder in args.outputs}
    print(f"{len(stories)} stories\n{'':24} R-1   R-2   R-L   length  R-2 over lead (95%)  gap")
    for name, scores in table.items():
        gain = scores[:, 1] - table["lead"][:, 1]
        room = (table["oracle"] - table["lead"])[:, 1].mean()
        print(
            f"{name[-24:]:24}",
            *(f"{x:.3f}" for x in scores.mean(0)),
            f"  {gain.mean():+.3f} ± {1.96 * gain.std() / len(gain) ** 0.5:.3f}      {gain.mean() / room:+.0%}",
        )


if __name__ == "__main__":
    main()
