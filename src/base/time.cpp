#include "base/time.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover {

Duration parse_duration(std::string_view text) {
  static const std::map<std::string_view, double> milliseconds_in{
      {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}};
  constexpr double ten_years = 10 * 365 * 24 * 3600e3;
  const auto malformed = [text] {
    return Error(ErrorKind::invalid, "'{}' is not a duration", text)
        .with_hint("write it like 30s, 5m or 1h30m");
  };

  std::string normal = to_lower(trim(text));
  if (normal.find_first_not_of("0123456789.") == std::string::npos) normal += 's';

  double total = 0;
  for (std::string_view rest = normal; !rest.empty();) {
    double amount = 0;
    const auto [end, error] =
        std::from_chars(rest.begin(), rest.end(), amount, std::chars_format::fixed);
    if (error != std::errc{} || !(amount >= 0)) throw malformed();
    rest = std::string_view(end, rest.end());

    const auto unit = milliseconds_in.find(rest.substr(0, rest.find_first_of("0123456789.")));
    if (unit == milliseconds_in.end()) throw malformed();
    rest.remove_prefix(unit->first.size());
    total += amount * unit->second;
  }
  if (total > ten_years) throw Error(ErrorKind::limit, "'{}' is longer than ten years", text);
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  const auto hours = duration / 1h;
  const auto minutes = duration % 1h / 1min;
  const double seconds = std::chrono::duration<double>(duration % 1min).count();
  std::string text;
  if (hours > 0) text += fmt::format("{}h", hours);
  if (minutes > 0) text += fmt::format("{}m", minutes);
  if (seconds > 0 || text.empty()) text += fmt::format("{:g}s", seconds);
  return text;
}

std::string format_timestamp(Timestamp time) {
  const std::time_t seconds = time / 1000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

Timestamp system_time() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<Duration>(since_epoch).count();
}

}  // namespace drover
