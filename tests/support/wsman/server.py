"""The listeners of tests/support/windows, which says how they are used."""

import base64
import http.server
import os
import shlex
import signal
import socket
import socketserver
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import login
from shells import Shells, in_background
from soap import Fault, Request

SOAP_TYPE = "application/soap+xml;charset=UTF-8"


class Connection(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()
        self.login = login.Login()

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if (self.server.folder / "booting").exists():
            return self.answer(503)
        if self.path != "/wsman":
            return self.answer(404)
        user, token = self.login.check(self.headers.get("Authorization", ""))
        headers = []
        if token:
            headers.append(("WWW-Authenticate", "Negotiate " + base64.b64encode(token).decode()))
        is_sealed = self.headers["Content-Type"] == login.SEALED_TYPE
        if not user or (body and self.server.needs_encryption and not is_sealed):
            offers = [("WWW-Authenticate", offer) for offer in ("Negotiate", 'Basic realm="WSMAN"')]
            return self.answer(401, offers if user or not token else headers)
        if not body:
            return self.answer(200, headers)
        if not is_sealed and self.headers["Content-Type"] != SOAP_TYPE:
            return self.answer(415)

        request = Request(self.login.unseal(body) if is_sealed else body)
        status, envelope = self.act(user, request)
        is_dropped = self.take_order("drop", request) is not None
        self.close_connection = is_dropped or self.take_order("hang-up", request) is not None
        if not is_dropped:
            headers.append(("Content-Type", login.SEALED_TYPE if is_sealed else SOAP_TYPE))
            self.answer(status, headers, self.login.seal(envelope) if is_sealed else envelope)
        if self.close_connection:
            self.request.shutdown(socket.SHUT_RDWR)
            self.note("Closed")

    def act(self, user, request):
        try:
            request.check()
            if user.lower() != login.USER.lower():
                raise Fault("access-denied")
            if fault := self.take_order("fail", request):
                raise Fault(fault)
            if request.size > 100_000 and self.take_order("damage", request) is not None:
                damage(request.body("rsp:Send/rsp:Stream"))
            body = self.server.shells.act(request)
        except Fault as fault:
            self.note(f"{request.action} {fault.name}")
            return 500, request.answer(fault.body())
        self.note(request.action)
        return 200, request.answer(body)

    def take_order(self, kind, request):
        order = self.server.folder / f"{kind}-{request.action}"
        try:
            text = order.read_text().strip()
            order.unlink()
        except FileNotFoundError:
            return None
        return text

    def note(self, line):
        with open(self.server.folder / "log", "a") as log:
            log.write(line + "\n")

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def damage(stream):
    data = bytearray(base64.b64decode(stream.text))
    data[5000] = ord("B" if data[5000] == ord("A") else "A")
    stream.text = base64.b64encode(data).decode()


class Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, folder, shells, tls=None, needs_encryption=False):
        super().__init__(("127.0.0.1", 0), Connection)
        self.folder, self.shells = folder, shells
        self.tls, self.needs_encryption = tls, needs_encryption
        self.port = str(self.server_address[1])
        in_background(self.serve_forever)

    def handle_error(self, request, address):
        # A client may hang up at any time, as it does when it distrusts the certificate.
        if not isinstance(sys.exc_info()[1], (ConnectionError, ssl.SSLError)):
            super().handle_error(request, address)


def make_certificate(folder):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=stand-in"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "ca.pem", folder / "key.pem")
    return tls


def make_shells(folder):
    for name in ("bin", "home", "temp"):
        (folder / name).mkdir()
    programs = {
        "powershell": [os.environ["POWERSHELL"]],
        "cmd": [sys.executable, "-B", str(Path(__file__).resolve().with_name("cmd_exe.py"))],
    }
    for name, argv in programs.items():
        for program in (folder / "bin" / name, folder / "bin" / f"{name}.exe"):
            program.write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
            program.chmod(0o755)
    environment = {
        **os.environ,
        **dict.fromkeys(["HOME", "USERPROFILE"], str(folder / "home")),
        **dict.fromkeys(["TEMP", "TMP", "TMPDIR"], str(folder / "temp")),
        **dict.fromkeys(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder)),
        "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "TERM": "dumb",
        "NO_COLOR": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_EnableDiagnostics": "0",
    }
    return Shells(folder / "home", environment)


def serve_beside(command, folder):
    (folder / "log").touch()
    (folder / "password").write_text(login.PASSWORD + "\n")
    (folder / "accounts").write_text(login.accounts())
    shells = make_shells(folder)
    environment = {
        **os.environ,
        "no_proxy": "127.0.0.1,localhost",
        "WINDOWS": str(folder),
        "WINRM_USER": login.USER,
        "WINRM_PASSWORD": login.PASSWORD,
        "WINRM_HTTPS_PORT": Listener(folder, shells, tls=make_certificate(folder)).port,
        "WINRM_HTTP_PORT": Listener(folder, shells).port,
        "WINRM_STRICT_PORT": Listener(folder, shells, needs_encryption=True).port,
    }
    os.environ["NTLM_USER_FILE"] = str(folder / "accounts")
    try:
        return subprocess.run(command, env=environment).returncode
    finally:
        shells.end_all()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with tempfile.TemporaryDirectory(prefix="windows-") as made:
        sys.exit(serve_beside(sys.argv[1:], Path(made)))
