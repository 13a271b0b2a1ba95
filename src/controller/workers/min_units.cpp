#include "controller/views/parties.hpp"
#include "controller/workers/workers.hpp"
#include "model/rules/units.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {

Task<void> run_min_units(Host& host) {
  const auto shortfalls = watch::min_units(host.hub(), party::min_units);
  for (;;) {
    for (const std::string& application : co_await shortfalls->next()) {
      const auto add_some = [&](model::Draft& draft) {
        return model::restore_min_units(draft, application);
      };
      const Cause cause = host.causes()
                              .latest_of({model::group::units_of(application),
                                          model::path_of<model::Application>(application)})
                              .leading_to(application + " being below its min_units");
      while (co_await host.decide(cause, add_some)) {
      }
    }
  }
}

}  // namespace drover::controller
