#pragma once

#include <optional>

#include "data/value.hpp"

namespace drover::modules {

// What drover and `drover-helper` say to each other. A frame is four bytes of length, with the
// highest first, then a packed value.

/// One run of a module.
struct Call {
  std::string module;  ///< Its short name.
  data::Dict arguments;
  data::Dict environment;  ///< Of strings. It holds for this call alone.
  bool check_mode = false;
  bool diff_mode = false;
  int timeout_seconds = 0;  ///< Past this it is killed, and fails. 0 for none.

  /// Above 0, it runs as a job that outlives the connection for at most this long, and the result
  /// holds the job's id for `async_status`.
  int async_seconds = 0;
};

/// Calls that run in order and share one round trip: a whole loop, say. The answer has a result
/// for each, with Ansible's fields; a module's failure is a result with `failed`.
struct Request {
  std::vector<Call> calls;
};

// Files reach a host inside `copy`'s arguments, which has these beside Ansible's own:
//
//   _content            the bytes, if there are at most `largest_inline_file`
//   _original_basename  the source's name, for a `dest` that is a folder
//   checksum            the SHA-1 of the source
//
// With neither `_content`, `src` nor `remote_src`, it only sets attributes if the checksums agree,
// and otherwise answers `{"_needs_content": true}`. The file is then uploaded, and named as `src`.
constexpr std::size_t largest_inline_file = std::size_t{64} * 1024;

// For a large tree, `_files` goes first: a list of [path, checksum, mode]. The answer's
// `_unchanged` says of each whether a call of its own would change nothing.

// Hashing a huge file first, and moving it into place afterwards, take longer than sending it. So
// its `_size` goes alone. If that shows a difference, the answer is `{"_draft_folder": PATH}`, and
// the file is hashed while it is uploaded there. The next call has `src`, `_size` and `checksum`,
// and `_wants_md5` if the result is registered. Otherwise the answer is
// `{"_needs_checksum": true}`.
constexpr std::size_t smallest_huge_file = std::size_t{32} * 1024 * 1024;

// A module that leaves its call to Python answers `{"_needs_python": {"module", "reason"}}`. The
// helper then runs none of the request's later calls, and has no results for them.
constexpr const char* needs_python_field = "_needs_python";

}  // namespace drover::modules
