"""What differs between the supported versions of ansible-core. 2.19 rebuilt templating."""

from __future__ import annotations

import contextlib
from typing import Any

from ansible import template
from ansible.parsing import vault
from ansible.release import __version__

VERSION = tuple(int(part) for part in __version__.split(".")[:2])

# From 2.19 on, a string is a template only if it is marked so. Before, unless it is marked unsafe.
MARKS_TRUST = VERSION >= (2, 19)

if MARKS_TRUST:
    from ansible._internal._templating._engine import TemplateOptions
    from ansible._internal._templating._utils import TemplateContext
else:
    from ansible.parsing.yaml.objects import AnsibleVaultEncryptedUnicode
    from ansible.utils.unsafe_proxy import wrap_var


def as_template(text: str) -> str:
    return template.trust_as_template(text) if MARKS_TRUST else text


def as_text(text: str) -> str:
    return text if MARKS_TRUST else wrap_var(text)


def is_template(text: str) -> bool:
    if MARKS_TRUST:
        return template.is_trusted_as_template(text)
    return not hasattr(text, "__UNSAFE__")


def as_encrypted(ciphertext: str, secrets: list[Any]) -> Any:
    if MARKS_TRUST:
        return vault.EncryptedString(ciphertext=ciphertext)
    value = AnsibleVaultEncryptedUnicode(ciphertext)
    value.vault = vault.VaultLib(secrets)
    return value


def ciphertext_of(value: object) -> str | None:
    if isinstance(value, vault.EncryptedString if MARKS_TRUST else AnsibleVaultEncryptedUnicode):
        ciphertext = value._ciphertext
        return ciphertext.decode() if isinstance(ciphertext, bytes) else str(ciphertext)
    return None


def share_secrets(secrets: list[Any]) -> None:
    if MARKS_TRUST:
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))


def environment_of(templar: Any) -> Any:
    return templar._engine.environment if MARKS_TRUST else templar.environment


def inside_template(templar: Any) -> contextlib.AbstractContextManager[Any]:
    """A filter may call others, which take it that a template is being evaluated."""
    if not MARKS_TRUST:
        return contextlib.nullcontext()
    return TemplateContext(
        template_value=None, templar=templar._engine, options=TemplateOptions.DEFAULT
    )


def query(templar: Any, name: str, terms: list[Any], options: dict[str, Any]) -> Any:
    if not MARKS_TRUST:
        return templar._lookup(name, *terms, wantlist=True, **options)
    return templar.evaluate_expression(
        as_template("query(_plugin, *_terms, **_options)"),
        local_variables={"_plugin": name, "_terms": terms, "_options": options},
    )


def result_of_failure(error: BaseException) -> dict[str, Any] | None:
    """An action may fail or skip its task by raising an error that holds the result."""
    result = getattr(error, "result_contribution" if MARKS_TRUST else "result", None)
    if result is None:
        return None
    return {"failed": not result.get("skipped"), "msg": str(error), **result}


def text_of_notice(notice: Any) -> str:
    """A module's warning or deprecation is a string, a dict or an object."""
    if isinstance(notice, dict):
        return str(notice.get("msg", notice))
    return str(notice.event.msg if hasattr(notice, "event") else notice)
