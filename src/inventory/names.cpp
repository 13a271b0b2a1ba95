#include "inventory/names.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.hpp"

namespace drover::inventory {
namespace {

std::optional<int> as_digits(std::string_view text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != text.npos)
    return {};
  return std::stoi(std::string(text));
}

void check_count(std::size_t count, std::size_t most) {
  if (count > most) throw Error(ErrorKind::limit, "the range stands for over {} hosts", most);
}

/// For what is between the brackets.
std::vector<std::string> range_items(const std::string& range, std::size_t most) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const auto bad = [&](std::string_view why) {
    return Error(ErrorKind::invalid, "the range [{}] {}", range, why)
        .with_hint("ranges look like [1:20], [01:20:2] or [a:f]");
  };
  const std::vector<std::string> bounds = split(range, ':');
  const std::string first = bounds[0].empty() ? "0" : bounds[0];
  const std::string& last = bounds[1];
  const int step = bounds.size() > 2 ? as_digits(bounds[2]).value_or(0) : 1;
  if (bounds.size() > 3 || step == 0) throw bad("has a bad step");

  std::vector<std::string> items;
  if (first.size() == 1 && last.size() == 1 && letters.find(first) != letters.npos &&
      letters.find(last) != letters.npos) {
    if (letters.find(first) > letters.find(last)) throw bad("runs backwards");
    for (std::size_t at = letters.find(first); at <= letters.find(last); at += step) {
      items.emplace_back(1, letters[at]);
    }
    return items;
  }
  const std::optional<int> from = as_digits(first);
  const std::optional<int> to = as_digits(last);
  if (!from || !to) throw bad("needs two numbers or two letters");
  const bool is_padded = first.size() > 1 && first.starts_with('0');
  if (is_padded && first.size() != last.size()) throw bad("needs ends of the same length");
  check_count(std::max(*to - *from, 0) / step, most);
  for (int number = *from; number <= *to; number += step) {
    items.push_back(fmt::format("{:0{}}", number, is_padded ? first.size() : 1));
  }
  return items;
}

}  // namespace

bool is_ip_address(const std::string& text) {
  in6_addr parsed{};
  return inet_pton(AF_INET, text.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, text.c_str(), &parsed) == 1;
}

std::vector<std::string> split_at_colons(std::string_view text) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '[') ++depth;
    if (letter == ']' && depth > 0) --depth;
    if (letter == ':' && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

Address split_port(const std::string& text) {
  const std::vector<std::string> pieces = split_at_colons(text);
  if (pieces.size() != 2 || pieces[0].empty() || !as_digits(pieces[1])) return {.host = text};
  const std::string& host = pieces[0];
  // In "[1:3]-db[a:b]:22" the outer brackets are no pair.
  const bool is_bracketed =
      host.starts_with('[') && host.ends_with(']') &&
      (host.find(']') == host.size() - 1 || host.find('[', 1) < host.find(']'));
  return {is_bracketed ? host.substr(1, host.size() - 2) : host, as_digits(pieces[1])};
}

std::vector<std::string> expand_ranges(const std::string& pattern, std::size_t most) {
  // Each of the names is about as long.
  constexpr std::size_t longest = 300;
  if (pattern.size() > longest && pattern.find('[') != pattern.npos) {
    throw Error(ErrorKind::limit, "a host's name with a range may have at most {} characters",
                longest);
  }
  std::vector<std::string> names{""};
  std::size_t done = 0;
  for (std::size_t open = pattern.find('['); open != pattern.npos; open = pattern.find('[', done)) {
    const std::size_t close = pattern.find(']', open);
    if (close == pattern.npos || pattern.find(':', open) > close) {
      throw Error(ErrorKind::invalid, "a range in a host's name must be [FIRST:LAST]");
    }
    const std::vector<std::string> items =
        range_items(pattern.substr(open + 1, close - open - 1), most);
    check_count(names.size() * items.size(), most);
    const std::string before = pattern.substr(done, open - done);
    for (const std::string& start : std::exchange(names, {})) {
      for (const std::string& item : items)
        names.push_back(fmt::format("{}{}{}", start, before, item));
    }
    done = close + 1;
  }
  for (std::string& name : names) name += pattern.substr(done);
  return names;
}

std::string group_name(const std::string& written, const settings::Settings& settings,
                       const data::Warn& warn) {
  std::string safe = written;
  std::ranges::replace_if(
      safe, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }, '_');
  if (as_digits(safe.substr(0, 1))) safe[0] = '_';
  const std::string& policy = settings.invalid_group_names;
  if (safe == written || policy == "ignore") return written;
  if (policy == "never") {
    warn("Invalid characters were found in group names but not replaced");
    return written;
  }
  if (policy == "always") warn(fmt::format("the group '{}' is named '{}' instead", written, safe));
  return safe;
}

}  // namespace drover::inventory
