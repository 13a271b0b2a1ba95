"""A ProxyCommand for ssh that delays each direction by half of $ROUND_TRIP_MS."""

import os
import queue
import socket
import sys
import threading
import time

DELAY = int(os.environ["ROUND_TRIP_MS"]) / 2000


def take(source: int, waiting: queue.SimpleQueue[tuple[float, bytes]]) -> None:
    while piece := os.read(source, 65536):
        waiting.put((time.monotonic() + DELAY, piece))
    waiting.put((time.monotonic(), b""))


def carry(source: int, sink: int) -> None:
    """Pieces are delayed side by side, so that the link is slow and not narrow."""
    waiting: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
    threading.Thread(target=take, args=[source, waiting], daemon=True).start()
    with open(sink, "wb", closefd=False) as output:
        for due, piece in iter(waiting.get, None):
            if not piece:
                os._exit(0)
            time.sleep(max(due - time.monotonic(), 0))
            output.write(piece)
            output.flush()


host = socket.create_connection((sys.argv[1], int(sys.argv[2])))
host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
threading.Thread(target=carry, args=[sys.stdin.fileno(), host.fileno()], daemon=True).start()
carry(host.fileno(), sys.stdout.fileno())
