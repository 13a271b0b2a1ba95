#include "base/codec.hpp"

namespace drover::codec {

void throw_mismatch(const char* expected, const Json& found) {
  constexpr std::size_t most_shown = 60;
  throw Error(ErrorKind::invalid, "expected {}, found {}", expected,
              valid_utf8(dump_json(found).substr(0, most_shown)));
}

const JsonObject& expect_object(const Json& json) {
  if (!json.is_object()) throw_mismatch("an object", json);
  return json.get_object();
}

const JsonArray& expect_array(const Json& json) {
  if (!json.is_array()) throw_mismatch("a list", json);
  return json.get_array();
}

std::string expect_string(const Json& json) {
  if (!json.is_string()) throw_mismatch("a string", json);
  return std::string(json.get_string());
}

}  // namespace drover::codec
