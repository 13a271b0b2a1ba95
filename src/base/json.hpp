#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>

namespace drover {

using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

/// Throws `invalid` for malformed text, or for nesting deeper than 64.
Json parse_json(std::string_view text);

/// On one line.
std::string dump_json(const Json& value);

}  // namespace drover
