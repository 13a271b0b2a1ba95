#pragma once

#include <chrono>
#include <ctime>
#include <optional>
#include <string>

namespace drover::jinja::ansible {

using Microseconds = std::chrono::microseconds;

/// A date and time as a clock on the wall shows it: Python's `datetime`.
struct Moment {
  Microseconds wall{};                         ///< Since that clock showed 1970-01-01.
  std::optional<std::chrono::seconds> offset;  ///< From UTC. None in a naive one.

  /// Throws `invalid` for a day or time that does not exist.
  static Moment of(const std::tm& fields, std::int64_t microsecond);

  /// A naive one, in UTC or in the control node's zone.
  static Moment at(Microseconds since_epoch, bool in_utc);

  /// As `datetime.strptime` and `datetime.fromisoformat` read it.
  static Moment parse(const std::string& text, const std::string& format);
  static Moment parse_iso(const std::string& text);

  std::tm fields() const;
  std::int64_t microsecond() const;

  /// A naive one is taken to be in the control node's zone.
  Microseconds since_epoch() const;

  std::string format(const std::string& pattern) const;
  std::string iso(const std::string& separator, const std::string& precision = "auto") const;
};

/// Throws `invalid` for more seconds than the calendar has.
Microseconds from_seconds(double count);

/// C's `strftime`.
std::string format_fields(const std::tm& fields, const std::string& pattern);

}  // namespace drover::jinja::ansible
