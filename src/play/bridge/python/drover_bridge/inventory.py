"""Inventory plugins and vars plugins."""

from __future__ import annotations

import functools
import os
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.loader import inventory_loader, vars_loader
from ansible.utils.vars import combine_vars

from . import values
from .finding import missing
from .setting_up import new_loader

# Ansible adds these to each host, and so does drover.
SOURCE_VARIABLES = ("inventory_file", "inventory_dir")


def inventory_from(listing: dict[str, Any]) -> InventoryData:
    inventory = InventoryData()
    for name, variables in listing["hosts"].items():
        inventory.add_host(name)
        inventory.hosts[name].vars.update(variables)
    for name in listing["groups"]:
        inventory.add_group(name)
    for name, group in listing["groups"].items():
        inventory.groups[name].vars.update(group["vars"])
        for host in group["hosts"]:
            inventory.add_host(host, group=name)
        for child in group["children"]:
            inventory.add_child(name, child)
    return inventory


def news_in(variables: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
    """The others keep, in drover, the places where they were written."""
    return {
        name: value
        for name, value in variables.items()
        if name not in SOURCE_VARIABLES and (name not in earlier or earlier[name] is not value)
    }


def listing_of(inventory: InventoryData, earlier: dict[str, Any]) -> dict[str, Any]:
    hosts = {
        name: news_in(host.vars, earlier["hosts"].get(name, {}))
        for name, host in inventory.hosts.items()
    }
    groups = {}
    for name, group in inventory.groups.items():
        variables = news_in(group.vars, earlier["groups"].get(name, {}).get("vars", {}))
        if group.priority != 1:
            variables["ansible_group_priority"] = group.priority
        groups[name] = {
            "vars": variables,
            "hosts": [host.name for host in group.hosts],
            "children": [child.name for child in group.child_groups],
        }
    return {"hosts": hosts, "groups": groups}


def read_inventory(plugin: str, source: str, earlier: dict[str, Any], sources: list[str]) -> Any:
    """Gives a listing, None if the source is another plugin's, or what `finding.missing` does."""
    reader = inventory_loader.get(plugin)
    if reader is None:
        return missing("inventory", plugin)
    if not reader.verify_file(source):
        return None
    inventory = inventory_from(earlier)
    inventory.current_source = source
    inventory.processed_sources = sources
    reader.parse(inventory, new_loader(os.getcwd()), source, cache=True)
    if getattr(reader, "_cache", None) is not None and hasattr(reader, "update_cache_if_changed"):
        reader.update_cache_if_changed()
    return values.encode(listing_of(inventory, earlier), as_variables=True)


@functools.cache
def vars_plugins() -> list[Any]:
    """All but the one for group_vars and host_vars, which drover reads itself."""
    enabled = constants.VARIABLE_PLUGINS_ENABLED
    plugins = [
        plugin
        for plugin in vars_loader.all()
        if not getattr(plugin, "REQUIRES_ENABLED", False) or plugin.matches_name(enabled)
    ]
    for name in enabled:
        plugin = vars_loader.get(name)
        if plugin is None:
            raise AnsibleError(f"vars_plugins_enabled lists '{name}', which is not installed")
        if all(plugin.ansible_name != known.ansible_name for known in plugins):
            plugins.append(plugin)
    return [plugin for plugin in plugins if not plugin.ansible_name.endswith("host_group_vars")]


def read_variables(folder: str, name: str, is_group: bool, own: dict[str, Any]) -> Any:
    entity = Group(name) if is_group else Host(name)
    entity.vars.update(own)
    loader = new_loader(folder)
    variables: dict[str, Any] = {}
    for plugin in vars_plugins():
        variables = combine_vars(variables, plugin.get_vars(loader, folder, [entity]))
    return values.encode(variables, as_variables=True)
