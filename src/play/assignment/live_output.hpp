#pragma once

// A running command's output, for `--live`.

#include "data/secret_mask.hpp"
#include "play/options.hpp"

namespace drover::play {

/// Cuts a stream into masked lines. It keeps no more than one line and one secret.
class LiveLines {
 public:
  /// A longer line is given in pieces.
  static constexpr std::size_t longest_line = 8192;

  explicit LiveLines(const data::SecretMask& secrets) : mask_(secrets) {}

  /// The lines that these bytes complete. A carriage return ends one too, as in a progress bar.
  std::vector<std::string> feed(std::string_view bytes);

  /// The rest. Unless the stream `is_whole`, it may have broken off inside a secret, and whatever
  /// could be the beginning of one is left out.
  std::vector<std::string> finish(bool is_whole);

 private:
  std::vector<std::string> cut(std::string_view text);

  data::StreamMask mask_;
  std::string line_;
  bool follows_return_ = false;
};

/// Sends what one task's command prints on one host as `Printed` events.
class LiveOutput {
 public:
  /// `heading` says whose lines they are.
  LiveOutput(const RunOptions& options, Printed heading);

  Task<void> add(Stream stream, std::string bytes);

  /// Ends the command. Another try at it may follow.
  Task<void> finish(bool is_whole);

 private:
  Task<void> send(Stream stream, std::vector<std::string> lines);

  const RunOptions& options_;
  Printed heading_;
  LiveLines output_;
  LiveLines errors_;
};

}  // namespace drover::play
