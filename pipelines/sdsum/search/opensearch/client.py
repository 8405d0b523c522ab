"""An opensearch-py client with sdsum's rules for logins, TLS and retries, and its faults in plain words."""

import base64
import ipaddress
import os
import ssl
import time
from typing import Any

import opensearchpy
from urllib3.exceptions import LocationParseError, NewConnectionError
from urllib3.util import Url, parse_url

from sdsum.console import printable
from sdsum_core.errors import SdsumError, UsageError

USERNAME, PASSWORD, CA_CERTS = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD", "OPENSEARCH_CA_CERTS"

BUSY = frozenset({429, 502, 503, 504})
_CONNECTION_RETRIES = 2
_TIMEOUT_S = 120
_NOT_OPENSEARCH = "is not OpenSearch's; check the address and the port"


class ServerError(SdsumError):
    """The server refused a request. `kind` is its name for the fault."""

    def __init__(self, message: str, status: int, kind: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class Client(opensearchpy.OpenSearch):
    """It follows no redirect, always verifies certificates, and raises SdsumError for every fault."""

    def __init__(self, url: str, retries: int = 8) -> None:
        parts = _checked_url(url)
        self.url, self.retries = parts.url.rstrip("/"), retries
        secure = parts.scheme == "https"
        host = {
            "host": (parts.host or "").strip("[]"),
            "port": parts.port or (443 if secure else 80),
            "url_prefix": (parts.path or "").strip("/"),
            "use_ssl": secure,
            "ssl_context": _tls() if secure else None,
            "headers": {"accept-encoding": "gzip", **login_headers(self.url)},
            "timeout": _TIMEOUT_S,
        }
        super().__init__([host], transport_class=_PatientTransport, max_retries=0)
        self.transport.client = self  # type: ignore[attr-defined]


class _PatientTransport(opensearchpy.Transport):
    """opensearch-py's own retries follow each other with no pause. All our requests are safe to repeat."""

    client: Client

    def perform_request(self, method: str, url: str, *args: Any, **kwargs: Any) -> Any:
        attempt = 0
        while True:
            try:
                answer = super().perform_request(method, url, *args, **kwargs)
            except opensearchpy.SerializationError, AttributeError:  # not JSON, or not an object
                answer = None
            except opensearchpy.TransportError as error:
                if attempt >= self._retries_for(error):
                    raise _explained(self.client.url, error) from error
                pause(attempt)
                attempt += 1
                continue
            # These answers always have the field that their path ends in.
            expected = {"_search": "hits", "_bulk": "items", "_refresh": "_shards"}.get(url.split("/")[-1])
            if not isinstance(answer, dict) or (expected and expected not in answer):
                raise SdsumError(f"{self.client.url}: the answer {_NOT_OPENSEARCH}")
            return answer

    def _retries_for(self, error: opensearchpy.TransportError) -> int:
        if isinstance(error, opensearchpy.ConnectionError):
            return 0 if isinstance(error, opensearchpy.SSLError) else _CONNECTION_RETRIES
        return self.client.retries if error.status_code in BUSY else 0


def pause(attempt: int) -> None:
    """Wait before another try. Eight such pauses take about 90 s."""
    time.sleep(min(0.5 * 2**attempt, 30))


def explain(error: object) -> str:
    """Return an OpenSearch error object as one line."""
    if not isinstance(error, dict):
        return ""
    cause = (error.get("root_cause") or [error])[0]
    return _one_line(f"{cause.get('type')}: {cause.get('reason')}")


def login_headers(url: str) -> dict[str, str]:
    username, password = os.environ.get(USERNAME), os.environ.get(PASSWORD)
    if not username and not password:
        return {}
    if not username or not password:
        raise UsageError(f"set both {USERNAME} and {PASSWORD}, or neither")
    parts = parse_url(url)
    if parts.scheme == "http" and not _is_loopback(parts.host or ""):
        raise UsageError(f"{url}: {PASSWORD} would cross the network unencrypted; use an https:// address")
    # opensearch-py's `http_auth` would send Latin-1, and the server expects UTF-8.
    return {"authorization": "Basic " + base64.b64encode(os.fsencode(f"{username}:{password}")).decode()}


def _checked_url(url: str) -> Url:
    # No message repeats the address, which may hold a password.
    if "@" in url:
        raise UsageError(
            f"--url holds credentials, which other users could see; use {USERNAME} and {PASSWORD}"
        )
    try:
        parts = parse_url(url.strip())
    except LocationParseError:
        parts = Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.query or parts.fragment:
        raise UsageError("--url must be the server's address, such as http://127.0.0.1:9200")
    return parts


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _tls() -> ssl.SSLContext:
    """Trust the system's authorities, not certifi's as opensearch-py would, or else those that are named."""
    file = os.environ.get(CA_CERTS) or None
    try:
        return ssl.create_default_context(cafile=file)
    except OSError as error:
        raise UsageError(f"{CA_CERTS}: {file} is not a readable PEM file ({error})") from error


def _explained(url: str, error: opensearchpy.TransportError) -> SdsumError:
    if isinstance(error, opensearchpy.ConnectionError):
        return SdsumError(f"{url}: {_why_unreachable(error)}")
    status = int(error.status_code)
    details = error.info.get("error") if isinstance(error.info, dict) else None
    if status == 401:
        cause = f"the login was refused; set {USERNAME} and {PASSWORD}"
    elif status in BUSY:
        cause = f"the server is still busy or down ({explain(details) or status}); try again later"
    elif isinstance(details, dict):
        return ServerError(f"{url}: {explain(details)}", status, details.get("type", ""))
    else:
        cause = f"the answer (HTTP {status}) {_NOT_OPENSEARCH}"
    return ServerError(f"{url}: {cause}", status)


def _why_unreachable(error: opensearchpy.ConnectionError) -> str:
    reason = error.info
    if isinstance(error, opensearchpy.SSLError):
        return f"TLS failed ({reason}); check the address, and that {CA_CERTS} names your CA's file"
    if isinstance(reason, NewConnectionError):
        return f"can't connect ({reason.__cause__}); check the address, and that OpenSearch is running"
    return f"no answer ({_one_line(str(reason))}); check the server, and whether it speaks http or https"


def _one_line(text: str) -> str:
    return printable(" ".join(text[:400].split()))
