#pragma once

#include <optional>

#include "data/value.hpp"

namespace drover::modules {

/// Ansible's types of options, with its conversions: "yes" is a flag, "a,b" a list, "a=1" a dict.
/// A `path` has its `~` and `$VARIABLES` expanded from this process's environment.
enum class OptionType { string, path, flag, integer, real, list, dict, raw };

struct Option {
  std::string name;
  OptionType type = OptionType::string;
  bool required = false;
  data::Value fallback;  ///< Its default.
  std::vector<std::string> aliases;
  std::vector<std::string> choices;
  OptionType elements = OptionType::raw;  ///< Of a list.
  bool needs_python =
      false;  ///< Ansible has it, but given any value save its default, the call is left to Python.
};

struct ArgumentSpec {
  using Names = std::vector<std::string>;
  std::vector<Option> options;
  std::vector<Names> exclusive;  ///< At most one of each may be given.
  std::vector<Names> one_of;     ///< At least one of each must be.
};

/// The name of the first option that is given and `needs_python`.
std::optional<std::string> first_python_option(const ArgumentSpec& spec, const data::Dict& given);

/// Converts as an option of that type would be. Throws `invalid`, without showing the value.
data::Value convert_option(const data::Value& value, OptionType type);

/// Arguments that were checked against a spec: under their own names rather than their aliases,
/// converted, and with the defaults. One that is None counts as not given.
class Arguments {
 public:
  /// Throws `invalid`; for an unknown option, with a hint at the nearest.
  Arguments(std::string_view module, const ArgumentSpec& spec, const data::Dict& given);

  bool has(std::string_view name) const { return values_.contains(name); }
  data::Value value(std::string_view name) const { return values_.get(name); }
  const data::Dict& values() const { return values_; }

  // For an option that has no value, these give what is empty, false or 0.
  const std::string& text(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;

  std::optional<std::string> text_if_given(std::string_view name) const;

 private:
  data::Dict values_;
};

}  // namespace drover::modules
