#pragma once

#include "data/value.hpp"

namespace drover::data {

/// A date, or a date and time, that YAML gave without quotes. It stands for its ISO 8601 text.
class Date final : public Object {
 public:
  explicit Date(std::string iso) : iso_(std::move(iso)) {}

  std::string type_name() const override { return has_time() ? "datetime" : "date"; }
  Value plain() const override { return iso_; }

  /// As Python and YAML print it: with a space before the time.
  std::string printed() const {
    return has_time() ? std::string(iso_).replace(day_size, 1, " ") : iso_;
  }

 private:
  static constexpr std::size_t day_size = 10;
  bool has_time() const { return iso_.size() > day_size; }

  std::string iso_;
};

/// The ISO 8601 form of a YAML 1.1 timestamp; empty if the text is none.
std::string iso_timestamp(std::string_view text);

}  // namespace drover::data
