#include "play/options.hpp"

#include "play/events/masking.hpp"

namespace drover::play {

Task<void> RunOptions::send(Event event) const {
  std::visit(
      [](auto& each) {
        if constexpr (requires { each.time; }) each.time = std::chrono::system_clock::now();
      },
      event);
  return events.send(std::make_shared<const Event>(masked(std::move(event), loader.secrets())));
}

Task<std::optional<std::string>> RunOptions::ask(Question question) const {
  question.prompt = loader.secrets().hide_in_text(question.prompt);
  return ask_user(std::move(question));
}

}  // namespace drover::play
