#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"

namespace drover::cli {
namespace {

constexpr int lines_before_following = 10;

wire::LogLevel log_level_of(const Arguments& arguments) {
  const std::string given = arguments.text("level").value_or("trace");
  const std::string name = to_lower(given);
  if (const auto level = enum_named<wire::LogLevel>(name == "warn" ? "warning" : name)) {
    return *level;
  }
  throw Error(ErrorKind::invalid, "there is no log level '{}'", given)
      .with_nearest(given, {"TRACE", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"});
}

/// Also takes Juju's tags: "unit-web-0" and "machine-3".
std::string log_entity(std::string name) {
  if (name.find('*') != std::string::npos) {
    throw Error(ErrorKind::not_supported, "debug-log takes no patterns such as '{}'", name)
        .with_hint("an application's name stands for all its units");
  }
  // No application's name ends in a part of digits alone.
  const std::size_t dash = name.rfind('-');
  if (dash == std::string::npos || !parse_integer(name.substr(dash + 1))) return name;
  name[dash] = '/';
  if (name.starts_with("machine/")) return name.substr(dash + 1);
  return name.starts_with("unit-") ? name.substr(name.find('-') + 1) : name;
}

std::vector<std::string> log_entities(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> names = arguments.list(flag);
  for (std::string& name : names) name = log_entity(name);
  return names;
}

wire::client::ReadLog log_request(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  arguments.allow_one_of({"tail", "no-tail"});
  arguments.allow_one_of({"tail", "limit"});
  arguments.allow_one_of({"lines", "limit"});
  arguments.allow_one_of({"lines", "replay"});
  const bool must_end = arguments.has("no-tail") || arguments.has("limit");
  const bool follow = arguments.has("tail") || (call.console.output_is_terminal() && !must_end);
  const int usual = follow && !arguments.has("replay") ? lines_before_following : 0;
  const int lines = arguments.count("lines", 0).value_or(usual);
  return {.last = static_cast<std::size_t>(arguments.count("limit", 0).value_or(lines)),
          .level = log_level_of(arguments),
          .include = log_entities(arguments, "include"),
          .exclude = log_entities(arguments, "exclude"),
          .follow = follow};
}

std::string log_text(const wire::LogRecord& record, Format format) {
  const std::string time = format_timestamp(record.time);
  const std::string level = to_upper(name_of(record.level));
  if (format == Format::text) {
    const std::string entity =
        parse_integer(record.entity) ? "machine-" + record.entity : record.entity;
    const std::string margin = fmt::format("{} {} {} {}: ", time, entity, level, record.source);
    return printable(indented(record.message, printable_line(margin)));
  }
  const JsonObject document{{"timestamp", time},
                            {"entity", record.entity},
                            {"level", level},
                            {"module", record.source},
                            {"message", record.message}};
  return (format == Format::yaml ? "---\n" : "") + render_document(document, format);
}

void print_records(const Console& console, const std::vector<wire::LogRecord>& records,
                   Format format) {
  std::string text;
  for (const wire::LogRecord& record : records) text += log_text(record, format);
  console.print(text);
}

Task<void> run_debug_log(Invocation& call) {
  const Format format = format_of(call.arguments);
  const wire::client::ReadLog request = log_request(call);
  Connection model = co_await connect_to_model(call);
  const wire::client::LogPage page = co_await model.call(wire::client::read_log, request);
  if (call.arguments.count("lines", 0) != 0) print_records(call.console, page.records, format);
  // No error, since the log also holds what the model no longer has.
  if (page.records.empty() && !request.include.empty()) {
    call.console.remark("The log has no such line from {}.", join(request.include, " or "));
  }
  if (!page.watcher) co_return;

  const Feed feed{model, *page.watcher};
  for (;;) {
    const auto batch = from_json<wire::client::Batch<wire::LogRecord>>(co_await feed.next());
    print_records(call.console, batch.items, format);
    if (batch.dropped > 0) call.console.remark("({} left out)", counted(batch.dropped, "line"));
  }
}

}  // namespace

CommandSpec debug_log_command() {
  return {
      .name = "debug-log",
      .summary = "Show what hooks, agents and workers have logged",
      .details =
          "On a terminal it shows the last 10 lines and follows. Anywhere else it shows all, and "
          "ends. With --format json, each line is one JSON object.",
      .examples = {"drover debug-log", "drover debug-log --include web --level warning --limit 50"},
      .flags =
          {model_flag(),
           {.names = "-n,--lines", .value = "N", .help = "begin with the last N lines"},
           {.names = "--limit", .value = "N", .help = "show the last N lines and end; 0 is all"},
           {.names = "--replay", .help = "begin with the first line"},
           {.names = "--tail", .help = "follow, even if this is no terminal"},
           {.names = "--no-tail", .help = "do not follow"},
           {.names = "-l,--level", .value = "LEVEL", .help = "only this level and above"},
           {.names = "-i,--include",
            .value = "NAME,...",
            .help = "only these applications, units or machines",
            .repeats = true},
           {.names = "-x,--exclude", .value = "NAME,...", .help = "all but these", .repeats = true},
           format_flag(),
           unsupported("--include-module,--exclude-module,--include-labels,--exclude-labels",
                       "filter the output of --format json"),
           unsupported("--date,--utc,--ms,--location",
                       "each line has its date and time, in UTC and to the second")},
      .run = run_debug_log};
}

}  // namespace drover::cli
