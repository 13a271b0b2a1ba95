#include "wire/names.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::wire {
namespace {

constexpr std::size_t longest_name = 63;
constexpr std::string_view digits = "0123456789";

bool is_made_of_words(std::string_view name) {
  return !name.empty() && name.size() <= longest_name && !name.starts_with('-') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos;
}

}  // namespace

bool is_application_name(std::string_view name) {
  if (!is_made_of_words(name) || digits.find(name.front()) != digits.npos) return false;
  // A part of digits alone would make "web-0" both an application and a unit's flat name.
  return std::ranges::all_of(split(name, '-'), [](const std::string& part) {
    return part.find_first_not_of(digits) != part.npos;
  });
}

bool is_unit_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  return slash != name.npos && is_application_name(name.substr(0, slash)) &&
         is_machine_id(name.substr(slash + 1));
}

bool is_machine_id(std::string_view name) {
  const auto number = parse_integer(name);
  return number && *number >= 0 && std::to_string(*number) == name;
}

void check_application_name(std::string_view name) {
  if (is_application_name(name)) return;
  throw Error(ErrorKind::invalid, "'{}' is not a valid application name", name)
      .with_hint(
          "use up to {} lower-case letters, digits and hyphens; start with a letter, and put a "
          "letter in each part between hyphens",
          longest_name);
}

void check_model_name(std::string_view name) {
  if (is_made_of_words(name)) return;
  throw Error(ErrorKind::invalid, "'{}' is not a valid model name", name)
      .with_hint("use up to {} lower-case letters, digits and hyphens", longest_name);
}

std::string application_of(std::string_view unit) {
  return std::string(unit.substr(0, unit.find('/')));
}

std::string flat_name(std::string_view unit) {
  return join(split(unit, '/'), "-");
}

}  // namespace drover::wire
