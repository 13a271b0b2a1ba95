#include "cli/commands/commands.hpp"
#include "cli/output/format.hpp"
#include "wire/constraints.hpp"
#include "wire/entities.hpp"

namespace drover::cli {
namespace {

Task<void> run_version(Invocation& call) {
  const std::string as_juju =
      fmt::format("{}-genericlinux-{}", wire::juju_version, wire::host_architecture());
  const Format format = format_of(call.arguments);
  if (format != Format::text) {
    const JsonObject versions{{"version", as_juju}, {"drover-version", DROVER_VERSION}};
    call.console.print(render_document(versions, format));
    co_return;
  }
  if (call.arguments.has(juju_name_key)) co_return call.console.say("{}", as_juju);
  call.console.say("drover {}", DROVER_VERSION);
  if (call.arguments.has("all")) call.console.say("Juju interface {}", as_juju);
}

}  // namespace

CommandSpec version_command() {
  return {.name = "version",
          .summary = "Show drover's version",
          .details =
              "In JSON and YAML, `version` is the Juju release whose interface drover has, since "
              "that is what Juju's clients check. drover's own is `drover-version`.",
          .examples = {"drover version"},
          .flags = {{.names = "--all", .help = "also show the Juju release"}, format_flag()},
          .run = run_version};
}

}  // namespace drover::cli
