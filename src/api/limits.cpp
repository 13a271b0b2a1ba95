#include "api/limits.hpp"

namespace drover::api {
namespace {

/// The place of the quote that ends the string which starts at `start`, or else the text's end.
std::size_t end_of_string(std::string_view json, std::size_t start) {
  for (std::size_t quote = json.find('"', start + 1); quote != json.npos;
       quote = json.find('"', quote + 1)) {
    const std::size_t backslashes = quote - 1 - json.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) return quote;
  }
  return json.size();
}

}  // namespace

Error message_too_large(std::size_t most_bytes) {
  return {ErrorKind::limit, "a message may have at most {} bytes", most_bytes};
}

std::size_t weigh_request(std::string_view json) {
  constexpr std::size_t bytes_a_value = 64;
  if (json.size() > wire::largest_message) throw message_too_large(wire::largest_message);

  std::size_t values = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char sign = json[at];
    const bool opens = sign == '[' || sign == '{';
    if (sign == '"') at = end_of_string(json, at);
    if ((sign == ']' || sign == '}') && depth > 0) --depth;
    if (opens && ++depth > deepest_nesting) {
      throw Error(ErrorKind::limit, "a message may nest at most {} deep", deepest_nesting);
    }
    if ((opens || sign == ',') && ++values > most_values) {
      throw Error(ErrorKind::limit, "a message may have at most {} values", most_values);
    }
  }
  return json.size() + (values * bytes_a_value);
}

}  // namespace drover::api
