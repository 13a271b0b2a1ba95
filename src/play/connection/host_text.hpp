#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace drover::play {

/// Throws `limit` once one of a command's streams has brought more than a module's result may hold.
inline void check_printed_size(std::size_t bytes) {
  constexpr std::size_t most_megabytes = 512;
  if (bytes <= most_megabytes * 1024 * 1024) return;
  throw Error(ErrorKind::limit, "the command printed over {} MB", most_megabytes)
      .with_hint("write so much to a file, and fetch that");
}

/// For what a host prints and drover keeps in memory.
inline void keep_printed(std::string& kept, std::string_view more) {
  check_printed_size(kept.size() + more.size());
  kept += more;
}

}  // namespace drover::play
