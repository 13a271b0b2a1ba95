#include "scale/scenario.hpp"

#include <algorithm>

#include "api/client.hpp"
#include "api/websocket.hpp"
#include "scale/agents.hpp"
#include "scale/controller.hpp"
#include "wire/client_facade.hpp"

namespace drover::scale {
namespace {

using Words = std::vector<std::string>;

double milliseconds(Moment from, Moment until = std::chrono::steady_clock::now()) {
  return std::chrono::duration<double, std::milli>(until - from).count();
}

void report(const std::string& what, double figure, const char* unit,
            std::optional<double> target = std::nullopt) {
  const std::string verdict =
      target ? fmt::format("target {}: {}", *target, figure <= *target ? "met" : "MISSED") : "";
  fmt::print("{:52} {:8.1f} {:6} {}\n", what, figure, unit, verdict);
  std::fflush(stdout);
}

double percentile(std::vector<double> samples, std::size_t rank) {
  std::ranges::sort(samples);
  return samples.at((((samples.size() * rank) + 99) / 100) - 1);
}

class Scenario {
 public:
  Scenario(controller::Home home, Plan plan) : home_(std::move(home)), plan_(std::move(plan)) {}

  Task<void> run() {
    home_.initialise({.provider = "plain", .store = {.url = plan_.store}});
    tasks_.spawn(controller_.run());
    co_await tasks_.run(take_steps());
  }

 private:
  using Step = Task<void> (Scenario::*)(api::Client&);

  Task<void> take_steps() {
    co_await controller_.until_ready();
    co_await build_model();
    co_await measure_idleness();
    co_await connected(&Scenario::measure_config_changes);
    co_await connected(&Scenario::measure_spreading);
    co_await measure_status();
    co_await measure_restart();
    co_await measure_growth();
  }

  Task<std::string> drover(Words words) const {
    words.insert(words.begin(), plan_.drover);
    return async::run_checked({.argv = std::move(words)});
  }

  /// From the start of the command until the model is settled.
  Task<double> time_to_settle(Words command) const {
    const Moment began = std::chrono::steady_clock::now();
    co_await drover(std::move(command));
    co_await drover({"wait"});
    co_return milliseconds(began);
  }

  /// The units go round the machines.
  Words deployment(const char* charm, const std::string& name, std::size_t units) const {
    Words machines;
    while (machines.size() < units) {
      machines.push_back(std::to_string(machines.size() % plan_.machines));
    }
    return {"deploy", plan_.charms / charm,  name,  //
            "-n",     std::to_string(units), "--to", join(machines, ",")};
  }

  Task<void> connected(Step step) {
    const controller::Access access = home_.access().value();
    const api::Dialer dial = api::websocket_dialer(access.address, access.ca_certificate);
    api::Client client(co_await dial());
    const auto log_in_and_go = [&]() -> Task<void> {
      co_await client.call(wire::login, {.model = "load", .secret = access.secret});
      co_await (this->*step)(client);
    };
    co_await client.run(log_in_and_go());
  }

  Task<void> build_model() {
    const std::size_t machines = plan_.machines;
    co_await drover({"add-model", "load"});
    report(fmt::format("adding {} machines", machines),
           co_await time_to_settle({"add-machine", "-n", std::to_string(machines)}), "ms");
    co_await drover(deployment("hub", "hub", 1));
    co_await drover(deployment("hub", "single", 1));
    co_await drover(deployment("spoke", "second", machines));
    co_await drover(deployment("spoke", "third", machines));
    co_await drover(deployment("spoke", "fourth", machines - 2));
    co_await time_to_settle(deployment("spoke", "spoke", machines));
    report(fmt::format("relating {} units to one", machines),
           co_await time_to_settle({"integrate", "hub", "spoke"}), "ms");
  }

  Task<void> measure_idleness() {
    const Duration used = controller_.processor_time();
    const std::size_t hooks = seen_.hooks;
    co_await clock_.sleep(plan_.idle_time);
    report(
        fmt::format("controller with {} agents and {} units", plan_.machines, 4 * plan_.machines),
        controller_.megabytes("VmRSS"), "MB", 500);
    report(fmt::format("  idle for {}, with {} update-status hooks",
                       format_duration(plan_.idle_time), seen_.hooks - hooks),
           100.0 * static_cast<double>((controller_.processor_time() - used).count()) /
               static_cast<double>(plan_.idle_time.count()),
           "% core", 5);
  }

  Task<void> measure_config_changes(api::Client& client) {
    constexpr std::size_t changes = 500;
    std::vector<double> times;
    while (times.size() < changes) {
      const Moment began = std::chrono::steady_clock::now();
      co_await client.call(
          wire::client::update,
          {.application = "single", .config = {{"word", std::to_string(times.size())}}});
      while (seen_.config_changed["single"] < began) co_await seen_.changed.wait();
      times.push_back(milliseconds(began, seen_.config_changed["single"]));
      co_await client.call(wire::client::wait, std::nullopt);
    }
    report("a config change to its hook: median", percentile(times, 50), "ms");
    report("  99th percentile", percentile(times, 99), "ms", 20);
  }

  Task<void> measure_spreading(api::Client& client) {
    std::vector<double> times;
    for (const char* word : {"one", "two", "three", "four", "five"}) {
      const Moment began = std::chrono::steady_clock::now();
      co_await client.call(wire::client::update,
                           {.application = "hub", .config = {{"word", word}}});
      while (seen_.readers[word] < plan_.machines) co_await seen_.changed.wait();
      times.push_back(milliseconds(began));
      co_await client.call(wire::client::wait, std::nullopt);
    }
    report(fmt::format("one change read by {} related units", plan_.machines),
           percentile(times, 50), "ms", 2000);
  }

  Task<void> measure_status() {
    for (const char* format : {"tabular", "json"}) {
      std::vector<double> times;
      while (times.size() < 5) {
        const Moment began = std::chrono::steady_clock::now();
        const std::string shown = co_await drover({"status", "--format", format});
        times.push_back(milliseconds(began));
        if (shown.find(fmt::format("third/{}", plan_.machines - 1)) == std::string::npos) {
          throw Error(ErrorKind::failed, "the status lacks a unit");
        }
      }
      report(fmt::format("drover status --format {}", format), percentile(times, 50), "ms", 1000);
    }
    report("the controller's peak so far", controller_.megabytes("VmHWM"), "MB");
  }

  Task<void> measure_restart() {
    const Moment began = std::chrono::steady_clock::now();
    controller_.kill();
    co_await controller_.until_ready();
    co_await drover({"wait"});
    report("SIGKILL of the controller to settled", milliseconds(began), "ms", 30'000);
  }

  Task<void> measure_growth() {
    std::vector<double> adding;
    std::vector<double> removing;
    for (const std::size_t units : {plan_.machines / 5, plan_.machines * 2}) {
      const std::string name = adding.empty() ? "few" : "many";
      adding.push_back(co_await time_to_settle(deployment("spoke", name, units)));
      report(fmt::format("adding {} units", units), adding.back(), "ms");
      Words removal{"remove-unit", "--no-prompt"};
      for (std::size_t unit = 0; unit < units; ++unit) {
        removal.push_back(fmt::format("{}/{}", name, unit));
      }
      removing.push_back(co_await time_to_settle(removal));
      report("  and removing them", removing.back(), "ms");
    }
    report("  ten times the units: adding takes", adding[1] / adding[0], "times", 12);
    report("  and removing", removing[1] / removing[0], "times", 12);
  }

  controller::Home home_;
  Plan plan_;
  async::SystemClock clock_;
  async::Worker tasks_;
  Agents agents_{tasks_};
  Sightings& seen_ = agents_.seen();
  ControllerProcess controller_{home_, std::bind_front(&Agents::start, &agents_)};
};

}  // namespace

Task<void> measure(controller::Home home, Plan plan) {
  Scenario scenario(std::move(home), std::move(plan));
  co_await scenario.run();
}

}  // namespace drover::scale
