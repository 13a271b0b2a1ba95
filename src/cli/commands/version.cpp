#include <sys/utsname.h>

#include "cli/commands/commands.hpp"
#include "cli/output/format.hpp"
#include "wire/entities.hpp"

namespace drover::cli {
namespace {

/// As Juju and Debian name it.
std::string host_architecture() {
  static const std::map<std::string, std::string> names{
      {"x86_64", "amd64"}, {"aarch64", "arm64"}, {"ppc64le", "ppc64el"}};
  utsname host{};
  uname(&host);
  return names.contains(host.machine) ? names.at(host.machine) : host.machine;
}

Task<void> run_version(Invocation& call) {
  const std::string as_juju =
      fmt::format("{}-genericlinux-{}", wire::juju_version, host_architecture());
  const Format format = format_of(call.arguments);
  if (format != Format::text) {
    const JsonObject versions{{"version", as_juju}, {"drover-version", DROVER_VERSION}};
    call.console.print(render_document(versions, format));
    co_return;
  }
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
