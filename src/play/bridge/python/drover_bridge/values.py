"""Values as JSON. What JSON lacks is an object with a tag; see src/play/bridge/encoding.hpp."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ansible.parsing.vault import VaultSecret
from jinja2 import StrictUndefined, Undefined

from . import versions

TAG = "\0"

# Stands for drover's passwords, which never leave it. See `setting_up.decrypt_through_drover`.
SECRETS = [("default", VaultSecret(b"held by drover"))]

DECODERS: dict[str, Callable[[Any], Any]] = {
    "template": versions.as_template,
    "text": versions.as_text,
    "pairs": dict,
    "tuple": tuple,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "vault": lambda ciphertext: versions.as_encrypted(ciphertext, SECRETS),
    "undefined": lambda message: StrictUndefined(hint=message),
}


def decode_object(fields: dict[str, Any]) -> Any:
    """For `json.loads`, as its `object_hook`."""
    return DECODERS[fields[TAG]](fields["value"]) if TAG in fields else fields


def tagged(tag: str, value: Any) -> dict[str, Any]:
    return {TAG: tag, "value": value}


def encode(value: Any, as_variables: bool = False) -> Any:
    """With `as_variables`, templates stay templates, and vaults stay closed."""
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, str):
        is_template = as_variables and "{" in value and versions.is_template(value)
        return tagged("template", value) if is_template else value
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if (ciphertext := versions.ciphertext_of(value)) is not None:
        return tagged("vault", ciphertext) if as_variables else str(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, Mapping):
        return encode_mapping(value, as_variables)
    if isinstance(value, Iterable) and not prints_itself(value):
        return [encode(item, as_variables) for item in value]
    return str(value)


def prints_itself(value: object) -> bool:
    """A network can be gone through, address by address, but stands for its text."""
    return type(value).__str__ is not object.__str__ and not isinstance(value, (list, tuple, set))


def encode_mapping(mapping: Mapping[Any, Any], as_variables: bool) -> Any:
    if TAG not in mapping and all(isinstance(key, str) for key in mapping):
        return {key: encode(item, as_variables) for key, item in mapping.items()}
    pairs = [[encode(key), encode(item, as_variables)] for key, item in mapping.items()]
    return tagged("pairs", pairs)
