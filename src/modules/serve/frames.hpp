#pragma once

#include <optional>

#include "modules/protocol.hpp"

namespace drover::modules {

// Each frame is a dict with an `id`, chosen by drover, and from drover an `op`:
//
//   run     calls              → results
//           timed              → times     beside them: each call's, and its programs', in ns
//           live               → output, error   before them: what a command prints
//   taken                                  makes room for one more such piece
//   append  file, data         → path      adds to a private file, which goes with the helper
//           folder, last                   makes it in that folder; closes it
//   discard path                           removes such a file
//   read    path, offset       → data      empty at the end
//   spawn   command            → output, error, and at last status
//   input   data                           for a spawned command; empty data ends its input
//   cancel                                 kills what a `run` or `spawn` started
//
// Any answer may be `failure`, with a message, instead.

constexpr std::size_t file_chunk_size = std::size_t{256} * 1024;

/// For the pipe from sshd, when much comes through it. sshd keeps what does not fit, and copies
/// all that it keeps each time that more arrives. This is the most that Linux usually allows.
constexpr int wide_pipe_size = 1024 * 1024;

std::string frame_of(const data::Value& message);

/// Cuts a stream of bytes into frames.
class FrameReader {
 public:
  void feed(std::string_view bytes) { buffer_ += bytes; }

  /// The next whole message. Throws `limit` for one that claims to be huge.
  std::optional<data::Value> next();

 private:
  std::string buffer_;
  std::size_t start_ = 0;
};

data::Value value_of(const Request& request);
Request request_in(const data::Value& calls);

}  // namespace drover::modules
