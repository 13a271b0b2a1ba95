#pragma once

#include "base/json.hpp"
#include "cli/command.hpp"

namespace drover::cli {

enum class Format { text, json, yaml };

Flag format_flag();

/// "tabular", "plain", "text" and "smart", Juju's words for people's formats, are all `text`.
Format format_of(const Arguments& arguments);

/// As JSON on one line, or else as YAML.
std::string render_document(const Json& document, Format format);

/// A setting's value as one would type it: text without quotes, and nothing for null.
std::string value_text(const Json& value);

}  // namespace drover::cli
