"""Parses one JSON value, several in a row, or what Python's `print` makes of them."""

import ast
import json
import re

from sdsum.ingest.formats.fields import Json

# An object, a list of objects, an empty list or a list of strings; but not `[00:01]` or `{25}{50}`.
_OPENING = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*(?:["'}]|$)|(?<=\[)(?:\]\s*$|"[^"]*"\s*(?:,|\]\s*$)))""")
_PYTHON = re.compile(r"\s*(?:\[\s*)*\{\s*'")
_MAX_PYTHON_CHARS = 2 << 20  # parsing it takes a hundred times its size in memory


def is_json(head: str) -> bool:
    return bool(_OPENING.match(head))


def parsed(content: str) -> Json:
    """Return the document. Several values in a row, as in JSON Lines, come as one list."""
    values = _python_values(content) if _PYTHON.match(content) else _json_values(content)
    if len(values) == 1:
        return values[0]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _json_values(content: str) -> list[Json]:
    decoder, values, place = json.JSONDecoder(strict=False), [], 0
    following = re.compile(r"\S")
    try:
        while start := following.search(content, place):
            value, place = decoder.raw_decode(content, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        if not values and not content.lstrip().startswith(("{", "[")):
            raise ValueError("it is not JSON; if it is plain text, end its name in .txt") from None
        raise ValueError(f"line {error.lineno}: its JSON is damaged or cut short ({error.msg})") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply to be a transcript") from None
    return values


def _python_values(content: str) -> list[Json]:
    """Return what `print(result)` wrote, once or on each line."""
    try:
        if len(content) <= _MAX_PYTHON_CHARS:
            lines = re.split(r"\n(?=[\[{])", content.strip())
            return list(map(ast.literal_eval, lines))
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        pass
    raise ValueError(
        "it is a printed Python value, with single quotes, and not JSON; write it with json.dump"
    )
