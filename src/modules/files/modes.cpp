#include "modules/files/modes.hpp"

#include <sys/stat.h>

#include <charconv>

#include "base/text.hpp"
#include "data/python.hpp"

namespace drover::modules {
namespace {

Error bad_mode(const data::Value& mode) {
  return Error(ErrorKind::invalid, "mode must be in octal or symbolic form")
      .with_hint("{} is neither like '0644' nor like 'u=rw,go=r'", data::to_repr(mode));
}

std::optional<mode_t> bits_of_users(std::string_view users) {
  mode_t bits = 0;
  for (const char user : users) {
    switch (user) {
      case 'u':
        bits |= S_ISUID | S_IRWXU;
        break;
      case 'g':
        bits |= S_ISGID | S_IRWXG;
        break;
      case 'o':
        bits |= S_ISVTX | S_IRWXO;
        break;
      case 'a':
        bits |= permission_bits;
        break;
      default:
        return std::nullopt;
    }
  }
  return bits;
}

/// For all users alike.
std::optional<mode_t> bits_of_rights(std::string_view rights, mode_t current) {
  constexpr mode_t for_all = 0111;
  mode_t bits = 0;
  for (const char right : rights) {
    switch (right) {
      case 'r':
        bits |= S_IROTH * for_all;
        break;
      case 'w':
        bits |= S_IWOTH * for_all;
        break;
      case 'x':
        bits |= for_all;
        break;
      case 'X':
        bits |= S_ISDIR(current) || (current & for_all) != 0 ? for_all : 0;
        break;
      case 's':
        bits |= S_ISUID | S_ISGID;
        break;
      case 't':
        bits |= S_ISVTX;
        break;
      case 'u':
        bits |= (current >> 6 & 7) * for_all;
        break;
      case 'g':
        bits |= (current >> 3 & 7) * for_all;
        break;
      case 'o':
        bits |= (current & 7) * for_all;
        break;
      default:
        return std::nullopt;
    }
  }
  return bits;
}

/// One clause, such as "go-w+r".
std::optional<mode_t> apply_mode_clause(std::string_view clause, mode_t mode, mode_t umask) {
  std::size_t sign = clause.find_first_of("+-=");
  const std::optional<mode_t> users = bits_of_users(clause.substr(0, sign));
  if (sign == clause.npos || !users) return std::nullopt;
  const mode_t cleared = *users != 0 ? *users : permission_bits;
  const mode_t affected = *users != 0 ? *users : permission_bits & ~umask;
  while (sign != clause.npos) {
    const std::size_t next = clause.find_first_of("+-=", sign + 1);
    const auto rights = bits_of_rights(clause.substr(sign + 1, next - sign - 1), mode);
    if (!rights) return std::nullopt;
    if (clause[sign] == '=') mode &= ~cleared;
    mode = clause[sign] == '-' ? mode & ~(*rights & affected) : mode | (*rights & affected);
    sign = next;
  }
  return mode;
}

std::optional<std::int64_t> octal_in(std::string_view text) {
  if (text.starts_with("0o")) text.remove_prefix(2);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 8);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

mode_t resolve_mode(const data::Value& mode, mode_t current, mode_t umask) {
  const std::string text = trim(data::to_str(mode));
  if (const auto number = mode.is_int() ? std::optional(mode.as_int()) : octal_in(text)) {
    if (*number < 0 || *number > permission_bits) throw bad_mode(mode);
    return static_cast<mode_t>(*number);
  }
  for (const std::string& clause : split(text, ',')) {
    const std::optional<mode_t> next = apply_mode_clause(clause, current, umask);
    if (!next) throw bad_mode(mode);
    current = *next;
  }
  return current & permission_bits;
}

std::string format_mode(mode_t mode) {
  return fmt::format("0{:03o}", mode & permission_bits);
}

}  // namespace drover::modules
