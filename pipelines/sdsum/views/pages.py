"""Self-contained web pages. A template extends `base.html`, which has the styles and forbids all script."""

import jinja2

from sdsum.console import counted
from sdsum.views.plain import time_code

_TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader(name) for name in ("sdsum.views", "sdsum.views.evaluation")]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(counted=counted, time_code=time_code)


def template(name: str) -> jinja2.Template:
    return _TEMPLATES.get_template(name)
