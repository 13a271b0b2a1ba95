#include "async/worker.hpp"
#include "controller/views/parties.hpp"
#include "controller/workers/workers.hpp"
#include "model/rules/cleanups.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {

Task<void> run_cleaner(Host& host) {
  // A step that leaves work rewrites its record, which makes the next event.
  const auto cleanups = watch::cleanups(host.hub(), party::cleaner);
  for (;;) {
    co_await cleanups->next();
    std::optional<Error> failure;
    const auto take_step = [&](std::string key) -> Task<void> {
      const auto outcome = co_await async::attempt(
          host.change(host.causes().latest_of({model::path_of<model::Cleanup>(key)}),
                      [&](model::Draft& draft) { model::clean_up_step(draft, key); }));
      if (!outcome.ok()) failure = outcome.error();
    };
    std::vector<Task<void>> steps;
    for (const std::string& key : host.state().keys(model::group::all<model::Cleanup>())) {
      steps.push_back(take_step(key));
    }
    co_await async::run_all(std::move(steps));
    if (failure) throw Error(*failure);
  }
}

}  // namespace drover::controller
