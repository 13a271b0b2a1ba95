"""The shop: it counts each visit in Redis, and says which unit served it."""

import argparse
import logging
import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer

import redis


class Shop(ThreadingHTTPServer):
    request_queue_size = 128
    daemon_threads = False  # So that closing waits for the visits that are under way.

    def __init__(self, options):
        super().__init__((options.host, options.port), Visit)
        self.name = options.name
        self.database = redis.Redis(
            host=options.redis_host,
            port=options.redis_port,
            password=options.redis_password_file.read_text(),
            socket_timeout=5,
        )

    def server_bind(self):
        # HTTPServer would look up its own name here, and wait if no name server answers.
        TCPServer.server_bind(self)

    def handle_error(self, request, client_address):
        # A health check hangs up as soon as it has seen the status.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class Visit(BaseHTTPRequestHandler):
    server: Shop
    timeout = 5

    def do_GET(self):
        if self.path == "/health":
            self.reply(200, "well")
        elif self.path.partition("?")[0] == "/":
            self.count()
        else:
            self.reply(404, "no such page")

    def count(self):
        try:
            visit = self.server.database.incr("visits")
        except redis.RedisError as error:
            logging.error("cannot count a visit: %s", error)
            self.reply(503, "the database does not answer")
            return
        text = f"visit {visit} served by {self.server.name}"
        logging.info(text)
        self.reply(200, text)

    def reply(self, status, text):
        body = f"{text}\n".encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code="-", size="-"):
        """Visits are logged as they are counted, and health checks not at all."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True)
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", required=True, type=int)
    parser.add_argument("--redis-host", required=True)
    parser.add_argument("--redis-port", required=True, type=int)
    parser.add_argument("--redis-password-file", required=True, type=Path)
    parser.add_argument("--log", required=True)
    options = parser.parse_args()
    logging.basicConfig(filename=options.log, level=logging.INFO, format="%(asctime)s %(message)s")
    with Shop(options) as shop:
        # shutdown() waits for the loop, which runs in this thread.
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=shop.shutdown).start())
        shop.serve_forever(poll_interval=0.1)


if __name__ == "__main__":
    main()
