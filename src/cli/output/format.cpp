#include "cli/output/format.hpp"

#include "base/text.hpp"
#include "base/yaml.hpp"

namespace drover::cli {
namespace {

/// JSON leaves DEL and U+0080 to U+009F as they are, and a terminal would obey them.
std::string json_line(const Json& document) {
  const std::string json = dump_json(document);
  std::string line;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const bool is_upper_control =
        json[at] == '\xc2' && static_cast<unsigned char>(json[at + 1]) < 0xa0;
    if (is_upper_control) ++at;
    if (is_upper_control || json[at] == '\x7f') {
      line += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[at]));
    } else {
      line += json[at];
    }
  }
  return line + '\n';
}

}  // namespace

Flag format_flag() {
  return {.names = "--format", .value = "FORMAT", .help = "tabular (the default), json or yaml"};
}

Format format_of(const Arguments& arguments) {
  static const std::map<std::string, Format> formats{
      {"json", Format::json},  {"yaml", Format::yaml}, {"tabular", Format::text},
      {"plain", Format::text}, {"text", Format::text}, {"smart", Format::text}};
  const std::string given = arguments.text("format").value_or("tabular");
  const auto found = formats.find(to_lower(given));
  if (found == formats.end()) {
    throw Error(ErrorKind::invalid, "there is no format '{}'", given)
        .with_nearest(given, {"tabular", "json", "yaml"});
  }
  return found->second;
}

std::string render_document(const Json& document, Format format) {
  return format == Format::json ? json_line(document) : yaml::dump(document);
}

std::string value_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_double()) return fmt::format("{:.15g}", value.get_double());
  return dump_json(value);
}

}  // namespace drover::cli
