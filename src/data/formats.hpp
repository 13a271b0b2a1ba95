#pragma once

#include <optional>

#include "data/value.hpp"

namespace drover::data {

// Values as text, read and written as Python's json and PyYAML do it.

/// Its strings are not trusted.
Value read_json(std::string_view text);

struct JsonStyle {
  std::optional<int> indent;
  bool sort_keys = false;
  bool sorts_numbers = false;  ///< As numbers. Ansible makes text of keys before it sorts them.
  bool ascii_only = true;
  std::optional<std::pair<std::string, std::string>> separators;
};
std::string write_json(const Value& value, const JsonStyle& style = {});

class Vault;

struct YamlReading {
  std::string file = "<text>";
  bool trusts_strings = false;         ///< But for those under `!unsafe`.
  bool shows_source = true;            ///< Whether errors may quote its lines.
  std::shared_ptr<const Vault> vault;  ///< Opens `!vault` values, when they are first used.
  std::vector<std::string>* warnings = nullptr;  ///< Takes those about duplicate keys.
};

/// For a user's own file: with origins, and with "__ansible_vault" and "__ansible_unsafe" as tags.
Value read_json(std::string_view text, const YamlReading& reading);

/// YAML 1.1, with anchors and merges. Strings, lists and dicts get their origins, keys too.
Value read_yaml(std::string text, const YamlReading& reading = {});
List read_yaml_documents(std::string text, const YamlReading& reading = {});

struct YamlStyle {
  int indent = 2;
  int width = 80;
  std::optional<bool> flow;  ///< None is flow style for collections of scalars only.
  bool sort_keys = true;
  bool allow_unicode = true;
  bool explicit_start = false;
  bool explicit_end = false;
  std::optional<char> scalar_style;
};
std::string write_yaml(const Value& value, const YamlStyle& style = {});

}  // namespace drover::data
