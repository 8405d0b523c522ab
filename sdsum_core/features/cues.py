"""Greetings, links and fillers. Stored models weigh these cues, so the patterns must not change."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.features.totals import sentence_totals
from sdsum_core.text.folding import is_one_of
from sdsum_core.text.phrases import Phrases
from sdsum_core.text.script import HAN
from sdsum_core.text.tokens import keys_of

_END = r"(?=[^\w\n]*\n)"
_CHINESE_COURTESY = (
    r"大家好|各位(?:观众|听众|好)|观众朋友|听众朋友|晚上好|早上好|下午好|晚安|"
    r"欢迎(?:您|各位|大家)?(?:收看|收听|回来|回到|来到)|感谢(?:您|各位|大家)?的?(?:收看|收听)|"
    rf"谢谢(?:大家|各位|您?的?收看|您?的?收听)|播送完|再[见会]{_END}|就到这里|稍后回来|不要走开|"
    rf"以上就?是.{{0,24}}(?:报道|报导|新闻|内容)|记者.{{0,16}}(?:报道|报导){_END}|"
    r"请[看听].{0,20}(?:报道|报导)|"
    r"责编|责任编辑"
)
_ENGLISH_COURTESY = (
    r"good (?:morning|afternoon|evening|night)\b|goodbye|welcome (?:back|to)\b|"
    r"stay (?:with us|tuned)|thank(?:s| you) for (?:joining|listening|watching|being)|back to you|"
    r"that(?:'s| is) (?:all|it) (?:for|from)"
)
_COURTESY = f"{_CHINESE_COURTESY}|{_ENGLISH_COURTESY}"
# The patterns are for folded lines; those that open a sentence start at the line break before it.
_LINK = re.compile(
    r"\n(?:(?:接下来|下面|接着|首先|最后|继续|再|先)(?:让?我们)?(?:一起)?[再来]*"
    r"(?:关注|看看?|是一[条则组]|请[看听]|把目光)|"
    r"来(?:看|关注)|(?:and )?(?:now|next|finally),? (?:to|for|up)\b|"
    r"(?:and )?finally,? (?:tonight|this evening)|in other news|turning (?:now )?to|coming up)"
)
_DANGLING = re.compile(
    r"\n[^\w\n]{0,2}(?:他|她|它|但(?!是)|不过|然而|此外|另外|因此|对此|与此同时|随后|其中|这也|这[名位]|该|上述|"
    r"(?:he|she|they|his|her|their|however|meanwhile)\b)"
)
_FILLERS = "嗯 呃 啊 哦 唉 呀 就是说 那个 um uh er mm hmm yeah okay".split()

# The patterns are slow, so they are tried only on sentences that hold, or open with, one of these.
_COURTESY_HINTS = Phrases(
    """家好 各位 众朋友 晚上好 早上好 午好 晚安 欢迎 收看 收听 谢谢 播送完 再见 再会 就到这里 稍后回来
    走开 以上是 以上就是 请看 请听 责编 责任编辑 good-morning good-afternoon good-evening good-night
    goodbye welcome stay-with stay-tuned thanks-for thank-you back-to-you all-for all-from it-for
    it-from"""
)
_LINK_HINTS = Phrases(
    """接 下面 首先 最后 继续 再 先 来
    and-now and-next and-finally now next finally in-other turning coming"""
)
_COURTESY_OR_LINK = re.compile(f"{_COURTESY}|{_LINK.pattern}")
_IN_ASCII = re.compile(f"{_ENGLISH_COURTESY}|{_LINK.pattern}")  # the same, but several times as fast

# A clause without punctuation is taken to end this far from its cue.
_REST_OF_CLAUSE = rf"(?:[{HAN}]|[a-z0-9' ]{{1,3}}){{0,12}}"
_STUDIO_CLAUSE = re.compile(rf"(?:{_LINK.pattern}|[{HAN}]{{0,6}}?(?:{_COURTESY})){_REST_OF_CLAUSE}")
_UNIT = re.compile(rf"[{HAN}]|[a-z0-9]+")
_LEAST_NEWS, _MOST_STUDIO_TALK = 10, 60  # units


class Cues(NamedTuple):
    courtesy: Bools  # greets, signs off or links two stories
    studio_talk: Bools  # and says next to nothing else
    fillers: Floats  # as a share of its words


def find_cues(batch: Batch) -> Cues:
    units = batch.units
    ends_in_report = is_one_of(batch.folded.codes[units.begins[units.starts[1:] - 1]], "道导")
    suspects = (_COURTESY_HINTS.find(units) + _LINK_HINTS.find(units, 1) > 0) | ends_in_report
    courtesy = suspects.copy()
    courtesy[suspects] = list(map(_is_courtesy, _lines(batch, suspects)))
    short = courtesy & (batch.units.lengths <= _MOST_STUDIO_TALK)
    studio_talk = short.copy()
    studio_talk[short] = [
        len(_UNIT.findall(_STUDIO_CLAUSE.sub(" ", line))) < _LEAST_NEWS for line in _lines(batch, short)
    ]
    fillers = sentence_totals(np.isin(batch.terms.keys, _filler_keys()), batch.terms)
    return Cues(courtesy, studio_talk, fillers / batch.words.lengths)


def _is_courtesy(line: str) -> bool:
    return bool((_IN_ASCII if line.isascii() else _COURTESY_OR_LINK).search(line))


def dangling(batch: Batch) -> Bools:
    """Return which sentences, after a story's first, open with one of a few pronouns and connectives."""
    return matching(_DANGLING, batch, batch.positions > 0)


def matching(pattern: re.Pattern[str], batch: Batch, suspects: Bools) -> Bools:
    """Return which of the suspected sentences match the pattern."""
    found = suspects.copy()
    found[suspects] = [bool(pattern.search(line)) for line in _lines(batch, suspects)]
    return found


def _lines(batch: Batch, wanted: Bools) -> list[str]:
    """Return the folded text of these sentences, each with a line break at both ends."""
    string, starts, rows = batch.folded.string, batch.folded.starts, batch.source_rows[wanted]
    bounds = zip(starts[rows].tolist(), starts[rows + 1].tolist(), strict=True)
    return ["\n" + string[begin:end] for begin, end in bounds]


@cache
def _filler_keys() -> Ints:
    return keys_of(_FILLERS)
