#include "provider/ec2/profile_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::provider::ec2 {
namespace {

std::string without_comment(const std::string& value) {
  return value.substr(
      0, std::min({value.find(" #"), value.find("\t#"), value.find(" ;"), value.find("\t;")}));
}

/// `profile  "my own"` and `profile my own` are the same section.
std::string section_name(std::string text) {
  std::erase(text, '"');
  std::ranges::replace(text, '\t', ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace

std::map<std::string, Profile> parse_profile_file(std::string_view text, const std::string& file) {
  text = without_bom(text);
  if (text.find('\0') != std::string_view::npos) {
    throw Error(ErrorKind::invalid, "{} is not plain text: save it as UTF-8", file);
  }

  std::map<std::string, Profile> sections;
  Profile* section = nullptr;
  std::size_t nested_beyond = std::string::npos;
  int number = 0;
  for (const std::string& whole_line : split(text, '\n')) {
    ++number;
    const std::string line = trim(whole_line);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const auto fault = [&](std::string_view expected) {
      return Error(ErrorKind::invalid, "{}:{}: expected {}", file, number, expected);
    };

    if (line.starts_with('[')) {
      const std::size_t end = line.find(']');
      if (end == std::string::npos) throw fault("a ] after the profile's name");
      section = &sections[section_name(line.substr(1, end - 1))];
      nested_beyond = std::string::npos;
      continue;
    }
    const std::size_t indent = whole_line.find_first_not_of(" \t");
    if (indent > nested_beyond) continue;

    const std::size_t mark = line.find_first_of("=:");
    if (section == nullptr) throw fault("a profile's name, such as [default]");
    if (mark == std::string::npos) throw fault("KEY = VALUE");
    const std::string key = to_lower(trim(line.substr(0, mark)));
    const std::string rest = line.substr(mark + 1);
    const std::string value = trim(key == "credential_process" ? rest : without_comment(rest));
    (*section)[key] = value;
    nested_beyond = value.empty() ? indent : std::string::npos;
  }
  return sections;
}

}  // namespace drover::provider::ec2
