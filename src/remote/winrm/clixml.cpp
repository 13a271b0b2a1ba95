#include "remote/winrm/clixml.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <optional>
#include <pugixml.hpp>
#include <utility>

#include "base/text.hpp"

namespace drover::remote {
namespace {

constexpr std::string_view clixml_heading = "#< CLIXML";
constexpr std::size_t most_clixml_held = 16 << 20;

/// "_x000A_" stands for one unit of UTF-16.
std::string without_clixml_escapes(std::string_view text) {
  std::string plain;
  std::u16string units;
  const auto take_units = [&] {
    plain += boost::locale::conv::utf_to_utf<char>(std::exchange(units, u""));
  };
  while (!text.empty()) {
    std::uint16_t unit = 0;
    const bool is_escape =
        text.size() >= 7 && text.starts_with("_x") && text[6] == '_' &&
        std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16).ptr == text.begin() + 6;
    if (is_escape) {
      units += static_cast<char16_t>(unit);
    } else {
      take_units();
      plain += text.front();
    }
    text.remove_prefix(is_escape ? 7 : 1);
  }
  take_units();
  return plain;
}

/// Records of progress are left out.
std::optional<std::string> messages_in_clixml(std::string_view element) {
  pugi::xml_document document;
  if (!document.load_buffer(element.begin(), element.size())) return std::nullopt;
  std::string text;
  for (const pugi::xml_node message : document.child("Objs").children("S")) {
    const std::string stream = to_upper(message.attribute("S").value());
    const std::string said = without_clixml_escapes(message.child_value());
    text += stream == "ERROR" ? said : stream + ": " + said + "\r\n";
  }
  return text;
}

/// Programs that PowerShell started may have written between its elements.
std::string from_clixml(std::string_view text) {
  constexpr std::string_view closing = "</Objs>";
  std::string plain;
  while (!text.empty()) {
    std::size_t taken = 1;
    if (text.starts_with(clixml_heading)) {
      taken = std::min(text.find('\n'), text.size() - 1) + 1;
    } else if (text.starts_with("<Objs ")) {
      const std::size_t end = text.find(closing);
      taken = end == std::string_view::npos ? text.size() : end + closing.size();
      const std::string_view element = text.substr(0, taken);
      plain += messages_in_clixml(element).value_or(std::string(element));
    } else {
      plain += text.front();
    }
    text.remove_prefix(taken);
  }
  return plain;
}

}  // namespace

std::string ClixmlFilter::add(std::string_view bytes) {
  held_ += bytes;
  const bool may_be_clixml = held_.starts_with(clixml_heading) || clixml_heading.starts_with(held_);
  is_plain_ = is_plain_ || !may_be_clixml || held_.size() > most_clixml_held;
  return is_plain_ ? std::exchange(held_, "") : "";
}

std::string ClixmlFilter::finish() {
  return from_clixml(std::exchange(held_, ""));
}

}  // namespace drover::remote
