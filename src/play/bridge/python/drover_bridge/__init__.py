"""Runs Ansible's Python plugins for drover. src/play/bridge/channel.hpp has the protocol."""
