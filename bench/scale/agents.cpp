#include "scale/agents.hpp"

#include "agent/agent.hpp"
#include "api/websocket.hpp"
#include "support/memory_disk.hpp"
#include "wire/names.hpp"

namespace drover::scale {
namespace {

Task<void> tell_word(const agent::ToolHandler& tools) {
  const auto word =
      from_json<std::string>(co_await tools({.tool = "config-get", .operands = {"word"}}));
  const Json relations = co_await tools({.tool = "relation-ids", .operands = {"feed"}});
  for (const std::string& id : from_json<std::vector<std::string>>(relations)) {
    co_await tools(
        {.tool = "relation-set", .flags = {{"relation", id}}, .operands = {"word=" + word}});
  }
}

class LoadedMachine final : public test::MemoryDisk {
 public:
  explicit LoadedMachine(Sightings& seen) : seen_(seen) {}

  Task<int> run(agent::Launch launch) override {
    const std::string application = wire::application_of(launch.unit);
    ++seen_.hooks;
    if (launch.hook == "config-changed") {
      seen_.config_changed[application] = std::chrono::steady_clock::now();
      if (application == "hub") co_await tell_word(launch.tools);
    } else if (launch.hook == "start") {
      co_await launch.tools({.tool = "status-set", .operands = {"active", "serving"}});
    } else if (launch.hook == "feed-relation-changed" && application == "spoke") {
      const Json word = co_await launch.tools({.tool = "relation-get", .operands = {"word"}});
      if (word.is_string()) ++seen_.readers[from_json<std::string>(word)];
    }
    seen_.changed.notify();
    co_return 0;
  }

 private:
  Sightings& seen_;
};

}  // namespace

Task<void> Agents::be_agent(wire::AgentConfig config) {
  if (!dialer_) dialer_ = api::websocket_dialer(config.controller, config.ca_certificate);
  LoadedMachine machine(seen_);
  co_await agent::run_agent(
      {.config = config, .clock = clock_, .random = random_, .host = machine, .dialer = dialer_});
}

}  // namespace drover::scale
