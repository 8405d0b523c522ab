"""Links that play a story's media from a time code."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.I)
_WEB_OR_LOCAL = re.compile(r"https?://[^/\\]|file:///[^/\\]", re.I)
_CLOUD_STORAGE = "https://storage.cloud.google.com/"  # plays a gs:// object for those who may read it


def media_link(media_uri: str | None, start_s: float | None = None) -> str | None:
    """None for an address that a browser can't play, or that might do anything else."""
    address = (media_uri or "").strip()
    if _WEB_OR_LOCAL.match(address):
        link = quote(address.partition("#")[0], safe="%/:?&=+,;@!$*()[]~")
    elif address.startswith("gs://"):
        link = _CLOUD_STORAGE + quote(address.removeprefix("gs://"))
    elif address and not _SCHEME.match(address) and not address.startswith(("//", "\\")):
        path = PurePosixPath(address)
        link = path.as_uri() if path.is_absolute() else quote(address)
    else:
        return None
    return link if start_s is None else f"{link}#t={start_s:.2f}".rstrip("0").rstrip(".")
