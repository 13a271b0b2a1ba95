#include "cli/process/launch.hpp"

#include <fcntl.h>

#include "async/retry.hpp"
#include "base/locking.hpp"
#include "cli/calls/connection.hpp"
#include "cli/input/controller_flags.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/process/joining.hpp"
#include "cli/process/report.hpp"
#include "cli/process/sudo.hpp"
#include "provider/registry.hpp"

namespace drover::cli {
namespace {

controller::HomeSettings chosen_settings(const Invocation& call,
                                         const std::optional<controller::Invitation>& invitation) {
  check_not_logged_in(call.home);
  if (!call.home.access()) {
    return invitation ? settings_to_join(call, *invitation)
                      : with_flags_applied(call, {.provider = provider::default_provider});
  }
  const controller::HomeSettings own = call.home.settings().value();
  if (!own.machines_home.empty()) check_machines_home(own.machines_home, call.home.mark());
  return with_flags_applied(call, own);
}

Descriptor open_controller_log(const controller::Home& home) {
  return open_file(home.controller_log(), O_WRONLY | O_CREAT | O_APPEND);
}

/// Locks the log: no one else does, and the user has then made it before root can.
Descriptor await_turn_to_start(const controller::Home& home) {
  make_private_folder(home.root());
  return lock_exclusively(open_controller_log(home), home.controller_log());
}

void start_controller(Invocation& call) {
  try {
    if (needs_sudo(call.home)) {
      run_as_root(call, "launch", rootless_hint);
    } else {
      launch_controller(call.home);
    }
  } catch (const Error& error) {
    note_start_failure(call, error);
    throw;
  }
}

/// A controller that holds the home and takes no connection is just starting, or just ending.
Task<bool> reach_or_start(Invocation& call) {
  bool started = false;
  const auto once = [&]() -> Task<void> {
    if (call.home.controller_pid()) {
      co_await connect_to_controller(call);
    } else {
      start_controller(call);
      started = true;
    }
  };
  const auto is_fatal = [](const Error& error) {
    return error.kind() != ErrorKind::disconnected && error.kind() != ErrorKind::already_exists;
  };
  co_await async::retry(
      call.clock,
      {.backoff = {.first = 20ms, .longest = 500ms}, .timeout = 1min, .is_fatal = is_fatal}, once);
  co_return started;
}

}  // namespace

void check_chosen_settings(const Invocation& call) {
  const controller::HomeSettings settings = chosen_settings(call, given_invitation(call));
  if (call.home.access()) call.home.initialise(settings);  // By now it only compares them.
}

void prepare_home(Invocation& call) {
  const std::optional<controller::Invitation> invitation = given_invitation(call);
  call.home.initialise(chosen_settings(call, invitation), invitation ? &*invitation : nullptr);
}

void launch_controller(const controller::Home& home) {
  const Descriptor log = open_controller_log(home);
  Pipe report = make_pipe();
  start_daemon(
      {.argv = {own_program(), "controller", "--home", home.root(), "--report"}, .directory = "/"},
      {.output = report.write.get(), .error = log.get()});
  report.write = {};
  if (receive_report(report.read.get())) return;
  throw Error(ErrorKind::failed, "the controller ended before it served")
      .with_hint("its log is {}", home.controller_log().string());
}

Task<bool> ensure_controller(Invocation& call, std::optional<std::string> first_model) {
  check_chosen_settings(call);  // A mistyped provider makes no folder.
  const Descriptor turn = await_turn_to_start(call.home);
  const bool is_first_start = !call.home.access();
  prepare_home(call);
  const bool started = co_await reach_or_start(call);
  if (is_first_start && first_model) co_await furnish_home(call, *first_model);
  co_return started;
}

Task<void> furnish_home(Invocation& call, std::string first_model) {
  if (call.home.has_joined()) co_return;
  co_await ensure_model(call, first_model);
  switch_to(call, first_model);
}

void note_start_failure(Invocation& call, const Error& error) {
  if (error.kind() == ErrorKind::not_supported) call.exit_status = exit_provider_unusable;
}

}  // namespace drover::cli
