#pragma once

#include "base/process.hpp"
#include "data/loader.hpp"

namespace drover::settings {

struct ConfigEntry {
  std::string text;
  Place place;
};

/// By "section.key", in lower case.
using ConfigEntries = std::map<std::string, ConfigEntry>;

/// The first of $ANSIBLE_CONFIG, ./ansible.cfg, ~/.ansible.cfg and /etc/ansible/ansible.cfg that
/// exists; empty if none does.
fs::path find_config_file(const Environment& environment, const data::Warn& warn);

/// As Python's configparser reads it, with ` ;` starting a remark.
ConfigEntries parse_config_file(std::string_view text, const std::string& file);

/// With `~` and variables expanded, and absolute: a relative one starts from `base`.
fs::path resolve_path(std::string_view text, const Environment& environment, const fs::path& base);

}  // namespace drover::settings
