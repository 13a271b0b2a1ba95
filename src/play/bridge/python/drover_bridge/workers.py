"""Plugins run in forks of the server, so that what one task leaves behind no other task finds."""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import socket
import threading
import time
import traceback
from types import FrameType
from typing import NoReturn

from . import actions, inventory, templating
from .channel import Channel, Handlers, Hangup

SECONDS_TO_STOP = 2

HANDLERS: Handlers = {
    "apply": templating.apply,
    "look_up": templating.look_up,
    "run_action": actions.run_action,
    "read_inventory": inventory.read_inventory,
    "read_variables": inventory.read_variables,
}


def raise_hangup(_number: int, _frame: FrameType | None) -> None:
    raise Hangup


def stop_at_hangup(channel: Channel) -> None:
    """A busy worker does not read its socket. It unwinds, since it may hold a shared lock."""
    watch = select.poll()
    watch.register(channel.link, select.POLLRDHUP)
    watch.poll()
    if channel.answers_owed == 0:
        return
    if os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGTERM)
    else:
        os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_STOP)
    os._exit(1)


def work(link: socket.socket) -> NoReturn:
    try:
        with contextlib.suppress(Hangup):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, raise_hangup)
            signal.signal(signal.SIGINT, raise_hangup)
            channel = Channel(link, HANDLERS)
            threading.Thread(target=stop_at_hangup, args=(channel,), daemon=True).start()
            channel.serve()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def start_worker() -> None:
    """Its socket follows the request."""
    server = Channel.current.link
    _, (descriptor,), _, _ = socket.recv_fds(server, 1, 1)
    os.set_inheritable(descriptor, False)
    with socket.socket(fileno=descriptor) as link:
        gc.freeze()  # Or each worker's collector would copy all of the server's pages.
        if os.fork() == 0:
            server.close()
            work(link)
