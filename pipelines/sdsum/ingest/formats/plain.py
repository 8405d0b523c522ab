"""Plain text, with or without time stamps, such as Whisper prints and LRC, SBV and Spruce STL files hold."""

import re
from collections import defaultdict

from sdsum.ingest.formats.stamps import cut_at_stamps, stamped_lines
from sdsum.ingest.spans import HOUR_S, Recording, Span, check_length
from sdsum_core.text.sentences import STOPS

# What LRC, Spruce and Whisper's console write before the speech.
_SETTING = re.compile(
    r"\[(?:by|ti|ar|al|au|re|ve|length|offset):[^\]]*\]\s*$|\$\w+\s*=|//|Detect(?:ed|ing) language\b"
)
# Times in the layouts of NIST's STM, MicroDVD, MPL2, Praat and the like.
_UNREAD_TIMES = re.compile(
    r"^(?:[^\n]{0,80}?\d\.\d+\s+\d+\.\d|\{\d+\}\{\d+\}|\[\d+\]\[\d+\]|\d+\s+\d+\s"
    r"|[^\n]{0,80}\d:\d\d:\d\d|\s*x(?:min|max) =)",
    re.M,
)
_STOP = re.compile(rf"[{STOPS.replace('.', '')}]|\.(?!\S)")
_CHARS_PER_STOP = 400  # with fewer stops than this, text counts as unpunctuated


def read_plain(content: str) -> list[Recording]:
    """Return a span for each line or stamp. A line ends a sentence, unless punctuation shows a wrap."""
    check_length(len(content), with_markup=True)
    punctuated = len(_STOP.findall(content)) * _CHARS_PER_STOP >= len(content)
    lines = [part for line in content.split("\n") for part in cut_at_stamps(line)]
    spans: list[Span] = []
    wrapped: defaultdict[int, list[str]] = defaultdict(list)  # the further lines of stamped spans
    after_gap = has_text = False
    for line, stamp in zip(lines, stamped_lines(lines), strict=True):
        if stamp:
            is_cue = stamp.start is not None and stamp.end is not None  # which may end anywhere
            spans.append(Span(*stamp, opens_sentence=not (punctuated or is_cue)))
            has_text = bool(stamp.text.strip())
        elif not line.strip() or (not spans and _SETTING.match(line)):
            pass
        elif spans and spans[-1].start is not None and not (after_gap and has_text):
            wrapped[len(spans) - 1].append(line)
            has_text = True
        else:
            spans.append(Span(line, opens_sentence=after_gap or not punctuated))
        after_gap = not line.strip()
    for number, more in wrapped.items():
        spans[number] = spans[number]._replace(text="\n".join([spans[number].text, *more]))
    sample = [span.text[:200] for span in spans[:200]]
    if len(sample) > 1 and len(_UNREAD_TIMES.findall("\n".join(sample))) > 0.6 * len(sample):
        raise ValueError("its lines hold times in a layout that is not read; export it as SRT or WebVTT")
    has_clock = any(":" in line for line in lines[:50])
    return [Recording([spans], hour_s=HOUR_S if has_clock else 0)]


def read_stamped_text(content: str) -> list[Recording]:
    """Return the text of a file that is named as subtitles, and so must have times."""
    recordings = read_plain(content)
    if all(span.start is None for span in recordings[0].tracks[0]):
        raise ValueError("it is not in the format that its name ends in, and has no times")
    return recordings
