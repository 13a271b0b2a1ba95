#pragma once

#include <deque>

#include "cli/console.hpp"
#include "wire/client_facade.hpp"

namespace drover::cli {

/// Live progress beside the output. On a terminal it is a block with the latest news of each
/// entity, redrawn in place; anywhere else it is a line for each event.
class ProgressBoard {
 public:
  ProgressBoard(const Console& console, bool in_place) : console_(console), in_place_(in_place) {}

  void show(const wire::client::Batch<wire::client::Progress>& batch);

 private:
  void remember(const wire::client::Progress& news);
  void redraw();

  const Console& console_;
  bool in_place_;
  std::deque<wire::client::Progress> latest_;  ///< One for each entity, the stalest first.
  std::size_t lines_drawn_ = 0;
};

}  // namespace drover::cli
