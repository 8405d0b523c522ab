import json
import socket
import ssl
import subprocess

import pytest

from sdsum.search.opensearch.client import CA_CERTS, PASSWORD, USERNAME, Client, login_headers
from sdsum_core.errors import UsageError
from tests.helpers.datasets import sdsum

NO_HITS = 200, {"hits": {"hits": []}}
LOGIN = {USERNAME: "Aladdin", PASSWORD: "open sesame"}


def tls_for(folder, name):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), "-addext", f"subjectAltName={name}", *files], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context, str(certificate)


def test_an_unknown_certificate_is_refused_until_its_authority_is_named(serve, tmp_path):
    context, certificate = tls_for(tmp_path, "IP:127.0.0.1")
    server = serve(lambda _: NO_HITS, context)

    refused = sdsum("search", "rain", "--url", server.url, env=LOGIN)
    assert (refused.exit_code, server.requests) == (1, [])
    assert "certificate verify failed" in refused.stderr and CA_CERTS in refused.stderr
    assert sdsum("search", "rain", "--url", server.url, env={CA_CERTS: certificate}).exit_code == 0


def test_a_trusted_certificate_for_another_name_is_refused(serve, tmp_path):
    context, certificate = tls_for(tmp_path, "DNS:other.test")
    server = serve(lambda _: NO_HITS, context)

    result = sdsum("search", "rain", "--url", server.url, env={CA_CERTS: certificate})
    assert (result.exit_code, server.requests) == (1, [])


def test_the_login_comes_from_the_environment_and_is_never_printed(serve):
    server = serve(lambda _: (401, b"Unauthorized: open sesame"))

    result = sdsum("search", "rain", "--url", server.url, env=LOGIN)
    assert server.requests[0][1]["Authorization"] == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="  # RFC 7617
    assert result.exit_code == 1 and PASSWORD in result.stderr
    assert "sesame" not in result.output


def test_a_password_is_sent_as_utf_8(serve):
    server = serve(lambda _: NO_HITS)

    sdsum("search", "rain", "--url", server.url, env={USERNAME: "test", PASSWORD: "123£"})
    assert server.requests[0][1]["Authorization"] == "Basic dGVzdDoxMjPCow=="  # RFC 7617


@pytest.mark.parametrize(
    ("url", "host"),
    [("http://search.test", "http://search.test:80"), ("https://[::1]/os/", "https://[::1]:443")],
)
def test_an_address_without_a_port_means_the_schemes_own(url, host):
    assert Client(url).transport.get_connection().host == host


def test_a_password_in_the_address_is_refused_and_not_repeated(serve):
    server = serve(lambda _: NO_HITS)

    result = sdsum("search", "rain", "--url", server.url.replace("//", "//admin:hunter2@"))
    assert (result.exit_code, server.requests) == (2, [])
    assert "hunter2" not in result.output


def test_a_password_needs_tls_beyond_this_machine(monkeypatch):
    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)

    assert login_headers("http://localhost:9200") == login_headers("https://search.test") != {}
    with pytest.raises(UsageError, match="unencrypted"):
        login_headers("http://search.test")


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(lambda _: NO_HITS)
    server = serve(lambda _: (307, b"", ("Location", elsewhere.url)))

    assert sdsum("search", "rain", "--url", server.url, env=LOGIN).exit_code == 1
    assert elsewhere.requests == []


@pytest.mark.parametrize("answer", [(200, b"<html>"), (404, b"Not found"), (200, {"status": "ok"})])
def test_another_kind_of_server_is_named_as_such(serve, answer):
    result = sdsum("search", "rain", "--url", serve(lambda _: answer).url)
    assert result.exit_code == 1 and "is not OpenSearch's" in result.stderr


def test_a_server_that_is_down_gets_one_line():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = sdsum("search", "rain", "--url", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert result.exit_code == 1 and "can't connect" in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_query_is_sent_as_plain_terms_under_the_servers_prefix(serve):
    server = serve(lambda _: NO_HITS)
    query = 'summary:* OR "}{\\'

    assert sdsum("search", query, "--url", server.url + "/search/", "--json").stdout == "[]\n"
    path, _, body = server.requests[0]
    assert path.startswith("/search/sdsum/_search?")
    assert b'{"term":{"terms.all":"summari*"}}' in body and b"query_string" not in body


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "empty"),
        (["雨" * 1001], "the limit is 1,000"),
        (["rain", "--index", "a/_doc"], "lower-case letters"),
        (["rain", "--index", ""], "lower-case letters"),
        (["rain", "--since", "2024-02-01", "--until", "2024-01-01"], "is after"),
        (["rain", "--date", "01/02/2024"], "could be 2024-01-02 or 2024-02-01"),
    ],
)
def test_a_wrong_search_never_reaches_the_server(serve, arguments, message):
    server = serve(lambda _: NO_HITS)

    result = sdsum("search", *arguments, "--url", server.url)
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.stderr


def test_json_hits_cannot_steer_a_terminal(serve):
    summary = "颱風\x1b[2J\x9b2J"
    answers = iter([(200, {"hits": {"hits": [{"_source": {"summary": summary}, "_score": 2.5}]}}), NO_HITS])
    server = serve(lambda _: next(answers))

    output = sdsum("search", "颱風", "--url", server.url, "--json").stdout
    assert json.loads(output) == [{"summary": summary, "score": 2.5, "moments": []}]
    assert "颱風" in output and output.replace("\n", "").isprintable()
