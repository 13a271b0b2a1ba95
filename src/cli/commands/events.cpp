#include <poll.h>

#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "wire/events.hpp"

namespace drover::cli {
namespace {

/// A quiet model gives nothing to write, so no write would find out.
bool nobody_reads(const Console& console) {
  pollfd output{.fd = console.files().output};
  return poll(&output, 1, 0) > 0;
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
      call.console.print(render_document(to_json(event), Format::json));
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
