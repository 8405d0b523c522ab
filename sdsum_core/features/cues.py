"""Signs that a sentence will not read well in a summary. The patterns are for folded text."""

import re
from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, sums
from sdsum_core.batch import Batch
from sdsum_core.text.script import HAN
from sdsum_core.text.tokens import keys_of

_END = r"(?=[^\w\n]*\n)"
_COURTESY = re.compile(
    r"大家好|各位(?:观众|听众|好)|观众朋友|听众朋友|晚上好|早上好|下午好|晚安|"
    r"欢迎(?:您|各位|大家)?(?:收看|收听|回来|回到|来到)|感谢(?:您|各位|大家)?的?(?:收看|收听)|"
    rf"谢谢(?:大家|各位|您?的?收看|您?的?收听)|播送完|再[见会]{_END}|就到这里|稍后回来|不要走开|"
    rf"以上就?是.{{0,24}}(?:报道|报导|新闻|内容)|记者.{{0,16}}(?:报道|报导){_END}|"
    r"请[看听].{0,20}(?:报道|报导)|"
    r"责编|责任编辑|good (?:morning|afternoon|evening|night)\b|goodbye|welcome (?:back|to)\b|"
    r"stay (?:with us|tuned)|thank(?:s| you) for (?:joining|listening|watching|being)|back to you|"
    r"that(?:'s| is) (?:all|it) (?:for|from)"
)
# The two below open a sentence, so they start at the end of the line before.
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
_FILLERS = keys_of("嗯 呃 啊 哦 唉 呀 就是说 那个 um uh er mm hmm yeah okay".split())

# A clause without punctuation is taken to end this far from its cue.
_REST_OF_CLAUSE = rf"(?:[{HAN}]|[a-z0-9' ]{{1,3}}){{0,12}}"
_STUDIO_CLAUSE = re.compile(rf"(?:{_LINK.pattern}|[{HAN}]{{0,6}}?(?:{_COURTESY.pattern})){_REST_OF_CLAUSE}")
_UNIT = re.compile(rf"[{HAN}]|[a-z0-9]+")
_LEAST_NEWS, _MOST_STUDIO_TALK = 10, 60  # units


class Cues(NamedTuple):
    courtesy: Bools  # greets, signs off or hands over
    studio_talk: Bools  # and says next to nothing else
    dangling: Bools  # opens with a word that leans on the sentence before
    fillers: Floats  # as a share of its words


def find_cues(batch: Batch) -> Cues:
    string, starts = "\n" + batch.folded.string, batch.folded.starts

    def holds(pattern: re.Pattern[str]) -> Bools:
        places: Ints = np.array([found.start() for found in pattern.finditer(string)], np.int64)
        return (
            np.bincount(np.searchsorted(starts, places, side="right") - 1, minlength=len(starts))[
                batch.source_rows
            ]
            > 0
        )

    courtesy = holds(_COURTESY) | holds(_LINK)
    studio_talk = courtesy & (batch.units.lengths <= _MOST_STUDIO_TALK)
    for row in np.flatnonzero(studio_talk).tolist():
        line = string[starts[batch.source_rows[row]] : starts[batch.source_rows[row] + 1] + 1]
        studio_talk[row] = len(_UNIT.findall(_STUDIO_CLAUSE.sub(" ", line))) < _LEAST_NEWS
    fillers = sums(np.isin(batch.terms.keys, _FILLERS)[batch.terms.of_token], batch.words.starts)
    return Cues(
        courtesy, studio_talk, holds(_DANGLING) & (batch.positions > 0), fillers / batch.words.lengths
    )
