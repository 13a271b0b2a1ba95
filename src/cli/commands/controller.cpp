#include <unistd.h>

#include "base/log.hpp"
#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/controller_flags.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/store_choice.hpp"
#include "cli/process/joining.hpp"
#include "cli/process/launch.hpp"
#include "cli/process/report.hpp"
#include "cli/process/service_manager.hpp"
#include "cli/process/sudo.hpp"
#include "controller/daemon.hpp"

namespace drover::cli {
namespace {

/// Whoever started the controller waits on its standard output, and then goes away.
Task<void> serve_and_report(Invocation& call) {
  const StandardFiles files = call.console.files();
  const auto report = [&](const std::optional<Error>& error) {
    try {
      send_report(files.output, error);
    } catch (const Error& unheard) {
      log_warning("nobody waited for this start: {}", unheard.message());
    }
    dup2(files.error, files.output);
  };
  bool is_ready = false;
  auto outcome = co_await async::attempt(controller::run_daemon(call.home, [&] {
    is_ready = true;
    report(std::nullopt);
  }));
  if (!is_ready && !outcome.ok()) report(outcome.error());
  outcome.value();
}

Task<void> announce_ready(Invocation& call, bool is_first_start, ServiceManager manager) {
  if (is_first_start) co_await furnish_home(call, default_model);
  manager.tell_ready();
  call.console.say("The controller is ready. Ctrl-C stops it, and leaves the machines running.");
}

Task<void> serve_in_foreground(Invocation& call) {
  if (!call.arguments.has("home")) prepare_home(call);
  if (needs_sudo(call.home) && !call.home.controller_pid()) {
    continue_as_root(call, {"controller"}, rootless_hint);
  }
  const bool is_first_start = !call.home.access();
  const ServiceManager manager;
  co_await controller::run_daemon(
      call.home, [&] { call.tasks.spawn(announce_ready(call, is_first_start, manager)); });
}

Task<void> run_controller_command(Invocation& call) {
  try {
    co_await (call.arguments.has("report") ? serve_and_report(call) : serve_in_foreground(call));
  } catch (const Error& error) {
    note_start_failure(call, error);
    throw;
  }
}

}  // namespace

CommandSpec controller_command() {
  return {.name = "controller",
          .summary = "Run the controller in the foreground",
          .details =
              "Like `drover bootstrap`, but for a service manager or a terminal: it logs to the "
              "standard error, and ends on SIGINT or SIGTERM. Machines go on running without it.",
          .examples = {"drover controller --provider plain",
                       "drover controller --store etcd://127.0.0.1:2379/drover"},
          .flags = with_store_flags({provider_flag(),
                                     provider_option_flag(),
                                     listen_flag(),
                                     join_flag(),
                                     home_flag(),
                                     {.names = "--report"}}),
          .run = run_controller_command};
}

}  // namespace drover::cli
