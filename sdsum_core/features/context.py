"""What a sentence needs around it to make sense: the sentence before, an answer, the rest of a quotation."""

import re

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.features.cues import matching
from sdsum_core.text.phrases import Phrases
from sdsum_core.text.tokens import LETTER, character_kinds

# Openings that refer to the sentence before: surely, often, now and then, and exceptions to those.
_OPENINGS = Phrases(
    """他 她 它 这 那 该 其 此 但 而 却 也 还 又 另 答 上述 前者 后者 两人 二人 两者 双方 不过 然而
    可是 所以 因此 因而 于是 对此 为此 据此 由此 如此 除此 与此 随后 之后 然后 接着 后来 同时 同样
    同日 同一 同年 当时 当天 届时 至于 比如 例如 譬如 以及 并 或者 否则 相反 反之 总之 换言之
    换句话 尽管如此 即便如此 据他 据她 据该 在他 在她 在这 在此 在该 对于这 有关这 声明 文章 信中
    作者 最终 其中 期间 没想到 报道还 报道又 报导还 报告还 第二 第三 二是 三是 另据 另外 更关键 更重要
    he she they it his her their its him them this
    that these those such but yet or nor however meanwhile also then instead nevertheless
    nonetheless moreover furthermore therefore thus otherwise besides likewise similarly plus which
    because both neither either others another yes yeah the-same the-latter the-former the-two
    the-pair the-other in-addition as-a-result for-example for-instance in-other-words in-response
    in-fact in-contrast by-contrast on-the-other-hand at-the-same-time at-the-time even-so
    after-that since-then despite-this despite-that all-this all-of-this one-of-them some-of-them
    and-he and-she and-they and-it and-his and-her and-their and-this and-that and-these and-then
    and-so so-he so-she so-they so-it so-this so-that now-he now-she now-they now-it now-this
    now-that now-these well-he well-she well-they well-it well-this well-that well-yes""",
    """我 你 您 当然 其实 事实上 实际上 因为 就是 值得 尤其 特别是 甚至 最后 首先 报道 报导 报告
    两国 此前 so well still again indeed here i we you my our oh okay ok no of-course later
    earlier finally it-has it-s-been""",
    "and now",
    """并购 这几天 这两天 那曲 那不勒斯 答案 还原 也门 我国 我军 第二十 第二届 第三十 第三届 第二次
    第三次 this-week this-morning this-evening this-afternoon this-month this-year this-weekend
    no-one it-has-emerged it-s-emerged""",
)
_SURENESS = (1.0, 0.5, 0.3)
# Words that refer back when they come just after a name or an opening phrase.
_EARLY = Phrases(
    """该国 该公司 该组织 该机构 该报 该法 该案 该计划 该项 该地 该市 该校 该声明 该委 该党 该名
    上述 此举 此事 对此 这一 这项 这些 这份 这名 这位 这种 这起 还说 还表示 还称 还指出 还强调
    还提到 又说 又称 又指 又表示 也表示 也说 也指出 也认为 也强调 则表示 则说 则认为 则指 则称 续称
    续指 补充说 同时表示 接着 进一步指 进一步表 这次 此次 这批 这场 这家 这篇 该会 该行 该片 该书 该团体
    该协议 该报告 该研究 该部门 该地区 当天 同日 随后 此后 亦表示 亦指 亦认为 also added the-incident"""
)
_EARLY_REACH = 10  # units

_HAND_OVER_HINTS = Phrases(
    """连线 有请 请听 请看 来听 们听 起听 为您 带您 为我们 给我们 发回 发自 correspondent reporter editor
    reports reporting to-us to-me my-colleague joins joining-us joining-me told-me told-us tells-us
    tells-me gave-me i-spoke i-asked i-talked i-heard i-ve-been let-s a-look a-listen has-more
    has-the-story has-the-details has-the-latest more-from-our more-on still-to-come still-ahead
    coming-up after-the-break we-come-back re-listening re-watching podcast live-from
    been-telling been-speaking been-talking report-by report-from time-for time-now 让我们
    that-report voice-of heard-from this-update with-details here-s here-is that-was
    hello hi i-m"""
)
_JOURNALIST = r"(?:correspondent|reporter|editor)"
_HAND_OVER = re.compile(
    r"(?:我们|现在|马上|下面|来).{0,8}连线|有请|请[听看]|(?:我们|一起)来?听[听一]|[为带]您(?:介绍|报道|带来|了解|关注)|"
    r"请.{0,16}[为给]我们|记者.{0,16}发[回自].{0,12}报[道导]\W*\n|"
    rf"\bour (?:[\w-]+ ){{0,4}}{_JOURNALIST}\b|\ba (?:\w+ )?correspondent\b|"
    r"\n(?:\S+ ){2,3}reports (?:on|now)\b|\breporting from\b|\bspoke to (?:us|me)\b|\bmy colleague\b|"
    rf"{_JOURNALIST}\b.{{0,50}}\b(?:reports|explains|sent|went to meet)\b|"
    r"(?:\n|\bas )(?:[\w'’-]+,? ){1,5}(?<!\bto )report(?:s|ing)"
    r"(?: now)?(?: from [\w ,'’-]{1,40})?\W*\n|"
    r"\bjoin(?:s|ing) (?:us|me)\b|\b(?:told|tells) (?:me|us) (?:more|about|how|what|why)\b|"
    r"\bgave me (?:more|the|t?his|her|an update)\b|"
    r"\n\W*(?:and |so |earlier,? )?i"
    r"(?: spoke| asked| talked| heard (?:more|from)|['’]ve been (?:speak|talk))|"
    r"\blet['’]s (?:go|get|bring|turn|hear|talk|listen|check|head|take|start|begin)\b|"
    r"\b(?:take|have) a (?:look|listen)\b|\bhas (?:more|the (?:story|details|latest))\W*(?:\n|from|on)|"
    r"\bmore (?:from our|on (?:that|this))\b|\bstill (?:to come|ahead)\b|\bcoming up[,:]|\bafter the break\b|"
    r"\bwhen we come back\b|\byou['’]re (?:listening to|watching)\b|\b(?:this|the) (?:\w+ ){0,2}podcast\b|"
    r"\b(?:has|['’]s) been (?:telling|speaking to|talking to)\b|\b(?:that|this) report (?:by|from)\b|"
    r"\blive from\b|\n\W*(?:and )?(?:now,? time for|time now for)\b|让我们(?:一起)?(?:走进|来看|看看)|"
    r"\bwith that report\b|\bas i heard from\b|\n\W*(?:the voice|with details) of\b|\bgave this update\b|"
    r"\bas (?:\S+ ){2}reports(?:,| from)|"
    r"\n\W*(?:and |but )?(?:here['’]s|here is|that was|hello|hi)\b|"
    r"\n\W*i['’]m \w+ \w+\W*\n"
)
# Openings that lead from one story to the next. The second group does if "now" soon follows.
_LINKS = Phrases(
    """next-to next-up and-next now-to and-now-to and-now-for now-for now-some but-first first-to
    first-though we-begin we-start we-end we-return we-turn we-ll-begin we-ll-start now-we-re-going
    staying-in staying-with and-staying turning-to turning-now and-finally finally-to let-s now-let-s
    right-let-s but-let-s a-change-of-pace in-other-news moving-on""",
    "to and-to back-to over-to",
)
_NOW, _NOW_REACH = Phrases("now next"), 6
_SPEAKERS = Phrases("i me my we our you your 我 你 您", "我国 我军 我省 我市")
_FULL_STOPS = [ord(mark) for mark in '.?!。…"”’」』)']

_ATTRIBUTION = re.compile(r'\A[^,:“「"]*(?:(?<![演小学传解游瞎胡])说|表示|指出)\W*\Z')

_OPENING_QUOTES, _CLOSING_QUOTES = "“「『‘《", "”」』’》"
_MOST_QUOTED = 4  # sentences


def refers_back(batch: Batch) -> Floats:
    """Return how surely each sentence refers to the one before, from 0 to 1."""
    groups = _OPENINGS.find(batch.units, 1)
    opening = np.select([groups == 1 << bit for bit in range(len(_SURENESS))], _SURENESS)
    return np.maximum(opening, 0.7 * _EARLY.find(batch.units, _EARLY_REACH))


def hands_over(batch: Batch) -> Bools:
    """Return which sentences introduce a reporter or a guest, or announce what is to come."""
    return matching(_HAND_OVER, batch, _HAND_OVER_HINTS.find(batch.units) > 0)


def links(batch: Batch) -> Bools:
    """Return which sentences open by leading from one story to the next, as in "To Peru now"."""
    groups = _LINKS.find(batch.units, 1)
    return (groups == 1) | (groups == 2) & (_NOW.find(batch.units, _NOW_REACH) > 0)


def is_personal(batch: Batch) -> Bools:
    """Return which sentences speak of "I", "we" or "you", as clips do and news scripts do not."""
    return _SPEAKERS.find(batch.units) & 1 > 0


def continues(batch: Batch) -> Bools:
    """Return which sentences follow one with no full stop, and so may begin in the middle of a thought."""
    ends = batch.folded.starts[batch.source_rows + 1] - 2
    return np.roll(~np.isin(batch.folded.codes[ends], _FULL_STOPS), 1) & (batch.positions > 0)


def only_attributes(batch: Batch) -> Bools:
    """Return which Chinese sentences only say who spoke the one before."""
    last_units = batch.folded.codes[batch.units.begins[batch.units.starts[1:] - 1]]
    return matching(_ATTRIBUTION, batch, np.isin(last_units, [ord(unit) for unit in "说示出"]))


def only_quotes(batch: Batch, last: Ints) -> Bools:
    """Return which sentences open a quotation that runs to the end of row `last`, and so name no speaker."""
    codes, starts, rows = batch.folded.codes, batch.folded.starts, batch.source_rows
    opens = np.isin(codes[starts[rows]], [ord(mark) for mark in '“「"'])
    return opens & np.isin(codes[starts[rows[last] + 1] - 2], [ord(mark) for mark in '”」"'])


def asks(batch: Batch) -> Bools:
    """Return which sentences are questions."""
    codes, end = batch.folded.codes, batch.words.ends[batch.words.starts[1:] - 1]
    after, next_after = codes[end], codes.take(end + 1, mode="clip")
    return (
        (after == ord("?")) | (after != ord("\n")) & (next_after == ord("?")) | (codes[end - 1] == ord("吗"))
    )


def quotations(batch: Batch) -> tuple[Ints, Ints, Bools]:
    """Return, for each sentence, the first and last rows of the quotation that it is part of.

    A sentence outside quotations, or with whole ones only, is its own first and last. So is one whose mark
    has no partner within a few sentences; the third array marks those.
    """
    opened, straight = _quotation_marks(batch)
    first, last = np.arange(len(opened)), np.arange(len(opened))
    unmatched = (opened != 0) | straight
    rows = np.flatnonzero(unmatched)
    begin, story, depth, odd = 0, -1, 0, False
    for row, own_story, more, flips in zip(
        *(column.tolist() for column in (rows, batch.story[rows], opened[rows], straight[rows])), strict=True
    ):
        if own_story != story or row - begin >= _MOST_QUOTED or depth < 0 or not (depth or odd):
            begin, story, depth, odd = row, own_story, 0, False
        depth, odd = depth + more, odd != flips
        if not (depth or odd):
            first[begin : row + 1], last[begin : row + 1], unmatched[begin : row + 1] = begin, row, False
    return first, last, unmatched


def _quotation_marks(batch: Batch) -> tuple[Ints, Bools]:
    """Return how many more quotations each sentence opens than closes, and if its straight marks are odd."""
    codes, starts = batch.folded.codes, batch.folded.starts
    curly, corner = codes - np.uint32(ord("‘")) < 6, codes - np.uint32(ord("《")) < 6
    places = np.flatnonzero(curly | corner | (codes == ord('"')))
    marks, line = codes[places], np.searchsorted(starts, places, "right") - 1

    def count(found: Bools) -> Ints:
        return np.bincount(line[found], minlength=len(starts))[batch.source_rows]

    # ’ is an apostrophe before a letter, and after one too unless its sentence has a ‘ for it to close.
    before, after = (character_kinds()[codes[places + step]] == LETTER for step in (-1, 1))
    is_single = marks == ord("’")
    closes = np.isin(marks, [ord(mark) for mark in _CLOSING_QUOTES]) & ~(is_single & (before | after))
    opened = count(np.isin(marks, [ord(mark) for mark in _OPENING_QUOTES])) - count(closes)
    opened -= np.clip(np.minimum(count(marks == ord("‘")), opened), 0, count(is_single & before & ~after))
    return opened, count(marks == ord('"')) % 2 == 1
