"""The web application: its routes, its headers, and its pages for errors."""

from collections.abc import Callable
from urllib.parse import quote, unquote, urlsplit

from starlette.applications import Starlette
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.search.local.searcher import Searcher
from sdsum.views.pages import asset, digest, template
from sdsum.views.server.browsing import Browsing, Page, not_found
from sdsum.views.server.media_folder import MediaFolder, media_type
from sdsum.views.server.searching import Searching
from sdsum_core.errors import SdsumError, UsageError

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
    "media-src 'self' https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}
_STYLE, _SCRIPT = asset("base.css", "reading.css", "site.css"), asset("player.js", "site.js")
_ASSETS_VERSION = quote(digest(_STYLE + _SCRIPT)[-12:], safe="")


class _DateInPath(StringConvertor):
    regex = r"\d{4}-\d\d-\d\d"


register_url_convertor("date", _DateInPath())


def application(
    dataset: Dataset, searcher: Searcher, media: MediaFolder | None = None, public_url: str | None = None
) -> Starlette:
    """Return the archive as an ASGI application. It answers under loopback's names, and at `public_url`."""
    browsing = Browsing(dataset, searcher, media)

    def recording(request: Request) -> Response:
        name = request.path_params["name"]
        if media is None or (path := media.file(name)) is None:
            return _rendered(request, not_found("There is no such recording."))
        return FileResponse(path, headers=_HEADERS, media_type=media_type(path))

    routes: list[BaseRoute] = [
        _page("/", browsing.home),
        _page("/search", Searching(dataset, searcher, media).search),
        _page("/calendar", browsing.calendar),
        _page("/{date:date}", browsing.day),
        _page("/story", browsing.story),
        Route("/media/{name:path}", recording),
        _asset("/sdsum.css", _STYLE, "text/css"),
        _asset("/sdsum.js", _SCRIPT, "text/javascript"),
    ]
    public = urlsplit(public_url or "")
    if prefix := unquote(public.path).rstrip("/"):
        # A proxy may pass its path on or take it off, so both are answered.
        with_slash = RedirectResponse(f"./{quote(prefix.rpartition('/')[2])}/")
        routes = [Mount(prefix, Router(routes, redirect_slashes=False)), *routes, Route(prefix, with_slash)]
    host = f"[{public.hostname}]" if ":" in (public.hostname or "") else public.hostname
    hosts = [*_LOOPBACK, *([host.encode("idna").decode()] if host else [])]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
        exception_handlers=dict.fromkeys((HTTPException, SdsumError, OSError, Exception), _problem),
    )
    app.router.redirect_slashes = False  # such a redirect would name the host behind the proxy
    return app


def _page(path: str, page_of: Callable[[Request], Page]) -> Route:
    return Route(path, lambda request: _rendered(request, page_of(request)))


def _asset(path: str, text: str, content_type: str) -> Route:
    headers = _HEADERS | {"Cache-Control": "private, max-age=31536000, immutable"}
    return Route(path, lambda request: Response(text, headers=headers, media_type=content_type))


def _rendered(request: Request, page: Page) -> Response:
    depth = request.scope["path"].removeprefix(request.scope.get("root_path", "")).count("/") - 1
    common = {"root": "../" * depth or "./", "assets_version": _ASSETS_VERSION, "words": ""}
    html = template(page.template).render(common | page.values)
    return HTMLResponse(html.encode(errors="backslashreplace"), page.status, _HEADERS)


def _problem(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(status_code=404):
            return _rendered(request, not_found("There is no page at this address."))
        case HTTPException():
            heading, message, status = error.detail, "The archive can only be read.", error.status_code
        case UsageError():
            heading, message, status = "That can't be shown", str(error), 400
        case SdsumError() | OSError():
            note(f"Error: {error}")
            heading, message, status = "The archive can't be read", str(error), 500
        case _:
            heading, message, status = "Something went wrong", "The server's log has the details.", 500
    page = Page("problem.html", {"heading": heading, "message": message, "date": None}, status)
    return _rendered(request, page)
