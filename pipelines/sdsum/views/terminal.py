"""Stories in a terminal. Sent anywhere else, they are plain lines that are never wrapped."""

import click
from rich.console import Console
from rich.text import Text

from sdsum.views.plain import one_line, time_code
from sdsum.views.stories import Line, ShownStory

_WIDEST = 110
_NEVER_FIRST = tuple("，。、；：！？」』）")


def standard_console() -> Console:
    """Under an ASCII locale, as cron may give, click's stream writes UTF-8 where Python's would fail."""
    return Console(file=click.open_file("-", "w"))


def print_story(console: Console, story: ShownStory) -> None:
    row = story.row
    heading = [(row["broadcast_date"], "cyan"), (row["story_id"], "bold"), (story.source, "dim")]
    heading.append((" ".join(f"[{flag}]" for flag in row["flags"]), "yellow"))
    _print(
        console, Text(), Text("  ").join(Text(one_line(str(part)), style) for part, style in heading if part)
    )

    if story.notice or not story.transcript:
        _print_lines(console, story.summary, marked=False)
    if story.notice:
        _print(console, Text("  "), Text(story.notice, "yellow"))
    _print_lines(console, story.transcript, marked=True)
    for detail in (", ".join(row["keywords"]), story.figures):
        if detail:
            _print(console, Text("  "), Text(one_line(detail), "dim"))
    console.print()


def _print_lines(console: Console, lines: list[Line], marked: bool) -> None:
    width = max((len(time_code(line.start_s)) for line in lines), default=0)
    for line in lines:
        margin = Text("* " if marked and line.chosen else "  ")
        margin.append(f"{time_code(line.start_s):>{width}}  " if width else "", "green")
        _print(console, margin, Text(one_line(line.text), "bold" if marked and line.chosen else ""))


def _print(console: Console, margin: Text, text: Text) -> None:
    room = max(min(console.width, _WIDEST) - margin.cell_len, 10)
    for piece in _wrapped(console, text, room) if console.is_terminal else [text]:
        piece.rstrip()
        console.print(Text.assemble(margin, piece), soft_wrap=True)
        margin = Text(" " * margin.cell_len)


def _wrapped(console: Console, text: Text, room: int) -> list[Text]:
    """Chinese punctuation hangs at the end of its line, in two cells kept free, and never starts one."""
    lines = list(text.wrap(console, room - 2))
    for above in range(len(lines) - 1):
        below = lines[above + 1]
        if below.plain.startswith(_NEVER_FIRST):
            lines[above].append(below.plain[0])
            lines[above + 1] = below[1:]
            lines[above + 1].style = below.style
    return [line for line in lines if line.plain]
