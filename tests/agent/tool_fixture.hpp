#pragma once

#include "agent/scripted_controller.hpp"
#include "agent/tools/context.hpp"
#include "base/text.hpp"
#include "support/expect.hpp"
#include "support/memory_disk.hpp"
#include "support/virtual_clock.hpp"

namespace drover::agent {

/// A tool's name and its arguments.
using Words = std::vector<std::string>;

/// A hook of web/0, which leads, and which pg/0 has joined in the relation db:7.
class ToolFixture : public testing::Test {
 protected:
  static constexpr int db = 7;
  static constexpr std::int64_t term = 3;

  ToolFixture();

  /// Begins another hook, or with none a command, which has read and written nothing.
  void begin(std::optional<Hook> hook = std::nullopt);

  void lose_the_lead() { controller.answer(wire::uniter::leading_term, 0); }

  /// Runs a tool as its process would, and gives what it prints. `input` is for `--file -`.
  std::string run(const Words& words, const std::string& input = "");

  Json json_from(const Words& words) { return parse_json(run(words)); }

  std::string refusal(const Words& words) {
    return test::error_of([&] { run(words); }).message();
  }

  const wire::uniter::Commit& writes() const { return context->writes(); }

  async::Loop loop;
  test::VirtualClock clock;
  SecureRandom random;
  test::MemoryDisk disk;
  ScriptedController controller;
  wire::AgentConfig config{.model_uuid = "u"};
  Link link{clock, controller.dialer(), {}};
  LogSender log{clock, link, "0"};
  Station station{config, clock, random, disk, link, log};
  LocalState local;
  RemoteState remote;
  std::optional<HookContext> context;
};

}  // namespace drover::agent
