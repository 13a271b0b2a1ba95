#include "play/events/events.hpp"

namespace drover::play {

std::string path_of(const data::Origin& origin) {
  return origin ? fmt::format("{}:{}", origin.source->file, origin.line) : "";
}

std::string TaskLabel::identity() const {
  return fmt::format("{}:{} {}", path_of(origin), origin.column, action);
}

}  // namespace drover::play
