import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import click

from sdsum.console import note, printable
from sdsum_core.errors import UsageError

_SECONDS_TO_STOP = 1  # a player holds its connection open for as long as it plays


def _web_address(given: str) -> str:
    parts = urlsplit(given)
    host = (parts.hostname or "").encode("idna")
    if parts.scheme not in ("http", "https") or not host or set("*{}@?#") & set(given):
        raise ValueError("give the address that readers open, such as https://example.org/archive/")
    return given


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@click.option(
    "--media",
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    help="Play local recordings from this folder. A relative media_uri starts here.",
)
@click.option(
    "--public-url", type=_web_address, metavar="URL", help="The address of a proxy in front of this server."
)
def serve(folder: str, port: int, media: str | None, public_url: str | None) -> None:
    """Search, read and play DIR in a browser. The server is read-only, and listens on this machine alone."""
    import uvicorn

    from sdsum.dataset.layout import Dataset
    from sdsum.search.local.searcher import Searcher
    from sdsum.views.server.app import application
    from sdsum.views.server.media_folder import MediaFolder

    dataset = Dataset.open(folder)
    searcher = Searcher(dataset)
    app = application(dataset, searcher, MediaFolder(media) if media else None, public_url)
    config = uvicorn.Config(  # its own log_config would close every logging handler of the process
        app, log_config=None, log_level="warning", ws="none", timeout_graceful_shutdown=_SECONDS_TO_STOP
    )
    with _listener(port) as listener, searcher.refreshing(), suppress(KeyboardInterrupt):
        for fault in searcher.current().report.faults:
            note(f"Not searched: {fault}")
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        click.echo(printable(f"Serving {dataset.root} at {address} until Ctrl-C."))
        uvicorn.Server(config).run([listener])


def _listener(port: int) -> socket.socket:
    """Return a listening socket. Opened before the index is built, it makes a busy port fail at once."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"port {port}: {os.strerror(error.errno or 0)}; give another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each page's body waits 40 ms
    return listener
