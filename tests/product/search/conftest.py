import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sdsum.search.opensearch.client import CA_CERTS, PASSWORD, USERNAME


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        status, answer, *headers = self.server.answer(body)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(content)), ("Content-Type", "application/json"), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True, scope="module")
def caches(tmp_path_factory):
    """Local indexes go here, not into the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """No login from the developer's shell, and pauses that are recorded instead of taken."""
    for name in (USERNAME, PASSWORD, CA_CERTS):
        monkeypatch.delenv(name, raising=False)
    taken = []
    monkeypatch.setattr("time.sleep", taken.append)
    return taken


@pytest.fixture
def serve():
    """Starts a server on loopback that gives `answer(body)`: a status, a body and any headers."""
    with ExitStack() as stack:

        def start(answer, tls=None):
            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Scripted))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.answer, server.requests = answer, []
            server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start
