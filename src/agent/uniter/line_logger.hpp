#pragma once

#include "agent/tools/context.hpp"

namespace drover::agent {

/// Turns one of a hook's outputs into log records, a line each. Of a flood it logs the start and
/// the end, so that one hook can neither occupy the controller nor push all else out of the log.
class LineLogger {
 public:
  LineLogger(HookContext& context, wire::LogLevel level) : context_(context), level_(level) {}

  void take(std::string_view bytes);
  void finish();

 private:
  bool is_flooded() const;
  void end_line();

  HookContext& context_;
  wire::LogLevel level_;
  std::string line_;
  std::size_t lines_logged_ = 0;
  std::size_t bytes_logged_ = 0;
  std::size_t bytes_passed_over_ = 0;
  std::string end_of_flood_;
};

}  // namespace drover::agent
