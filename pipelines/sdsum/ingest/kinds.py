"""The `kind` column of rundowns and sentence rows."""

import unicodedata

from sdsum_core.stories.segments import KINDS

_OTHER_NAMES = {
    "story": "stories news 新闻 新聞",
    "headlines": "headline teaser tease recap 提要",
    "advert": "adverts ad ads advertisement commercial trail trailer promo 广告 廣告",
    "link": "links greeting sign-off ident 串词 串詞",
}
_KINDS = {name: kind for kind in KINDS for name in (kind, *_OTHER_NAMES[kind].split())}


class KindColumn:
    """Reads one table's cells. A column that names no kind at all has another meaning, and is not read."""

    def __init__(self) -> None:
        self._named_a_kind = False
        self._stray = ""

    def read(self, cell: str | None, line: int) -> str | None:
        if cell is None:
            return None
        kind = _KINDS.get(unicodedata.normalize("NFKC", cell).casefold().rstrip("."))
        self._named_a_kind |= bool(kind)
        if not (kind or self._stray):
            self._stray = f"line {line}: kind {cell[:40]!r} is none of {', '.join(KINDS)}"
        if self._named_a_kind and self._stray:
            raise ValueError(f"{self._stray}; write one of those, or rename the column")
        return kind

    @property
    def notes(self) -> list[str]:
        return [f"{self._stray}, so that column is not read"] if self._stray else []
