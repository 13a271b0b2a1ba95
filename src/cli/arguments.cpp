#include "cli/arguments.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::cli {

std::optional<std::string> Arguments::text(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  return flags.at(flag).back();
}

std::optional<Duration> Arguments::duration(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  try {
    return parse_duration(*text(flag));
  } catch (const Error& error) {
    throw Error(error.kind(), "--{}: {}", flag, error.message()).with_hint("{}", error.hint());
  }
}

std::optional<int> Arguments::count(const std::string& flag, int least) const {
  if (!has(flag)) return std::nullopt;
  const std::optional<long long> number = parse_integer(*text(flag));
  if (!number || *number < least) {
    throw Error(ErrorKind::invalid, "--{} takes a whole number of {} or more, not '{}'", flag,
                least, *text(flag));
  }
  if (*number > std::numeric_limits<int>::max()) {
    throw Error(ErrorKind::limit, "--{} {} is too large", flag, *number);
  }
  return static_cast<int>(*number);
}

std::vector<std::string> Arguments::values(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>{};
}

std::vector<std::string> Arguments::list(const std::string& flag) const {
  std::vector<std::string> items;
  for (const std::string& value : values(flag)) {
    for (const std::string& item : split(value, ',')) {
      items.push_back(trim(item));
      if (items.back().empty()) {
        throw Error(ErrorKind::invalid, "--{} '{}' has an empty item", flag, value);
      }
    }
  }
  return items;
}

void Arguments::allow_one_of(const std::vector<std::string>& rivals) const {
  std::vector<std::string> given;
  for (const std::string& flag : rivals) {
    if (has(flag)) given.push_back("--" + flag);
  }
  if (given.size() > 1) {
    throw Error(ErrorKind::invalid, "{} cannot be given together", join(given, " and "));
  }
}

}  // namespace drover::cli
