#include "play/options.hpp"

#include "play/events/masking.hpp"

namespace drover::play {

Task<void> RunOptions::send(Event event) const {
  return events.send(std::make_shared<const Event>(masked(std::move(event), loader.secrets())));
}

}  // namespace drover::play
