"""Filters, tests and lookups."""

from __future__ import annotations

import functools
from typing import Any

from ansible.template import Templar
from jinja2 import Undefined
from jinja2.runtime import Context

from . import values, versions
from .finding import LOADERS
from .setting_up import new_loader
from .variables import EvaluatedVariables, complete_variables


@functools.cache
def plugin_named(kind: str, name: str) -> Any:
    return LOADERS[kind].get(name)


@functools.cache
def bare_templar(base: str) -> Templar:
    return Templar(loader=new_loader(base))


def apply(kind: str, name: str, arguments: list[Any], keywords: dict[str, Any], base: str) -> Any:
    plugin = plugin_named(kind, name)
    if not getattr(plugin, "accept_args_markers", not versions.MARKS_TRUST):
        for argument in (*arguments, *keywords.values()):
            if isinstance(argument, Undefined):
                argument._fail_with_undefined_error()

    templar = bare_templar(base)
    environment = versions.environment_of(templar)
    with versions.inside_template(templar):
        # A context passes itself, or its environment, to a function that is marked as wanting it.
        context = Context(environment, EvaluatedVariables(), name=None, blocks={})
        result = context.call(plugin.j2_function, *arguments, **keywords)
        return bool(result) if kind == "test" else values.encode(result)


def look_up(
    name: str, terms: list[Any], keywords: dict[str, Any], variables: dict[str, Any], base: str
) -> Any:
    loader = new_loader(base)
    templar = Templar(loader=loader, variables=complete_variables(variables, loader))
    try:
        return values.encode(versions.query(templar, name, terms, keywords))
    finally:
        loader.cleanup_all_tmp_files()
