"""usage: web_server.py FOLDER HTTP_PORT TLS_PORT

Serves FOLDER, and the answers below, on the loopback and on FOLDER/socket. It makes a certificate
for localhost, FOLDER/cert.pem, which it also takes from clients. Once it listens, it prints its
ports, which may be given as 0, and closes its output.
"""

import base64
import gzip
import hashlib
import json
import os
import select
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from collections.abc import Iterable
from http.server import SimpleHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

USER, PASSWORD = "ann", "open sesame"


def md5(*parts: str) -> str:
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def version_string(self) -> str:
        return "test"

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(timestamp or 1e9)

    def answer(self, status: int, body: bytes, headers: Iterable[tuple[str, str]] = ()) -> None:
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def serve(self) -> None:
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query, encoding="latin-1"))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if route := getattr(self, "at_" + url.path.strip("/"), None):
            route()
        elif self.command == "HEAD":
            super().do_HEAD()
        else:
            super().do_GET()

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def do_CONNECT(self) -> None:
        with open("tunnels", "a") as log:
            print(self.path, self.headers["Proxy-Authorization"], file=log)
        port = int(self.path.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while True:
                ready = select.select(list(other), [], [])[0][0]
                if not (piece := ready.recv(65536)):
                    return
                other[ready].sendall(piece)

    def at_echo(self) -> None:
        seen: dict[str, object] = {
            "method": self.command,
            "path": self.path,
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": self.body.decode("latin-1"),
        }
        if isinstance(self.connection, ssl.SSLSocket):
            seen["has_certificate"] = bool(self.connection.getpeercert())
            seen["server_name"] = getattr(self.connection, "asked_for", None)
        body = json.dumps(seen, sort_keys=True).encode()
        self.answer(200, body, [("Content-Type", "application/json")])

    def at_say(self) -> None:
        """The query has the status, the body, and headers."""
        status = int(self.query.pop("status", 200))
        body = self.query.pop("body", "").encode("latin-1")
        if self.query.get("Content-Encoding") == "gzip":
            body = gzip.compress(body, mtime=0)
        self.answer(status, body, self.query.items())

    def at_raw(self) -> None:
        """The query has all the bytes of the answer."""
        self.wfile.write(self.query["bytes"].encode("latin-1"))

    def at_silent(self) -> None:
        self.rfile.read()

    def at_basic(self) -> None:
        token = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers.get("Authorization") == "Basic " + token:
            self.answer(200, b"welcome")
        else:
            self.answer(401, b"who?", [("WWW-Authenticate", 'Basic realm="r"')])

    def at_digest(self) -> None:
        text = self.headers.get("Authorization", "").partition("Digest ")[2]
        got = parse_keqv_list(parse_http_list(text))
        salts = [got.get(name, "") for name in ("nc", "cnonce", "qop")]
        secret, asked = md5(USER, "r, s", PASSWORD), md5(self.command, self.path)
        if got.get("response") == md5(secret, "n", *salts, asked):
            self.answer(200, b"welcome")
        else:
            challenge = 'Digest realm="r, s", nonce="n", qop="auth", opaque="o"'
            self.answer(401, b"who?", [("WWW-Authenticate", challenge)])


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def handle_error(self, *_: object) -> None:
        pass  # Clients hang up on purpose.


def tls_context() -> ssl.SSLContext:
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        " -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem"
    )
    subprocess.run(request.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    context.load_verify_locations("cert.pem")
    context.verify_mode = ssl.CERT_OPTIONAL
    context.sni_callback = lambda stream, name, _: setattr(stream, "asked_for", name)
    return context


def main(folder: str, http_port: str, tls_port: str) -> None:
    os.chdir(folder)
    plain = Server(("127.0.0.1", int(http_port)), Handler)
    secure = Server(("127.0.0.1", int(tls_port)), Handler)
    secure.socket = tls_context().wrap_socket(secure.socket, server_side=True)
    local = socketserver.ThreadingUnixStreamServer("socket", Handler)
    for server in (plain, secure, local):
        threading.Thread(target=server.serve_forever).start()
    print(plain.server_address[1], secure.server_address[1], flush=True)
    os.close(1)
    threading.Event().wait()


main(*sys.argv[1:])
