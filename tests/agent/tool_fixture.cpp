#include "agent/tool_fixture.hpp"

#include "agent/tools/command_line.hpp"
#include "agent/tools/toolbox.hpp"

namespace drover::agent {

ToolFixture::ToolFixture() {
  local.relations[db] = {.name = {.id = db, .endpoint = "db", .remote_application = "pg"},
                         .members = {{"pg/0", 1}}};
  controller.answer(wire::uniter::leading_term, term);
  begin(Hook{.kind = HookKind::config_changed});
}

void ToolFixture::begin(std::optional<Hook> hook) {
  context.emplace(station, "web/0", local, remote, std::move(hook));
}

std::string ToolFixture::run(const Words& words, const std::string& input) {
  ToolCall call = parse_tool_arguments(tool_named(words.at(0)), {words.begin() + 1, words.end()});
  if (call.flags.erase("file") > 0) call.settings = parse_settings_file(input, "the input");

  Json value;
  const auto ask = [&]() -> Task<void> { value = co_await tools_for(*context)(call); };
  clock.run(loop, async::race(link.run(), ask()));
  return format_tool_output(value, call.flags.contains("format") ? call.flags["format"] : "smart");
}

}  // namespace drover::agent
