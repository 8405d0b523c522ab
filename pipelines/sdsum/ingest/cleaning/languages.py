"""Keeps one language of subtitles that show each line with its translation."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from sdsum.ingest.spans import Span
from sdsum.ingest.text import syllables
from sdsum_core.text.script import HAN, UNSPACED, WIDE_MARKS

_USUAL_SHARE = 0.6  # of cues, in a file that is translated throughout
_RUN = 3  # cues in a row, in a file that is translated in parts
_HAN, _KANA = re.compile(f"[{HAN}]"), re.compile("[\u3040-\u30ff]")
_LETTER = re.compile(r"[^\W\d_A-Za-z]")
_WIDE = f"{UNSPACED}{WIDE_MARKS}"
# Both on one line, in either order.
_ONE_LINE = re.compile(
    rf"([^\n]*[{_WIDE}]”?)[ /|]*+((?:[^\s{_WIDE}]++ ){{2,}}+[^\s{_WIDE}]++)"
    rf"|((?:[^\s{_WIDE}]++ ){{2,}}[^\s{_WIDE}/|]++)[ /|]++([{_WIDE}][^\n]*)"
)


def in_one_language(spans: Sequence[Span]) -> tuple[list[Span], list[str]]:
    """Return the spans without their translations, and a note if they had any. The first line is kept."""
    if all(span.text.isascii() for span in spans):
        return list(spans), []
    cues = [list(group) for _, group in itertools.groupby(spans, _time_shown)]
    scripts = [_by_script("\n".join([span.text for span in cue])) for cue in cues]
    paired = [len(lines) == 2 for lines in scripts]
    if sum(paired) < _USUAL_SHARE * len(cues):
        full = (len(lines) == 2 and min(map(syllables, lines.values())) >= 6 for lines in scripts)
        runs = (list(run) for _, run in itertools.groupby(full))
        paired = [both and len(run) >= _RUN for run in runs for both in run]
    elif len(cues) == 1 and min(map(syllables, scripts[0].values())) < 8:
        paired = [False]
    if not any(paired):
        return list(spans), []
    alone = Counter(_script(lines[""]) for lines in scripts if "" in lines)
    firsts = Counter(next(iter(lines)) for lines in itertools.compress(scripts, paired))
    script = (firsts + alone).most_common(1)[0][0]
    kept = []
    for cue, lines, both in zip(cues, scripts, paired, strict=True):
        kept += [cue[0]._replace(text=lines[script], words=())] if both and script in lines else cue
    return kept, [f"{sum(paired):,} cues are in two languages; only the lines in {script} script were read"]


def _time_shown(span: Span) -> object:
    """Return a key that is equal for cues that are shown together."""
    return (span.start, span.end) if span.end and span.end != span.start else id(span)


def _by_script(text: str) -> dict[str, str]:
    """Return a cue's text in each of its two scripts, or all of it under an empty name."""
    lines = text.split("\n")
    if len(lines) == 1:
        if len(text) > 300 or text.count(" ") < 2 or not (parts := _ONE_LINE.fullmatch(text)):
            return {"": text}
        lines = list(filter(None, parts.groups()))
    groups = [(script, "\n".join(group)) for script, group in itertools.groupby(lines, _script)]
    return dict(groups) if len(groups) == 2 and all(script for script, _ in groups) else {"": text}


def _script(line: str) -> str:
    if _KANA.search(line):
        return "Japanese"
    if _HAN.search(line):
        return "Chinese"
    scripts = Counter(map(_script_of_letter, _LETTER.findall(line)))
    scripts["Latin"] += len(re.findall("[A-Za-z]", line))
    script, count = scripts.most_common(1)[0]
    return script if count else ""


@functools.cache
def _script_of_letter(letter: str) -> str:
    return unicodedata.name(letter, "LATIN").removeprefix("FULLWIDTH ").split()[0].title()
