#include "base/json.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/error.hpp"

namespace drover {

Json parse_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = 64;
  boost::system::error_code error;
  Json value = boost::json::parse(text, error, {}, options);
  if (error) throw Error(ErrorKind::invalid, "malformed JSON: {}", error.message());
  return value;
}

std::string dump_json(const Json& value) {
  return boost::json::serialize(value);
}

}  // namespace drover
