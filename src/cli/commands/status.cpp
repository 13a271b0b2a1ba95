#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/status/document.hpp"
#include "cli/status/filter.hpp"
#include "cli/status/text.hpp"

namespace drover::cli {
namespace {

Task<std::string> rendered_status(Invocation& call, Connection& model, Format format) {
  const wire::ModelStatus status = filter_status(co_await model.status(), call.arguments.operands);
  if (format != Format::text) co_return render_document(status_document(status), format);
  const bool with_colour = call.arguments.has("color") ||
                           (call.console.output_has_colour() && !call.arguments.has("no-color"));
  co_return status_tables(
      status, {.with_relations = call.arguments.has("relations"), .with_colour = with_colour});
}

/// What goes between one view and the next.
const char* view_separator(const Console& console, Format format, bool is_first) {
  constexpr const char* clear_screen = "\x1b[H\x1b[2J";
  if (format == Format::json) return "";
  if (console.output_is_terminal()) return clear_screen;
  if (format == Format::yaml) return "---\n";
  return is_first ? "" : "\n";
}

Task<void> watch_status(Invocation& call, std::string name, Format format, Duration interval) {
  constexpr Duration shortest_frame = 100ms;
  Connection model = co_await connect_to_model(call, name);
  const Feed progress = co_await watch_progress(model);
  for (std::string shown;;) {
    std::string view = co_await rendered_status(call, model, format);
    if (view != shown) {
      call.console.print(view_separator(call.console, format, shown.empty()) + view);
    }
    shown = std::move(view);
    co_await call.clock.sleep(shortest_frame);
    co_await progress.next(interval);
  }
}

Task<void> run_status(Invocation& call) {
  call.arguments.allow_one_of({"color", "no-color"});
  const Format format = format_of(call.arguments);
  const std::optional<Duration> interval = call.arguments.duration("watch");
  const std::string name = chosen_model(call);
  if (interval) {
    co_await despite_restarts(call, [&] { return watch_status(call, name, format, *interval); });
  } else {
    Connection model = co_await connect_to_model(call, name);
    call.console.print(co_await rendered_status(call, model, format));
  }
}

}  // namespace

CommandSpec status_command() {
  return {
      .name = "status",
      .operands = {"[PATTERN...]", 0, any_number},
      .summary = "Show the model's applications, units and machines",
      .details = "A pattern picks applications, units or machines by name, with * as in a shell.",
      .examples = {"drover status --relations", "drover status --watch",
                   "drover status --format json 'web/*'"},
      .flags = {model_flag(),
                format_flag(),
                {.names = "--relations,--integrations", .help = "list the relations too"},
                {.names = "--watch",
                 .value = "DURATION",
                 .help = "redraw on each event, and look again this often (5s)",
                 .implied = "5s"},
                {.names = "--color", .help = "use colour, even if this is no terminal"},
                {.names = "--no-color", .help = "use no colour"},
                {.names = "--utc", .help = "changes nothing, since times are always in UTC"},
                unsupported("--storage", "`drover storage` lists it")},
      .run = run_status};
}

}  // namespace drover::cli
