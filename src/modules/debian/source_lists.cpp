#include "modules/debian/source_lists.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {

std::optional<AptSourceLine> parse_apt_source_line(std::string_view line) {
  line = without_bom(line);
  std::string text = trim(line);
  AptSourceLine parsed{.is_enabled = !text.starts_with('#')};
  if (!parsed.is_enabled) text.erase(0, 1);
  if (const std::size_t hash = text.find('#'); hash != text.npos) {
    parsed.comment = trim(text.substr(hash + 1));
    text.erase(hash);
  }
  // A type, an address and a suite are the least that apt accepts.
  const std::vector<std::string> words = words_of(text);
  if (words.size() < 3 || (words[0] != "deb" && words[0] != "deb-src")) return std::nullopt;
  parsed.source = join(words, " ");
  return parsed;
}

std::optional<std::string> with_apt_source_enabled(std::string_view list,
                                                   const std::string& source) {
  std::string edited;
  bool is_there = false;
  for (const std::string& line : whole_lines(list)) {
    const std::optional<AptSourceLine> parsed = parse_apt_source_line(line);
    const bool is_it = parsed && parsed->source == source;
    is_there = is_there || is_it;
    if (is_it && !parsed->is_enabled) {
      edited += source + (parsed->comment.empty() ? "" : " # " + parsed->comment) + "\n";
    } else {
      edited += line;
    }
  }
  return is_there ? std::optional(edited) : std::nullopt;
}

std::string without_apt_source(std::string_view list, const std::string& source) {
  std::string edited;
  for (const std::string& line : whole_lines(list)) {
    const std::optional<AptSourceLine> parsed = parse_apt_source_line(line);
    if (!parsed || !parsed->is_enabled || parsed->source != source) edited += line;
  }
  return edited;
}

std::string apt_list_name(const std::string& source) {
  // Past the type, the options, the scheme, and a user with a password.
  const data::Regex address(R"((?:deb(?:-src)? )?(?:\[.*?\] ?)?(?:\S*?://)?(?:\S*@)?(\S*))");
  const std::string_view place = *address.match(source)->groups[1];
  return join(words_of(data::Regex("[^a-zA-Z0-9]").substitute(place, " ").first), "_");
}

}  // namespace drover::modules
