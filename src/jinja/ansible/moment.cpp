#include "jinja/ansible/moment.hpp"

#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"

namespace drover::jinja::ansible {

namespace {

using std::chrono::seconds;

std::string format_offset(const std::optional<seconds>& offset, const char* separator) {
  if (!offset) return "";
  const auto minutes = std::abs(offset->count()) / 60;
  return fmt::format("{}{:02}{}{:02}", offset->count() < 0 ? '-' : '+', minutes / 60, separator,
                     minutes % 60);
}

std::string zone_name(const std::optional<seconds>& offset) {
  if (!offset) return "";
  return offset->count() == 0 ? "UTC" : "UTC" + format_offset(offset, ":");
}

/// What a directive of `strptime` matches, which C's own is too lax about.
const char* directive_pattern(char directive) {
  static const std::map<char, const char*> patterns{
      {'Y', R"(\d{4})"},
      {'y', R"(\d\d)"},
      {'m', "1[0-2]|0?[1-9]"},
      {'d', R"(3[01]|[12]\d|[0 ]?[1-9])"},
      {'j', R"(\d{1,3})"},
      {'H', R"(2[0-3]|[01]?\d)"},
      {'I', "1[0-2]|0?[1-9]"},
      {'M', R"([0-5]?\d)"},
      {'S', R"([0-5]?\d)"},
      {'f', R"(\d{1,6})"},
      {'p', "am|pm"},
      {'a', "[a-z]{3}"},
      {'A', "[a-z]{3,6}day"},
      {'b', "[a-z]{3}"},
      {'B', "[a-z]{3,9}"},
      {'w', "[0-6]"},
      {'u', "[1-7]"},
      {'U', R"([0-5]?\d)"},
      {'W', R"([0-5]?\d)"},
      {'z', R"(Z|[-+]\d\d:?[0-5]\d)"},
      {'Z', "[a-z]{3,5}"},
      {'c', R"([a-z]{3}\s+[a-z]{3}\s+\d\d?\s+\d\d?:\d\d?:\d\d?\s+\d{4})"},
      {'x', R"(\d\d?/\d\d?/\d\d)"},
      {'X', R"(\d\d?:\d\d?:\d\d?)"},
      {'%', "%"},
  };
  const auto found = patterns.find(directive);
  if (found == patterns.end()) {
    throw Error(ErrorKind::invalid, "'{}' is a bad directive in a time's format", directive);
  }
  return found->second;
}

struct TimeFormat {
  std::string pattern;
  std::string directives;  ///< One letter for each of the pattern's groups.
};

TimeFormat translate_time_format(const std::string& format) {
  TimeFormat translated;
  for (const auto& piece : data::Regex(R"(%(.)|(\s+)|.)").find_all(format)) {
    if (const auto& directive = piece.groups[1]) {
      translated.pattern += fmt::format("({})", directive_pattern(directive->front()));
      translated.directives += directive->front();
    } else {
      translated.pattern +=
          piece.groups[2] ? R"(\s+)" : data::Regex::escape(piece.groups[0].value_or(""));
    }
  }
  return translated;
}

/// "Z", "+0530" or "-05:30".
seconds parse_offset(std::string_view text) {
  if (text.size() == 1) return seconds(0);
  const seconds size =
      std::chrono::hours(parse_integer(text.substr(1, 2)).value_or(0)) +
      std::chrono::minutes(parse_integer(text.substr(text.size() - 2)).value_or(0));
  return text.front() == '-' ? -size : size;
}

}  // namespace

Moment Moment::of(const std::tm& fields, std::int64_t microsecond) {
  std::tm normal = fields;
  const seconds whole(timegm(&normal));
  const auto parts = [](const std::tm& time) {
    return std::tuple(time.tm_year, time.tm_mon, time.tm_mday, time.tm_hour, time.tm_min,
                      time.tm_sec);
  };
  const bool has_valid_year = fields.tm_year > -1900 && fields.tm_year < 10000 - 1900;
  if (parts(normal) != parts(fields) || !has_valid_year || microsecond < 0 ||
      microsecond > 999999) {
    throw Error(ErrorKind::invalid, "there is no such day or time");
  }
  return {.wall = whole + Microseconds(microsecond)};
}

Moment Moment::at(Microseconds since_epoch, bool in_utc) {
  const std::time_t whole = std::chrono::floor<seconds>(since_epoch).count();
  std::tm local{};
  if (!in_utc) localtime_r(&whole, &local);
  return {.wall = since_epoch + seconds(local.tm_gmtoff)};
}

Moment Moment::parse(const std::string& text, const std::string& format) {
  const auto mismatch = [&] {
    return Error(ErrorKind::invalid, "time data '{}' does not match format '{}'", text, format);
  };
  const auto [pattern, directives] = translate_time_format(format);
  const auto match = data::Regex(pattern, {.ignore_case = true}).full_match(text);
  if (!match) throw mismatch();

  // C's strptime gets the pieces that it knows, set apart from each other.
  std::string pieces;
  std::string piece_format;
  std::int64_t microsecond = 0;
  std::optional<seconds> offset;
  for (std::size_t index = 0; index < directives.size(); ++index) {
    const std::string_view piece = match->groups[index + 1].value_or("");
    if (directives[index] == 'f') {
      microsecond = parse_integer(fmt::format("{:0<6}", piece)).value_or(0);
    } else if (directives[index] == 'z') {
      offset = parse_offset(piece);
    } else if (directives[index] != 'Z') {
      pieces += fmt::format("{}|", piece);
      piece_format += fmt::format("%{}|", directives[index]);
    }
  }
  std::tm fields{.tm_mday = 1};
  if (!strptime(pieces.c_str(), piece_format.c_str(), &fields)) throw mismatch();
  return {of(fields, microsecond).wall, offset};
}

Moment Moment::parse_iso(const std::string& text) {
  const auto parts = data::Regex(R"(([-\d]{10})(?:.(\d\d:\d\d)(:\d\d)?(?:(\.\d{1,6})\d*)?(.+)?)?)")
                         .full_match(text);
  if (!parts) throw Error(ErrorKind::invalid, "Invalid isoformat string: '{}'", text);
  const auto& groups = parts->groups;
  return parse(
      fmt::format("{} {}{}{}{}", groups[1].value_or(""), groups[2].value_or("00:00"),
                  groups[3].value_or(":00"), groups[4].value_or(".0"), groups[5].value_or("")),
      groups[5] ? "%Y-%m-%d %H:%M:%S.%f%z" : "%Y-%m-%d %H:%M:%S.%f");
}

std::tm Moment::fields() const {
  const std::time_t whole = std::chrono::floor<seconds>(wall).count();
  std::tm result{};
  gmtime_r(&whole, &result);
  result.tm_isdst = -1;
  return result;
}

std::int64_t Moment::microsecond() const {
  return (wall - std::chrono::floor<seconds>(wall)).count();
}

Microseconds Moment::since_epoch() const {
  if (offset) return wall - *offset;
  std::tm local = fields();
  return seconds(std::mktime(&local)) + Microseconds(microsecond());
}

std::string Moment::format(const std::string& pattern) const {
  std::string for_c;
  for (const auto& match : data::Regex("%:z|%.?|[^%]+").find_all(pattern)) {
    const std::string_view piece = match.groups[0].value_or("");
    if (piece == "%f") {
      for_c += fmt::format("{:06}", microsecond());
    } else if (piece == "%z" || piece == "%:z") {
      for_c += format_offset(offset, piece == "%z" ? "" : ":");
    } else {
      for_c += piece == "%Z" ? zone_name(offset) : std::string(piece);
    }
  }
  return format_fields(fields(), for_c);
}

std::string Moment::iso(const std::string& separator, const std::string& precision) const {
  const std::map<std::string, std::size_t> sizes{{"auto", microsecond() == 0 ? 8 : 15},
                                                 {"hours", 2},
                                                 {"minutes", 5},
                                                 {"seconds", 8},
                                                 {"milliseconds", 12},
                                                 {"microseconds", 15}};
  if (!sizes.contains(precision)) {
    throw Error(ErrorKind::invalid, "Unknown timespec value")
        .with_nearest(precision, keys_of(sizes));
  }
  return format("%4Y-%m-%d") + separator + format("%T.%f").substr(0, sizes.at(precision)) +
         format_offset(offset, ":");
}

Microseconds from_seconds(double count) {
  constexpr double ten_thousand_years = 3.2e11;
  if (std::isnan(count) || std::abs(count) > ten_thousand_years) {
    throw Error(ErrorKind::invalid, "the time is out of range");
  }
  const double whole = std::floor(count);
  return seconds(std::llrint(whole)) + Microseconds(std::llrint((count - whole) * 1e6));
}

std::string format_fields(const std::tm& fields, const std::string& pattern) {
  std::string text((16 * pattern.size()) + 1024, '\0');
  text.resize(std::strftime(text.data(), text.size(), pattern.c_str(), &fields));
  return text;
}

}  // namespace drover::jinja::ansible
