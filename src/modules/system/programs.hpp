#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "data/value.hpp"

namespace drover::modules {

using Deadline = std::chrono::steady_clock::time_point;

Deadline deadline_in(std::int64_t seconds);

/// For `poll`: never negative.
int milliseconds_until(Deadline deadline);

struct Program {
  std::vector<std::string> argv;
  std::string directory;
  std::string_view input;
  std::map<std::string, std::string> environment;  ///< Over this process's own.
  Deadline deadline = Deadline::max();  ///< Past it, it is stopped with all that it started.
};

struct ProgramOutput {
  int status = 0;  ///< Below 0, the signal that killed it.
  std::string out;
  std::string err;
};

/// Returns when the program has ended, even if a child of it keeps its output open. Throws if it
/// cannot be started.
ProgramOutput run_program(const Program& program);

/// Looks on PATH.
std::optional<std::string> find_program(const std::string& name);

/// Looks on PATH, and then in the sbin folders, which a login's PATH often lacks.
std::optional<std::string> find_tool(const std::string& name);

/// As `find_tool`, but throws `not_found`, with a hint at the package to install.
std::string require_tool(const std::string& name, std::string_view package);

/// For a tool's failure. It adds the hint only if this process is not root's.
Error with_hint_at_become(Error error);

/// What the program prints. None if this host lacks it, or it fails.
std::optional<std::string> ask_program(std::vector<std::string> argv,
                                       Deadline deadline = Deadline::max());

/// Does the work in a forked process, which is stopped if it takes longer than `seconds`.
std::optional<data::Dict> compute_in_child(const std::function<data::Dict()>& work,
                                           std::int64_t seconds);

}  // namespace drover::modules
