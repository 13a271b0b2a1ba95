#pragma once

// What drover makes of a helper's frames. They come from a host, so their shape is not taken on
// trust.

#include <chrono>

#include "data/value.hpp"

namespace drover::modules {

/// frames.hpp says which request has which.
struct Answer {
  enum class Kind { results, output, error, status, path, data, failure };

  struct CallTime {
    std::chrono::nanoseconds whole{};
    std::chrono::nanoseconds in_programs{};
  };

  std::int64_t id = 0;
  Kind kind = Kind::failure;
  std::string text = {};  ///< For each kind but `results` and `status`.
  int status = 0;
  std::vector<data::Dict> results = {};
  std::vector<CallTime> times = {};

  /// Whether more answers to the same request follow.
  bool is_piece() const { return kind == Kind::output || kind == Kind::error; }

  /// Throws `failed` if it is of another kind.
  Answer&& expect(Kind due) &&;
};

/// Throws `invalid` for a frame that no helper would send.
Answer answer_in(const data::Value& frame);

/// Throws `limit` or `invalid` for a result that could not be shown or stored: one that nests too
/// deep, has too many values and lines, or has a key that JSON cannot have.
void check_result(const data::Dict& result);

}  // namespace drover::modules
