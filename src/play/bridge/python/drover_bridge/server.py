"""The long-lived process. It finds and loads plugins, and forks the workers that run them."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import socket

from ansible import constants

from . import finding, setting_up, templating, workers
from .channel import Channel, Handlers, Hangup


def find(kind: str, name: str, collections: list[str]) -> object:
    found = finding.find(kind, name, collections)
    if kind in ("filter", "test") and "name" in found:
        templating.plugin_named(kind, name)
    if kind != "module":
        # The workers inherit what making one imports.
        templating.bare_templar(".")
    return found


HANDLERS: Handlers = {
    "greet": setting_up.set_up,
    "add_folders": setting_up.add_folders,
    "find": find,
    "options_of_module": finding.options_of_module,
    "collection_folder": finding.collection_folder,
    "defaults_apply": finding.defaults_apply,
    "start_worker": workers.start_worker,
}


def take_socket() -> socket.socket:
    """Moves it off standard input, where a plugin's programs would read it."""
    link = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return link


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Workers need no reaping.
    with contextlib.suppress(Hangup):
        Channel(take_socket(), HANDLERS).serve()
    shutil.rmtree(constants.DEFAULT_LOCAL_TMP, ignore_errors=True)
    os._exit(0)  # drover waits for this, and Python's own ending is slow.
