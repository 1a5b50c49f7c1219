"""Servers that misbehave below HTTP, which the sandbox cannot do."""

import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import pytest


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """One that signs itself, for 127.0.0.1, with its key in the same file."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out certificate"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{command} {names}".split(), cwd=folder, check=True, capture_output=True)
    (folder / "both").write_bytes((folder / "key").read_bytes() + (folder / "certificate").read_bytes())
    return folder / "both"


@contextmanager
def listening(answer, certificate=None):
    """Gives a base URL on loopback, and the list of connections that it gets."""
    connections, stopping = [], threading.Event()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if certificate:
        context.load_cert_chain(certificate)

    def serve():
        while not stopping.is_set():
            with suppress(OSError), listener.accept()[0] as plain:
                connections.append(plain)
                with context.wrap_socket(plain, server_side=True) if certificate else plain as connection:
                    connection.recv(2**16)
                    answer(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.02)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{listener.getsockname()[1]}", connections
        finally:
            stopping.set()
            thread.join()


@pytest.mark.parametrize("is_tls", [False, True])
@pytest.mark.parametrize("opening", [b"X-Slow: ", b"Content-Length: 9999\r\n\r\n"], ids=["headers", "body"])
def test_a_reply_that_trickles_is_cut_at_the_deadline(office, request, monkeypatch, opening, is_tls):
    certificate = request.getfixturevalue("certificate") if is_tls else None
    if certificate:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    finished = []

    def trickle(connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\n" + opening)
        office.clock.sleep(61)
        for _ in range(2000):
            connection.sendall(b"x")
            time.sleep(0.01)
        finished.append(connection)

    with listening(trickle, certificate) as (url, connections):
        office.refuses("deadline", base_url=url, deadline=60)
    assert (len(connections), finished) == (1, [])


def test_a_bad_certificate_is_named_and_not_retried(office, certificate):
    with listening(lambda _: None, certificate) as (url, connections):
        office.refuses(r"certificate of .* is not trusted \(self.signed", base_url=url)
    assert len(connections) == 1


def test_https_to_a_plain_port_is_named_and_not_retried(office):
    with listening(lambda connection: connection.sendall(b"HTTP/1.1 400 Bad\r\n\r\n")) as (url, connections):
        office.refuses("does not speak https", base_url=url.replace("http", "https"))
    assert len(connections) == 1


def test_a_handshake_that_is_dropped_is_an_outage(office):
    with listening(lambda _: None) as (url, connections):
        office.refuses("10 tries did not help", base_url=url.replace("http", "https"))
    assert len(connections) == 10
