#include "api/source.hpp"

#include <algorithm>

namespace drover::api {

Task<void> until_any_ready(std::vector<Source*> sources) {
  const auto signal = std::make_shared<async::Signal>();
  for (Source* source : sources) source->wake_through(signal);
  while (std::ranges::none_of(sources, &Source::is_ready)) co_await signal->wait();
}

}  // namespace drover::api
