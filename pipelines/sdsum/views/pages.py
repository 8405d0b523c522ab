"""The templates of all web pages. Each extends `base.html`, and whatever it is given stays text."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache

import jinja2
from markupsafe import Markup, escape

from sdsum.console import counted
from sdsum.views.media import seconds_text
from sdsum.views.plain import duration, long_date, short_date, time_code
from sdsum.views.running_order import count_of, folded

_LOADER = jinja2.ChoiceLoader(
    [jinja2.PackageLoader(f"sdsum.views{folder}") for folder in ("", ".evaluation", ".server")]
)
_TEMPLATES = jinja2.Environment(
    loader=_LOADER,
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def template(name: str) -> jinja2.Template:
    return _TEMPLATES.get_template(name)


@cache
def asset(*names: str) -> Markup:
    """Return the text of our own style sheets or scripts, one after the other."""
    return Markup("\n".join(_LOADER.get_source(_TEMPLATES, name)[0] for name in names))


def digest(text: str) -> str:
    """Return the hash by which a Content-Security-Policy allows one script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def marked(text: str, spans: Iterable[tuple[int, int]], element: str = "mark") -> Markup:
    """Return the text as HTML, with each span in an element."""
    pieces, position = [], 0
    for start, end in spans:
        pieces.append(f"{escape(text[position:start])}<{element}>{escape(text[start:end])}</{element}>")
        position = end
    return Markup("".join([*pieces, escape(text[position:])]))


_FILTERS = counted, count_of, digest, duration, folded, long_date, marked, seconds_text, short_date, time_code
_TEMPLATES.filters.update({function.__name__: function for function in _FILTERS})
_TEMPLATES.globals["asset"] = asset
