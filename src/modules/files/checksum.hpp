#pragma once

#include <functional>
#include <string>

#include "modules/arguments.hpp"

namespace drover::modules {

/// Bytes that can be gone through more than once: it passes them to its argument, in pieces.
using Content = std::function<void(const std::function<void(std::string_view)>&)>;

/// The bytes must outlive it.
Content content_of_bytes(std::string_view bytes);
Content content_of_file(std::string path);

/// In lower-case hex. The algorithm is one of `checksum_option`'s choices.
std::string checksum_of(const Content& content, std::string_view algorithm = "sha1");

/// The same SHA-1, of bytes that pass by once.
class RunningChecksum {
 public:
  RunningChecksum();
  void add(std::string_view piece);
  std::string finish();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// `checksum_algorithm`, as `stat` and `find` have it.
Option checksum_option();

}  // namespace drover::modules
