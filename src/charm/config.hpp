#pragma once

#include <map>
#include <string>

#include "base/codec.hpp"

namespace drover::charm {

struct Option {
  std::string type;    ///< string, int, float, boolean or secret; for roles also list, map or any.
  Json default_value;  ///< Null if there is none.
  std::string description;
  std::vector<Json> choices = {};  ///< None means any value of the type.
};
DROVER_FIELDS(Option, type, default_value, description, choices)

using Options = std::map<std::string, Option>;

/// `value` as the option's type. Text is read as that type, since a command line has only text.
/// Throws `invalid` for a wrong value, or for an unknown option, with the nearest valid name.
Json checked_value(const Options& options, const std::string& name, const Json& value);

/// The values that were set, over the defaults. An option with neither is left out.
JsonObject with_defaults(const Options& options, const JsonObject& values);

}  // namespace drover::charm
