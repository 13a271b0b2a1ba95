#include "modules/transfer/checksum_lists.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {

std::optional<std::string> checksum_in_list(std::string_view list, const std::string& file) {
  std::string text = trim(without_bom(list));
  if (words_of(text).size() == 1) return text;

  const data::Regex plain(R"((\w+)\s+\*?(?:\.*/)*(.+))", {.bytes = true});
  const data::Regex tagged(R"([\w-]+ ?\((?:\.*/)*(.+)\) ?= ?(\w+))", {.bytes = true});
  for (const std::string& written : bare_lines(text)) {
    const std::string line = trim(written);
    if (const auto match = tagged.full_match(line); match && match->groups[1] == file) {
      return std::string(*match->groups[2]);
    }
    if (const auto match = plain.full_match(line); match && match->groups[2] == file) {
      return std::string(*match->groups[1]);
    }
  }
  return std::nullopt;
}

}  // namespace drover::modules
