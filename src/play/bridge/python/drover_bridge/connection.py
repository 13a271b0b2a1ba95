"""Gives an action drover's connection to its host, in the shape of one of Ansible's."""

from __future__ import annotations

import os
from typing import Any

from ansible.playbook.play_context import PlayContext
from ansible.plugins.loader import connection_loader

from .channel import ask


def as_bytes(text: str) -> bytes:
    return str.encode(text, errors="surrogateescape")


def run_on_host(
    cmd: str, in_data: bytes | None = None, sudoable: bool = True
) -> tuple[int, bytes, bytes]:
    """Everything runs as the task's user, since drover has become that user already."""
    answer = ask("execute", command=cmd, input=in_data or "")
    return answer["status"], as_bytes(answer["output"]), as_bytes(answer["error"])


def play_context_of(route: dict[str, Any], become: dict[str, str] | None) -> PlayContext:
    context = PlayContext()
    context.connection = route["type"]
    context.remote_addr = route["address"]
    context.port = route["port"]
    context.remote_user = route["user"]
    context.private_key_file = route["private_key_file"]
    context.executable = route["shell"] or context.executable
    context.become = become is not None
    if become:
        context.become_method = become["method"]
        context.become_user = become["user"]
    return context


def open_connection(context: PlayContext, route: dict[str, Any]) -> Any:
    """The real plugin, so that an action can read its options. It never connects."""
    connection = connection_loader.get(route["type"], context, None)
    user = context.become_user if context.become else route["user"]
    options = {
        "ansible_host": route["address"],
        "ansible_port": route["port"],
        "ansible_user": user,  # Whose home "~" is.
        "ansible_private_key_file": route["private_key_file"],
        "ansible_ssh_extra_args": route["ssh_arguments"],
        "ansible_pipelining": True,
    }
    connection.set_options(var_options={key: value for key, value in options.items() if value})
    # Another user may have no home to write to.
    is_unprivileged = context.become and user != "root"
    connection._shell.set_options(
        var_options={
            "ansible_remote_tmp": "/var/tmp" if is_unprivileged else route["remote_tmp"],
            "ansible_async_dir": route["async_dir"],
        }
    )

    connection._connected = True
    connection._connect = lambda: connection
    connection.close = lambda: None
    connection.reset = lambda: ask("reset")
    connection.exec_command = run_on_host
    connection.put_file = lambda in_path, out_path: ask(
        "put", local=os.path.abspath(in_path), remote=out_path
    )
    connection.fetch_file = lambda in_path, out_path: ask(
        "fetch", remote=in_path, local=os.path.abspath(out_path)
    )
    return connection
