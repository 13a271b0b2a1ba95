"""Prepares Ansible as its own programs would, with drover for its terminal and its vaults."""

from __future__ import annotations

from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib
from ansible.plugins import loader as plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from . import values, versions
from .channel import ask


def speak_through_drover() -> None:
    """drover masks secrets and keeps its output in order, so nothing is printed from here."""

    def say(_display: Display, msg: object, *_rest: Any, **_named: Any) -> None:
        ask("say", text=str(msg).strip(), is_warning=False)

    def display(self: Display, msg: object, *_rest: Any, **named: Any) -> None:
        if not named.get("log_only"):
            say(self, msg)

    def warning(_display: Display, msg: object, *_rest: Any, **_named: Any) -> None:
        ask("say", text=str(msg).strip(), is_warning=True)

    Display.display = display
    Display.warning = warning
    if versions.MARKS_TRUST:
        Display._warning = Display._deprecated = lambda self, notice: warning(
            self, versions.text_of_notice(notice)
        )


def decrypt_through_drover() -> None:
    """So drover learns which values to mask, and asks for no password twice."""
    with_own_secrets = VaultLib.decrypt_and_get_vault_id

    def decrypt(self: VaultLib, vaulttext: Any, *rest: Any, **named: Any) -> Any:
        if self.secrets != values.SECRETS:
            return with_own_secrets(self, vaulttext, *rest, **named)
        plain = str.encode(ask("decrypt", text=vaulttext), errors="surrogateescape")
        return (plain, *values.SECRETS[0])

    VaultLib.decrypt_and_get_vault_id = decrypt
    versions.share_secrets(values.SECRETS)


def set_up(module_folders: list[str]) -> None:
    speak_through_drover()
    decrypt_through_drover()
    if versions.VERSION >= (2, 15):
        plugin_loader.init_plugin_loader()
    for folder in module_folders:
        plugin_loader.module_loader.add_directory(folder)


def add_folders(playbooks: list[str], roles: list[str]) -> None:
    """All that are known so far. Their plugins serve the whole run, as they do in Ansible."""
    AnsibleCollectionConfig.playbook_paths = playbooks
    for folder in playbooks + roles:
        plugin_loader.add_all_plugin_dirs(folder)


def new_loader(base: str) -> DataLoader:
    loader = DataLoader()
    loader.set_basedir(base)
    loader.set_vault_secrets(values.SECRETS)
    return loader
