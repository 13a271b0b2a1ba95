#include "modules/files/encoding.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

std::string iconv_name(const std::string& encoding) {
  std::string name = to_lower(encoding);
  std::ranges::replace(name, '_', '-');
  if (name.starts_with("latin-")) name.erase(name.find('-'), 1);
  if (name.ends_with("-le") || name.ends_with("-be")) name.erase(name.rfind('-'), 1);
  return name;
}

bool is_utf8_name(const std::string& encoding) {
  const std::string name = iconv_name(encoding);
  return name == "utf-8" || name == "utf8";
}

std::string run_iconv(std::string_view bytes, const std::string& encoding, bool decodes) {
  const std::optional<std::string> iconv = find_program("iconv");
  if (!iconv) {
    throw Error(ErrorKind::not_supported, "the encoding {} needs iconv on this host", encoding);
  }
  const std::vector<std::string> argv{*iconv, decodes ? "-f" : "-t", iconv_name(encoding),
                                      decodes ? "-t" : "-f", "utf-8"};
  ProgramOutput output = run_program({.argv = argv, .input = bytes});
  if (output.status == 0) return std::move(output.out);
  if (run_program({.argv = argv}).status != 0) {
    throw Error(ErrorKind::not_found, "unknown encoding: {}", encoding);
  }
  throw Error(ErrorKind::invalid, "the text does not fit the encoding {}", encoding);
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& encoding) {
  return is_utf8_name(encoding) ? std::move(bytes) : run_iconv(bytes, encoding, true);
}

std::string encode_text(std::string text, const std::string& encoding) {
  return is_utf8_name(encoding) ? std::move(text) : run_iconv(text, encoding, false);
}

}  // namespace drover::modules
