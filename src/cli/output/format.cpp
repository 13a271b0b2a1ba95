#include "cli/output/format.hpp"

#include "base/text.hpp"
#include "base/yaml.hpp"

namespace drover::cli {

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
  return format == Format::json ? dump_json(document) + "\n" : yaml::dump(document);
}

std::string value_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_double()) return fmt::format("{:.15g}", value.get_double());
  return dump_json(value);
}

}  // namespace drover::cli
