// Each line of the input is a call of a hook tool, with tabs between its words. All run in one hook
// of a leader, then in an action. What `--file` names stands for the file's content.

#include "agent/scripted_controller.hpp"
#include "agent/tools/command_line.hpp"
#include "agent/tools/toolbox.hpp"
#include "base/digest.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/wire_methods.hpp"
#include "support/memory_disk.hpp"
#include "support/seeded_random.hpp"
#include "support/virtual_clock.hpp"

namespace drover::fuzz {
namespace {

namespace uniter = wire::uniter;

/// One that gives an empty answer to whatever a uniter asks.
template <typename... Methods>
agent::ScriptedController obliging_controller(Methods... methods) {
  agent::ScriptedController controller;
  ((methods.facade == std::string_view("Uniter") ? controller.answer(methods, {}) : void()), ...);
  return controller;
}

/// web/0, which pg/0 has joined in the relation db:7.
class UnitInMemory {
 public:
  UnitInMemory() {
    local_.relations[db_.id] = {.name = db_, .members = {{"pg/0", 1}}};
    remote_.view.endpoints = {"db", "website"};
    remote_.view.relations[db_.id] = {.remote_application = "pg", .in_scope = true};
    remote_.view.options = {"port", "unset"};
    remote_.view.config = {{"port", 80}};
    remote_.view.storage["data/0"] = {};
    remote_.view.storage_room["data"] = 2;

    const wire::Bag bag{{"key", to_base64("value")}};
    for (const auto method : {uniter::read_state, uniter::leader_settings}) {
      controller_.answer(method, bag);
    }
    controller_.answer(uniter::read_bag, bag);
    controller_.answer(uniter::read_secret, bag);
    controller_.answer(uniter::leading_term, 3);
    controller_.answer(uniter::read_resource, {.digest = sha256(""), .last = true});
    controller_.answer(
        uniter::owned_secrets,
        {{.id = std::string(20, 'a'), .owner = "web", .label = "own", .revision = 2}});
  }

  void run(const std::vector<agent::ToolCall>& calls) {
    clock_.run(loop_, async::race(link_.run(), run_hook_and_action(calls)));
  }

 private:
  Task<void> run_hook_and_action(const std::vector<agent::ToolCall>& calls) {
    const agent::Hook changed{
        .kind = agent::HookKind::relation_changed, .relation = db_, .remote_unit = "pg/0"};
    agent::HookContext hook(station_, "web/0", local_, remote_, changed);
    co_await answer_all(hook, calls);

    agent::HookContext action(station_, "web/0", local_, remote_, std::nullopt);
    action.action.emplace();
    co_await answer_all(action, calls);
  }

  Task<void> answer_all(agent::HookContext& context, const std::vector<agent::ToolCall>& calls) {
    for (agent::ToolCall call : calls) {
      const std::string format = call.flags.contains("format") ? call.flags["format"] : "smart";
      const agent::ToolHandler tools = agent::tools_for(context);
      auto in_time = co_await async::within(clock_, 1min, async::attempt(tools(call)));
      if (context.reboot == agent::Reboot::now) break;  // That tool waits for the hook's death.
      Outcome<Json>& answer = in_time.value();
      require(!answer.failed_with(ErrorKind::failed));  // As a library's exception would show.
      is_accepted(
          [&] { agent::format_tool_output(parse_json(dump_json(answer.value())), format); });
    }
    // What the tools accepted must reach the controller, or the hook would fail after its end.
    uniter::check_size(context.writes());
    require(decode<uniter::Commit>(encode(context.writes())) == context.writes());
    if (context.action) decode<wire::ExecResult>(encode(context.action->result));
  }

  const agent::RelationName db_{.id = 7, .endpoint = "db", .remote_application = "pg"};
  async::Loop loop_;
  test::VirtualClock clock_;
  test::SeededRandom random_{1};
  test::MemoryDisk disk_;
  agent::ScriptedController controller_ = obliging_controller(DROVER_WIRE_METHODS);
  wire::AgentConfig config_{.model_uuid = "u"};
  agent::Link link_{clock_, controller_.dialer(), {}};
  agent::LogSender log_{clock_, link_, "0"};
  agent::Station station_{config_, clock_, random_, disk_, link_, log_};
  agent::LocalState local_;
  agent::RemoteState remote_;
};

/// What the tool's process sends to the agent.
agent::ToolCall call_on(const std::string& line) {
  const std::vector<std::string> words = split(line, '\t');
  agent::ToolCall call =
      agent::parse_tool_arguments(agent::tool_named(words[0]), {words.begin() + 1, words.end()});
  if (const auto file = call.flags.extract("file")) {
    call.settings = agent::parse_settings_file(file.mapped(), "the input");
  }
  return decode<agent::ToolCall>(encode(call));
}

}  // namespace

void hook_tools(std::string_view input) {
  if (input.find("#file") != input.npos) return;  // A secret's value would be read from the disk.
  std::vector<agent::ToolCall> calls;
  for (const std::string& line : split(input, '\n')) {
    const auto call = unless_refused([&] { return call_on(line); });
    if (call && !call->flags.contains("help")) calls.push_back(*call);
  }
  if (!calls.empty()) UnitInMemory().run(calls);
}

}  // namespace drover::fuzz
