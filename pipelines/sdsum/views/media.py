"""Links that play a story's media from a time code."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.I)
_WEB = re.compile(r"https?://[^/\\]", re.I)
_FILE = re.compile(r"file://(localhost)?(?=/[^/\\])", re.I)
_STRAY_PERCENT = re.compile(r"%(?![0-9a-f]{2})", re.I)
_CLOUD_STORAGE = "https://storage.cloud.google.com/"  # plays a gs:// object for those who may read it


def web_link(media_uri: str | None) -> str | None:
    """Return the address at which a browser gets media from another site; None for any other media."""
    address = (media_uri or "").strip()
    if _WEB.match(address):
        return _quoted(address.partition("#")[0], safe="/:?&=+,;@!$*()[]~")
    return _CLOUD_STORAGE + quote(address.removeprefix("gs://")) if address.startswith("gs://") else None


def local_paths(media_uri: str | None) -> list[str]:
    """Return the paths that local media may have: with its percent escapes decoded, then as it is written."""
    address = (media_uri or "").strip()
    if scheme := _FILE.match(address):
        address = address[scheme.end() :].partition("#")[0]
    elif not address or _SCHEME.match(address) or address.startswith(("//", "\\")):
        return []
    return list(dict.fromkeys([address if _STRAY_PERCENT.search(address) else _decoded(address), address]))


def media_link(media_uri: str | None) -> str | None:
    """Return a link for a page on disk; None if a browser can't play it, or it might do anything else."""
    if paths := local_paths(media_uri):
        path = PurePosixPath(paths[0])
        if path.is_absolute():
            return "file:///" + quote(paths[0].lstrip("/"))
        return quote(paths[0])
    return web_link(media_uri)


def seconds_text(seconds: float) -> str:
    """Return seconds as an address has them: `65.5`."""
    return f"{seconds:.2f}".rstrip("0").rstrip(".")


def _quoted(address: str, safe: str) -> str:
    return quote(_STRAY_PERCENT.sub("%25", address), safe=safe + "%")


def _decoded(path: str) -> str:
    try:
        return unquote(path, errors="strict")
    except UnicodeDecodeError:  # `100%ad.mp3` is a name, not an escape
        return path
