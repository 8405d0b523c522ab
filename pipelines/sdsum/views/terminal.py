"""Stories in a terminal. Sent anywhere else, they are plain lines that are never wrapped."""

import re
from collections.abc import Iterable

import click
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from sdsum.views.plain import one_line, time_code
from sdsum.views.running_order import Programme, count_of, folded
from sdsum.views.stories import Line, ShownStory
from sdsum_core.text.script import UNSPACED, WIDE_MARKS

_WIDEST = 100
_CLOSING, _OPENING = "，。、；：！？」』）》”’…%,.;:!?)", "「『（《“‘("
_WIDE = UNSPACED + WIDE_MARKS
# What a line may not be broken within: a word or one wide character, with the marks that cling to it.
_UNBROKEN = re.compile(rf"[{_OPENING}]*(?:[{_WIDE}]|[^\s{_WIDE}]+)[{_CLOSING}]*\s*|\s+")


def standard_console() -> Console:
    """Return a console on standard output that writes UTF-8 even under an ASCII locale, as cron may give."""
    return Console(file=click.open_file("-", "w"))


def print_running_order(console: Console, programme: Programme, all_kinds: bool) -> None:
    """Print each story's time, title and summary. A run of the other kinds takes a line, unless asked."""
    parts, id_pattern = programme.parts, programme.id_pattern
    _print_heading(console, (str(parts[0].date), "cyan"), (programme.name, "bold"), (count_of(parts), "dim"))
    width = max(len(time_code(part.start_s)) for part in parts)

    def print_row(seconds: float | None, *pieces: tuple[str, str], style: str = "green") -> None:
        if any(text for text, _ in pieces):
            margin = Text(f"  {time_code(seconds):>{width}}  " if width else "  ", style)
            print_wrapped(console, margin, _joined(pieces))

    for are_stories, stretch in programme.stretches:
        if not (are_stories or all_kinds):
            console.print()
            print_row(stretch[0].start_s, (f"({folded(stretch)})", "dim"), style="dim")
            continue
        for story in stretch:
            console.print()
            (heading, lines), summary = story.entry, story.row["summary"]
            print_row(story.start_s, (heading, "bold"), (_labels(story), "yellow"))
            print_row(None, (summary if lines == story.summary else summary.removeprefix(heading), ""))
            is_told = id_pattern or story.id == heading
            print_row(None, ("" if is_told else story.id, "dim"), (story.rouge, "dim"))
    console.print()
    if id_pattern:
        print_wrapped(console, Text("  "), Text(one_line(id_pattern), "dim"))
        console.print()


def print_stories(console: Console, programme: Programme, all_kinds: bool) -> None:
    """Print each story in full. Each run of the other kinds takes one line, unless asked."""
    for are_stories, stretch in programme.stretches:
        if are_stories or all_kinds:
            for story in stretch:
                print_story(console, story)
        else:
            console.print(Text(f"({folded(stretch)})", "dim"), end="\n\n")


def print_story(console: Console, story: ShownStory) -> None:
    """Print one story in full: its transcript with the summary marked, or else its summary."""
    row = story.row
    print_story_heading(console, story)
    if row.get("title"):
        print_wrapped(console, Text("  "), Text(one_line(story.title), "bold"))
    if story.notice or not story.transcript:
        _print_lines(console, story.summary, marked=False)
    if story.notice:
        print_wrapped(console, Text("  "), Text(story.notice, "yellow"))
    _print_lines(console, story.transcript, marked=True)
    for detail in (*story.flags, ", ".join(row["keywords"]), story.figures):
        if detail:
            print_wrapped(console, Text("  "), Text(one_line(detail), "dim"))
    console.print()


def print_story_heading(console: Console, story: ShownStory) -> None:
    date, labels = (str(story.date), "cyan"), (_labels(story), "yellow")
    _print_heading(console, date, (story.id, "bold"), (story.source, "dim"), labels)


def print_wrapped(console: Console, margin: Text, text: Text) -> None:
    """Print text after a margin. On a terminal, its further lines are indented as far."""
    if not console.is_terminal:  # many times quicker than rich
        console.file.write(f"{margin.plain}{text.plain.rstrip()}\n")
        return
    room = max(min(console.width, _WIDEST) - margin.cell_len, 10)
    for piece in text.divide(_line_starts(text.plain, room)):
        piece.rstrip()
        console.print(Text.assemble(margin, piece), soft_wrap=True)
        margin = Text(" " * margin.cell_len)


def _line_starts(text: str, room: int) -> list[int]:
    """Return where to break. Chinese breaks anywhere, but no line starts with a closing mark."""
    starts, position, used = [], 0, 0
    for unbroken in _UNBROKEN.findall(text):
        for piece in chop_cells(unbroken, room) if cell_len(unbroken.rstrip()) > room else [unbroken]:
            if used and piece.strip() and used + cell_len(piece.rstrip()) > room:
                starts.append(position)
                used = 0
            position, used = position + len(piece), used + cell_len(piece)
    return starts


def _labels(story: ShownStory) -> str:
    kind = [story.kind] if story.kind != "story" else []
    return " ".join(f"[{label}]" for label in [*kind, *story.row["flags"]])


def _joined(parts: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(Text(one_line(text), style) for text, style in parts if text)


def _print_heading(console: Console, *parts: tuple[str, str]) -> None:
    print_wrapped(console, Text(), _joined(parts))


def _print_lines(console: Console, lines: list[Line], marked: bool) -> None:
    width = max((len(time_code(line.start_s)) for line in lines), default=0)
    for line in lines:
        margin = Text("* " if marked and line.chosen else "  ")
        margin.append(f"{time_code(line.start_s):>{width}}  " if width else "", "green")
        print_wrapped(console, margin, Text(one_line(line.text), "bold" if marked and line.chosen else ""))
