#include "api/source.hpp"

#include <algorithm>

namespace drover::api {
namespace {

std::shared_ptr<async::Signal> one_signal_for(const std::vector<Source*>& sources) {
  auto signal = std::make_shared<async::Signal>();
  for (Source* source : sources) source->wake_through(signal);
  return signal;
}

}  // namespace

Task<void> until_any_ready(std::vector<Source*> sources) {
  const auto signal = one_signal_for(sources);
  while (std::ranges::none_of(sources, &Source::is_ready)) co_await signal->wait();
}

Task<void> until_any_ready(const std::vector<Source*>& sources, async::Clock& clock,
                           Duration limit) {
  return clock.wait_for(one_signal_for(sources), limit,
                        [&sources] { return std::ranges::any_of(sources, &Source::is_ready); });
}

}  // namespace drover::api
