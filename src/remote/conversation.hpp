#pragma once

#include <memory>

#include "async/task.hpp"
#include "base/process.hpp"
#include "base/time.hpp"

namespace drover::remote {

/// A running command that is written to while it is read from. Destroying it ends the command.
class Conversation {
 public:
  struct Piece {
    enum class Kind { output, error, end };
    Kind kind = Kind::end;
    std::string bytes;
    int status = 0;
  };

  virtual ~Conversation() = default;

  /// Never waits. What does not fit goes out while somebody waits in `next`.
  virtual void write(std::string_view bytes) = 0;

  /// As `write`, for bytes that are large or go to many. They need not be copied.
  virtual void write_shared(const std::shared_ptr<const std::string>& bytes) { write(*bytes); }

  virtual void end_input() = 0;

  /// One task at a time may wait here. It is not called again after the end.
  virtual Task<Piece> next() = 0;
};

/// The processes of conversations that are over. Each is given a moment to end by itself, as one
/// does when its input closes, so that it can clean up on its host.
class Farewells {
 public:
  Farewells() = default;
  Farewells(const Farewells&) = delete;
  Farewells& operator=(const Farewells&) = delete;

  /// Blocks until all have ended, and kills those that take longer than three seconds.
  ~Farewells();

  void add(pid_t pid) { processes_.push_back(pid); }

 private:
  std::vector<pid_t> processes_;
};

/// What a command reads from. A long transfer is faster through a socket, but a shell cannot open
/// one as /dev/stdin.
enum class Input { pipe, socket };

/// Without `farewells`, the command's process group is killed at once when the conversation goes.
std::unique_ptr<Conversation> converse_with(const Command& command, Farewells* farewells = nullptr,
                                            Input input = Input::pipe);

}  // namespace drover::remote
