#pragma once

// Every setting of Ansible's, and what drover does about it.

#include <span>
#include <variant>

#include "settings/settings.hpp"

namespace drover::settings {

/// It cannot change what happens on a host, or concerns machinery that drover does not have.
struct Harmless {
  std::string_view usual = "None";  ///< Its default, as a Python literal.
};

/// Refused unless it has the value that drover always works with.
struct Fixed {
  std::string_view usual;
};

/// It takes more than a conversion, so `load_settings` interprets its text.
struct Interpreted {
  std::string_view usual;
};

using Treatment =
    std::variant<Harmless, Fixed, Interpreted, bool Settings::*, int Settings::*,
                 std::optional<int> Settings::*, std::string Settings::*,
                 std::optional<std::string> Settings::*, fs::path Settings::*,
                 std::vector<std::string> Settings::*, std::vector<fs::path> Settings::*>;

/// Lists are separated by spaces. A later variable or key beats an earlier one, and any variable
/// beats any key.
struct Known {
  std::string_view name;
  std::string_view variables;  ///< Each without its "ANSIBLE_", or else whole, after a "$".
  std::string_view keys;       ///< "section.key", or just the key for [defaults].
  Treatment treatment;
  const char* choices = "";  ///< If any, for the value or for each item of a list.
};

std::span<const Known> honoured_settings();
std::span<const Known> fixed_settings();
std::span<const Known> harmless_settings();

}  // namespace drover::settings
