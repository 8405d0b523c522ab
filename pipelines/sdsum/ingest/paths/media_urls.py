"""`--media-url`: the address of a recording's media, made from a template."""

import datetime
import re
import string
from pathlib import PurePosixPath
from urllib.parse import quote

from sdsum.ingest.paths import names
from sdsum_core.errors import UsageError

_FIELDS = ("date", "year", "month", "day", "stem", "name", "folder", "channel", "programme")


class MediaUrl:
    def __init__(self, template: str) -> None:
        self.template = template
        try:
            fields = [part[1:] for part in string.Formatter().parse(template) if part[1] is not None]
        except ValueError as error:
            raise UsageError(f"--media-url {template}: {error}") from None
        for name, layout, conversion in fields:
            if name not in _FIELDS or conversion or (layout and (name != "date" or "{" in layout)):
                known = ", ".join(f"{{{field}}}" for field in _FIELDS)
                raise UsageError(f"--media-url {template}: the fields are {known} and {{date:%Y/%m/%d}}")
        self._fields = {name for name, _, _ in fields}

    def of(self, path: str, date: datetime.date, channel: str | None, programme: str | None) -> str:
        """Return the address for one transcript. In a URL, what is filled in is percent-encoded."""
        file = PurePosixPath(path)
        texts = {"stem": names.stem(path), "name": file.name, "folder": file.parent.name}
        for name, label in (("channel", channel), ("programme", programme)):
            if name in self._fields and not label:
                raise ValueError(
                    f"--media-url needs its {name}; give --{name}, or a rundown with that column"
                )
            texts[name] = label or ""
        # Paths on a disk or in a bucket are stored as they are, and encoded when a link is made.
        if not re.match(r"/|(?!https?:|file:)\w+://", self.template, re.I):
            texts = {name: quote(text, safe="", errors="surrogateescape") for name, text in texts.items()}
        return self.template.format(date=date, year=date.year, month=f"{date:%m}", day=f"{date:%d}", **texts)
