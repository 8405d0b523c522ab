"""The chart of hits over time. It is drawn here, since in a template it took half of the page's time."""

import datetime
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from markupsafe import Markup, escape

from sdsum.search.local.snapshot import Period
from sdsum.views.plain import short_date

_WIDEST_BAR = 1 / 40  # of the chart


class Chart(NamedTuple):
    """An SVG's content, on a grid that is one unit wide for each period and 100 high."""

    bars: Markup
    periods: int
    most: int  # hits in a period
    unit: str
    first: str
    last: str

    @classmethod
    def of(cls, periods: Sequence[Period], unit: str, search: str) -> Self:
        """Return the chart. Each bar links to the address `search`, narrowed to its period."""
        most, link = max(period.hits for period in periods), escape(search)
        width, bars = min(0.8, len(periods) * _WIDEST_BAR), []
        for place, (first, last, hits) in enumerate(periods):
            if hits:
                height = 3 + 97 * hits // most  # so that one hit among thousands shows
                bars.append(
                    f'<a href="{link}&amp;since={first}&amp;until={last}" tabindex="-1">'
                    f"<title>{_name(first, unit)}: {hits:,}</title>"
                    f'<rect class="column" x="{place}" width="1" height="100"/>'
                    f'<rect x="{place + (1 - width) / 2:.2f}" y="{100 - height}" '
                    f'width="{width:.2f}" height="{height}"/></a>'
                )
        ends = _name(periods[0].first, unit), _name(periods[-1].first, unit)
        return cls(Markup("".join(bars)), len(periods), most, unit, *ends)


@lru_cache(maxsize=1000)
def _name(date: datetime.date, unit: str) -> str:
    return short_date(date) if unit == "day" else f"{date:%b %Y}" if unit == "month" else str(date.year)
