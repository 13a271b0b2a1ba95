"""A task's variables, in the two forms that plugins expect."""

from __future__ import annotations

import functools
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.vars.hostvars import HostVars

from . import versions
from .channel import ask

OMIT = "__omit_place_holder__" + secrets.token_hex(20)


class Hosts:
    """What Ansible's `hostvars` needs of an inventory and of a variable manager."""

    def __init__(self) -> None:
        self.fetched: dict[str, dict[str, Any] | None] = {}

    @functools.cached_property
    def hosts(self) -> list[str]:
        return list(EvaluatedVariables()["groups"]["all"])

    def get_host(self, name: str) -> str | None:
        if name not in self.fetched:
            self.fetched[name] = ask("written_variables", host=name)
        return None if self.fetched[name] is None else name

    def get_vars(self, host: str, **_what: Any) -> dict[str, Any] | None:
        return self.fetched[host]


def complete_variables(written: dict[str, Any], loader: DataLoader) -> dict[str, Any]:
    """For lookups and actions, which get variables as they were written, and a templar."""
    hosts = Hosts()
    written["hostvars"] = HostVars(hosts, hosts, loader)
    written.setdefault("ansible_facts", {})
    if not versions.MARKS_TRUST:
        written["omit"] = OMIT
    written["vars"] = dict(written)
    return written


class EvaluatedVariables(Mapping[str, Any]):
    """For a filter's context. drover evaluates each variable when it is read."""

    def __init__(self, host: str | None = None) -> None:
        self.host = host
        self.fetched: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> Any:
        if name == "hostvars":
            return EvaluatedHostVars()
        if name == "vars":
            return self
        if name not in self.fetched:
            self.fetched[name] = ask("variable", host=self.host, name=name)
        if not self.fetched[name]:
            raise KeyError(name)
        return self.fetched[name][0]

    def __iter__(self) -> Iterator[str]:
        return iter(ask("variable_names", host=self.host))

    def __len__(self) -> int:
        return len(ask("variable_names", host=self.host))


class EvaluatedHostVars(Mapping[str, EvaluatedVariables]):
    def __getitem__(self, host: str) -> EvaluatedVariables:
        variables = EvaluatedVariables(host)
        if not isinstance(host, str) or "inventory_hostname" not in variables:
            raise KeyError(host)
        return variables

    def __iter__(self) -> Iterator[str]:
        return iter(Hosts().hosts)

    def __len__(self) -> int:
        return len(Hosts().hosts)
