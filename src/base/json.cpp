#include "base/json.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "base/error.hpp"

namespace drover {
namespace {

/// "1e999" is read as infinity, and what that is written as cannot be read again.
bool holds_infinity(const Json& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holds_infinity);
  if (!value.is_object()) return value.is_double() && !std::isfinite(value.get_double());
  return std::ranges::any_of(value.get_object(),
                             [](const auto& entry) { return holds_infinity(entry.value()); });
}

}  // namespace

Json parse_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = 64;
  boost::system::error_code error;
  Json value = boost::json::parse(text, error, {}, options);
  if (error) throw Error(ErrorKind::invalid, "malformed JSON: {}", error.message());
  if (holds_infinity(value))
    throw Error(ErrorKind::invalid, "malformed JSON: a number is too large");
  return value;
}

std::string dump_json(const Json& value) {
  return boost::json::serialize(value);
}

}  // namespace drover
