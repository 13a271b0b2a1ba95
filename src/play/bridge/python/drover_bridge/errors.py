"""Errors on their way between drover and a plugin."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator

import ansible
from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleUndefinedVariable
from jinja2 import UndefinedError

OWN_FOLDERS = (os.path.dirname(__file__) + "/", os.path.dirname(ansible.__file__) + "/")


class BecomeDenied(AnsibleError):
    pass


# By drover's names for them.
KINDS: dict[str, tuple[type[Exception], ...]] = {
    "undefined": (AnsibleUndefinedVariable, UndefinedError),
    "disconnected": (AnsibleConnectionFailure,),
    "denied": (BecomeDenied,),
}


def from_drover(answer: dict[str, str]) -> Exception:
    return KINDS.get(answer["kind"], (AnsibleError,))[0](str(answer["error"]))


def with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def place_in_plugin(error: BaseException) -> str:
    """The innermost line that is neither Ansible's, the bridge's nor Python's own."""
    for cause in reversed(list(with_causes(error))):
        for frame in reversed(traceback.extract_tb(cause.__traceback__)):
            file = frame.filename
            if "plugins/" in file and not file.startswith(OWN_FOLDERS):
                return f" ({file}:{frame.lineno})"
    return ""


def for_drover(error: BaseException) -> dict[str, str]:
    for kind, classes in KINDS.items():
        for cause in with_causes(error):
            if isinstance(cause, classes):
                return {"error": str(cause), "kind": kind}
    message = str(error) if isinstance(error, AnsibleError) else f"{type(error).__name__}: {error}"
    return {"error": message.strip() + place_in_plugin(error), "kind": "failed"}
