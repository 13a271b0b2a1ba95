#include <poll.h>

#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "wire/events.hpp"

namespace drover::cli {
namespace {

/// A quiet model gives nothing to write, so no write would find out.
bool nobody_reads(const Console& console) {
  pollfd output{.fd = console.files().output};
  return poll(&output, 1, 0) > 0;
}

/// JSON leaves DEL and U+0080 to U+009F as they are, and a terminal would obey them.
std::string event_line(const wire::client::Event& event) {
  const std::string json = encode(event);
  std::string line;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const bool is_upper_control =
        json[at] == '\xc2' && static_cast<unsigned char>(json[at + 1]) < 0xa0;
    if (is_upper_control) ++at;
    if (is_upper_control || json[at] == '\x7f') {
      line += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[at]));
    } else {
      line += json[at];
    }
  }
  return line + '\n';
}

Task<void> print_events(Invocation& call, std::string name) {
  constexpr Duration between_looks_at_output = 1s;
  Connection model = co_await connect_to_model(call, name);
  wire::WatchEvent first =
      co_await model.call(wire::client::watch, {.kind = wire::client::events_kind});
  const Feed feed{model, first.watcher};
  for (Json batch = std::move(first.event); !nobody_reads(call.console);
       batch = co_await feed.next(between_looks_at_output)) {
    if (batch.is_null()) continue;
    const auto events = from_json<wire::client::Batch<wire::client::Event>>(batch).items;
    for (const wire::client::Event& event : events) {
      call.console.print(event_line(event));
      if (event.type == wire::client::EventType::synced && call.arguments.has("no-tail")) co_return;
    }
  }
}

Task<void> run_events(Invocation& call) {
  const std::string name = chosen_model(call);
  co_await despite_restarts(call, [&] { return print_events(call, name); });
}

}  // namespace

CommandSpec events_command() {
  return {
      .name = "events",
      .summary = "Print the model's state and then its changes, as JSON lines",
      .details =
          "The state comes between a `reset` and a `synced` event. It comes again after a "
          "restart of the controller, and if the output is read too slowly.",
      .examples = {"drover events", "drover events --no-tail"},
      .flags = {model_flag(), {.names = "--no-tail", .help = "print the present state, and end"}},
      .run = run_events};
}

}  // namespace drover::cli
