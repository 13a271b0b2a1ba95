#include <algorithm>
#include <deque>

#include "controller/workers/workers.hpp"
#include "model/rules/healing.hpp"

namespace drover::controller {
namespace {

/// Machines that vanish together are seen together, so that none is healed before healing halts.
constexpr Duration time_to_gather = 1s;

/// Those healed this lately still count as having vanished at once with the next.
constexpr Duration healing_memory = 30s;

class Healer {
 public:
  explicit Healer(Host& host) : host_(host), clock_(host.world().clock) {}

  Task<void> run() {
    for (;;) {
      while (unconfirmed().empty() && ready().empty()) co_await host_.stirred().wait();
      co_await clock_.sleep(time_to_gather);
      co_await confirm();
      for (const std::string& machine : ready()) co_await heal(machine);
    }
  }

 private:
  std::vector<std::string> unconfirmed() {
    std::erase_if(host_.suspects(), [&](const std::string& id) {
      const auto machine = host_.state().find<model::Machine>(id);
      return !machine || machine->instance.empty() || machine->life == wire::Life::dead ||
             machine->fate != model::Fate::running;
    });
    return {host_.suspects().begin(), host_.suspects().end()};
  }

  std::vector<std::string> ready() const {
    std::vector<std::string> ids;
    for (const auto& machine :
         host_.state().records<model::Machine>(model::group::ended_machines)) {
      if (model::is_ready_to_heal(host_.state(), *machine)) ids.push_back(machine->id);
    }
    return ids;
  }

  Task<void> confirm() {
    std::vector<std::string> ended;
    for (const std::string& id : unconfirmed()) {
      const auto machine = host_.state().find<model::Machine>(id);
      if (machine && co_await host_.provider().has_ended(machine->instance)) ended.push_back(id);
    }
    std::erase_if(healed_, [&](Duration time) { return time + healing_memory < clock_.elapsed(); });
    constexpr std::size_t most_in_a_transaction = 50;
    while (!ended.empty()) {
      const auto first =
          ended.end() - static_cast<std::ptrdiff_t>(std::min(ended.size(), most_in_a_transaction));
      const std::vector<std::string> some(first, ended.end());
      ended.erase(first, ended.end());
      co_await host_.model().change(
          [&](model::Draft& draft) { model::note_ended(draft, some, healed_.size()); });
    }
  }

  Task<void> heal(std::string machine) {
    const std::string event = fmt::format("the instance of machine {} ending", machine);
    host_.log(wire::LogLevel::warning, "healer", "healing after " + event);
    healed_.push_back(clock_.elapsed());
    co_await host_.change({{event}}, [&](model::Draft& draft) { model::heal(draft, machine); });
  }

  Host& host_;
  async::Clock& clock_;
  std::deque<Duration> healed_;
};

}  // namespace

Task<void> run_healer(Host& host) {
  Healer healer(host);
  co_await healer.run();
}

}  // namespace drover::controller
