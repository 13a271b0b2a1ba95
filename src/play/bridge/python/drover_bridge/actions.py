"""Runs one task through its action plugin. For a plain module, that is Ansible's "normal"."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.task import Task
from ansible.plugins import loader as plugin_loader
from ansible.template import Templar

from . import values, versions
from .connection import open_connection, play_context_of
from .setting_up import new_loader
from .variables import complete_variables


def action_for(module: str, collections: list[str]) -> tuple[str, list[str] | None]:
    search = collections or None
    found = plugin_loader.module_loader.find_plugin_with_context(module, collection_list=search)
    if found.resolved and found.action_plugin:
        return found.action_plugin, search
    if plugin_loader.action_loader.has_plugin(module, collection_list=search):
        return module, search
    return "ansible.legacy.normal", None


def load_ahead(module: str, collections: list[str]) -> None:
    """What is loaded before the fork is loaded once, and not for each host."""
    name, search = action_for(module, collections)
    plugin_loader.action_loader.get(name, class_only=True, collection_list=search)
    for connection in ("ssh", "local"):
        plugin_loader.connection_loader.get(connection, class_only=True)
    plugin_loader.shell_loader.get("sh")


def make_task(fields: dict[str, Any], variables: dict[str, Any]) -> Task:
    role = None
    if "role_path" in variables:
        role = Role()
        role._role_path = variables["role_path"]
        role._role_name = variables.get("role_name")
        role._role_collection = variables.get("ansible_collection_name")
    task = Task(block=Block(play=Play()), role=role)
    for name, value in fields.items():
        setattr(task, name, value)
    task.collections = task.collections or None
    task.squash()  # Its fields are final, and no longer worked out from its block's at each read.
    task.get_search_path = lambda: list(variables.get("ansible_search_path", []))
    return task


def add_connection_variables(variables: dict[str, Any], route: dict[str, Any]) -> None:
    variables.setdefault("ansible_facts", {})
    if versions.VERSION < (2, 17):
        # drover's facts name the newest Python, which may be too new for this Ansible.
        variables["ansible_facts"].pop("discovered_interpreter_python", None)
    variables["ansible_connection"] = route["type"]
    for name, key in (
        ("ansible_host", "address"),
        ("ansible_port", "port"),
        ("ansible_user", "user"),
    ):
        if route[key]:
            variables[name] = route[key]


def tidy_result(result: Any) -> dict[str, Any]:
    if not isinstance(result, dict):
        raise AnsibleError(f"the action gave a {type(result).__name__}, and no dict")
    notices = [*(result.get("warnings") or []), *(result.pop("deprecations", None) or [])]
    if notices:
        result["warnings"] = [versions.text_of_notice(notice) for notice in notices]
    if not isinstance(result.get("exception"), str):
        result.pop("exception", None)
    return result


def run_action(
    task: dict[str, Any],
    route: dict[str, Any],
    become: dict[str, str] | None,
    variables: dict[str, Any],
    delegate_variables: dict[str, Any] | None,
    base: str,
) -> Any:
    os.setpgid(0, 0)  # So that what it starts here can be stopped with it.
    loader = new_loader(base)
    if delegate_variables is None:
        add_connection_variables(variables, route)
    else:
        add_connection_variables(delegate_variables, route)
        variables["ansible_delegated_vars"] = {task["delegate_to"]: delegate_variables}
    complete_variables(variables, loader)

    context = play_context_of(route, become)
    context.check_mode, context.diff, context.no_log = (
        task[key] for key in ("check_mode", "diff", "no_log")
    )
    made = make_task(task, variables)
    made.set_loader(loader)
    name, search = action_for(task["action"], task["collections"])
    action = plugin_loader.action_loader.get(
        name,
        task=made,
        connection=open_connection(context, route),
        play_context=context,
        loader=loader,
        templar=Templar(loader=loader, variables=variables),
        shared_loader_obj=plugin_loader,
        collection_list=search,
    )
    try:
        result = action.run(task_vars=variables)
    except Exception as error:
        result = versions.result_of_failure(error)
        if result is None:
            action.cleanup()
            raise
    finally:
        loader.cleanup_all_tmp_files()
    action.cleanup()
    return values.encode(tidy_result(result))
