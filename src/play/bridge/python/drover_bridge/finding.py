"""Says which plugins there are. The server runs this, so its workers inherit what it loads."""

from __future__ import annotations

import functools
import importlib
import os
import runpy
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader
from ansible.utils.collection_loader._collection_finder import _get_collection_metadata
from ansible.utils.plugin_docs import get_docstring

from . import actions

LOADERS = {
    "filter": loader.filter_loader,
    "test": loader.test_loader,
    "lookup": loader.lookup_loader,
}


def collection_folder(name: str) -> str | None:
    try:
        return str(importlib.import_module("ansible_collections." + name).__path__[0])
    except ImportError:
        return None


def missing(kind: str, name: str) -> dict[str, Any]:
    """Names the collection that is not installed, also where an old short name leads to one."""
    if "." not in name or name.startswith(("ansible.builtin.", "ansible.legacy.")):
        routes = _get_collection_metadata("ansible.builtin")["plugin_routing"]
        name = routes.get(kind, {}).get(name.split(".")[-1], {}).get("redirect", "")
    collection = ".".join(name.split(".")[:2])
    is_lacking = name.count(".") >= 2 and collection_folder(collection) is None
    return {"missing_collection": collection if is_lacking else ""}


@functools.cache
def obstacle_to_loading(file: Path) -> str:
    try:
        runpy.run_path(str(file))
    except Exception as error:
        return f"{file} ({error})"
    return ""


def unloadable_files(kind: str) -> list[str]:
    """The user's own files of filters or tests that Ansible skips. Any name may be in one."""
    builtin = Path(loader.__file__).parent
    folders = [Path(folder) for folder in LOADERS[kind].print_paths().split(os.pathsep)]
    own = [folder for folder in folders if not folder.is_relative_to(builtin)]
    files = [file for folder in own for file in sorted(folder.glob("[!_]*.py"))]
    return [obstacle for obstacle in map(obstacle_to_loading, files) if obstacle]


def find_module(name: str, collections: list[str]) -> dict[str, Any]:
    for source in (loader.module_loader, loader.action_loader):
        found = source.find_plugin_with_context(name, collection_list=collections or None)
        if found.resolved:
            actions.load_ahead(name, collections)
            return {"name": found.resolved_fqcn}
    return missing("modules", found.redirect_list[-1] if found.redirect_list else name)


def find(kind: str, name: str, collections: list[str]) -> dict[str, Any]:
    if kind == "module":
        return find_module(name, collections)
    try:
        if kind == "lookup":
            plugin = LOADERS[kind].get(name, class_only=True)
            resolved = plugin and LOADERS[kind].find_plugin_with_context(name).resolved_fqcn
        else:
            plugin = LOADERS[kind].get(name)
            resolved = plugin and plugin.ansible_name
    except KeyError:
        resolved = None
    if resolved:
        return {"name": resolved}
    may_be_own = kind != "lookup" and "." not in name.removeprefix("ansible.legacy.")
    return {**missing(kind, name), "unloadable": unloadable_files(kind) if may_be_own else []}


def options_of_module(name: str, collections: list[str]) -> list[str] | None:
    """With their aliases. None if its documentation does not tell."""
    found = loader.module_loader.find_plugin_with_context(name, collection_list=collections or None)
    if not found.resolved:
        return None
    try:
        documentation = get_docstring(
            found.plugin_resolved_path,
            loader.fragment_loader,
            collection_name=found.plugin_resolved_collection or None,
            is_module=True,
        )[0]
    except AnsibleError:
        return None
    options = (documentation or {}).get("options")
    if not options:
        return None
    return [known for key, option in options.items() for known in (key, *option.get("aliases", []))]


def full_name(name: str, collection: str) -> str:
    return name if name.count(".") >= 2 else f"{collection}.{name}"


def members_of_group(group: str, seen: set[str]) -> set[str]:
    if group in seen:
        return set()
    seen.add(group)
    collection, _, short = group.rpartition(".")
    if collection_folder(collection) is None:
        return set()
    members = set()
    for entry in _get_collection_metadata(collection).get("action_groups", {}).get(short, []):
        if isinstance(entry, str):
            members.add(full_name(entry, collection))
            continue
        others = entry.get("metadata", {}).get("extend_group", [])
        for other in [others] if isinstance(others, str) else others:
            members |= members_of_group(full_name(other, collection), seen)
    return members


def defaults_apply(key: str, module: str, collections: list[str]) -> bool:
    """Whether a key of `module_defaults` means this module, given by its full name."""
    if key.startswith("group/"):
        group = full_name(key.removeprefix("group/"), "ansible.builtin")
        return module in members_of_group(group, set())
    return find_module(key, collections).get("name") == module
