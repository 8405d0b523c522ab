"""Talking to an OpenSearch server: its address, credentials, TLS, patience, and its faults in plain words."""

import base64
import ipaddress
import json
import os
from typing import Any

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError, MaxRetryError, NewConnectionError, SSLError

from sdsum.views.plain import one_line
from sdsum_core.errors import SdsumError, UsageError

USERNAME, PASSWORD, CA_CERTS = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD", "OPENSEARCH_CA_CERTS"

BUSY = frozenset({429, 502, 503, 504})
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 30


class ServerError(SdsumError):
    """The server answered, and said no. `kind` is its name for the fault."""

    def __init__(self, message: str, status: int, kind: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class Server:
    def __init__(self, url: str, retries: int = 8) -> None:
        self.url = checked_url(url)
        self.retries = retries
        self._headers = {"Accept-Encoding": "gzip", **login_headers(self.url)}
        self._pool = urllib3.PoolManager(
            ca_certs=os.environ.get(CA_CERTS) or None,
            timeout=urllib3.Timeout(connect=10, read=120),
            retries=urllib3.Retry(
                total=retries,
                connect=2,
                read=2,
                other=0,
                allowed_methods=None,  # every request that we make is safe to repeat
                status_forcelist=BUSY,
                backoff_factor=FIRST_PAUSE_S,
                backoff_max=LONGEST_PAUSE_S,
                raise_on_status=False,
            ),
        )

    def call(
        self, method: str, path: str, body: dict[str, Any] | bytes | None = None, expect: str | None = None
    ) -> dict[str, Any]:
        """The JSON answer, which must have the key `expect`. A body of bytes is lines of JSON."""
        content_type = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        try:
            response = self._pool.request(
                method,
                self.url + path,
                body=json.dumps(body).encode() if isinstance(body, dict) else body,
                headers={**self._headers, "Content-Type": content_type},
                redirect=False,  # credentials and summaries go only where the user said
            )
        except HTTPError as error:
            raise SdsumError(f"{self.url}: {_unreachable(error)}") from error
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.status < 300 and isinstance(answer, dict) and (expect is None or expect in answer):
            return answer
        raise self._refusal(response.status, answer)

    def search(self, index_path: str, request: dict[str, Any]) -> dict[str, Any]:
        """Fails rather than answer from only those shards that are up."""
        return self.call("POST", f"{index_path}/_search?allow_partial_search_results=false", request, "hits")

    def _refusal(self, status: int, answer: object) -> ServerError:
        error = answer.get("error") if isinstance(answer, dict) else None
        if status == 401:
            cause = f"the login was refused; set {USERNAME} and {PASSWORD}"
        elif status in BUSY:
            cause = f"the server is still busy or down ({explain(error) or status}); try again later"
        elif isinstance(error, dict):
            return ServerError(f"{self.url}: {explain(error)}", status, error.get("type", ""))
        else:
            cause = f"the answer (HTTP {status}) is not OpenSearch's; check the address and the port"
        return ServerError(f"{self.url}: {cause}", status)


def explain(error: object) -> str:
    """An OpenSearch error object in one line."""
    if not isinstance(error, dict):
        return ""
    cause = (error.get("root_cause") or [error])[0]
    return one_line(f"{cause.get('type')}: {cause.get('reason')}"[:400])


def checked_url(url: str) -> str:
    # No message repeats the address, which may hold a password.
    if "@" in url:
        raise UsageError(
            f"--url holds credentials, which other users could see; use {USERNAME} and {PASSWORD}"
        )
    try:
        parts = urllib3.util.parse_url(url.strip())
    except LocationParseError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.query or parts.fragment:
        raise UsageError("--url must be the server's address, such as http://127.0.0.1:9200")
    return parts.url.rstrip("/")


def login_headers(url: str) -> dict[str, str]:
    username, password = os.environ.get(USERNAME), os.environ.get(PASSWORD)
    if not username and not password:
        return {}
    if not username or not password:
        raise UsageError(f"set both {USERNAME} and {PASSWORD}, or neither")
    parts = urllib3.util.parse_url(url)
    if parts.scheme == "http" and not _is_loopback(parts.host or ""):
        raise UsageError(f"{url}: {PASSWORD} would cross the network unencrypted; use an https:// address")
    return {"Authorization": "Basic " + base64.b64encode(os.fsencode(f"{username}:{password}")).decode()}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _unreachable(error: HTTPError) -> str:
    reason = error.reason if isinstance(error, MaxRetryError) else error
    if isinstance(reason, SSLError):
        return f"TLS failed ({reason}); check the address, and that {CA_CERTS} names your CA's file"
    if isinstance(reason, NewConnectionError):
        return f"can't connect ({reason.__cause__}); check the address, and that OpenSearch is running"
    return f"no answer ({one_line(str(reason))}); check the server, and whether it speaks http or https"
