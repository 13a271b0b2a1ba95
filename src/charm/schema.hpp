#pragma once

// JSON Schema, as far as actions use it: all of draft 4 but references, formats and dependencies.

#include "base/json.hpp"

namespace drover::charm {

void add_schema_defaults(const JsonObject& schema, Json& value);

/// Throws `invalid`. `path` names the value, and is empty for the parameters as a whole. The error
/// never quotes a value, which may be a password.
void check_against_schema(const JsonObject& schema, const Json& value, const std::string& path);

}  // namespace drover::charm
