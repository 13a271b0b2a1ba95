// Using a controller from a home that is not its own.

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/pass.hpp"

namespace drover::cli {
namespace {

Task<Pass> pass_given_to(Invocation& call) {
  const std::string file = call.arguments.operands.empty() ? "-" : call.arguments.operands[0];
  if (file.starts_with("drover-pass:")) {
    throw Error(ErrorKind::invalid, "other users can read a command line, so it takes no pass")
        .with_hint("run `drover login`, and paste the pass");
  }
  if (file != "-") co_return read_pass(read_file(file));
  if (!call.console.input_is_terminal())
    co_return read_pass(read_to_end(call.console.files().input));
  call.console.print_error("Paste your pass: ");
  std::string text;
  while (const std::optional<std::string> line = co_await call.console.read_line()) {
    text += *line;
    if (trim(*line).empty() || trim(*line).ends_with('.')) break;
  }
  co_return read_pass(text);
}

Task<void> run_login(Invocation& call) {
  if (call.home.settings()) {
    throw Error(ErrorKind::refused, "{} has a controller of its own", call.home.root().string())
        .with_hint("set DROVER_HOME to another folder for this login");
  }
  Pass pass = co_await pass_given_to(call);
  if (call.arguments.has("address")) pass.addresses = call.arguments.list("address");
  Connection controller = co_await connect_with(call, pass);
  const std::vector<wire::controller::ModelSummary> models =
      (co_await controller.overview()).models;
  keep_pass(call.home, pass);

  call.console.say("Logged in to {} as '{}'.", controller.address(), pass.user);
  const std::optional<std::string> current = current_model(call.home);
  if (models.empty()) {
    call.console.say("You have access to no model yet. An admin gives it with `drover grant`.");
  } else if (std::ranges::count(models, current, &wire::controller::ModelSummary::name) == 0) {
    switch_to(call, models.front().name);
    call.console.say("Switched to model '{}'.", models.front().name);
  }
}

Task<void> run_logout(Invocation& call) {
  if (!forget_pass(call.home)) {
    co_return call.console.say("{} has not logged in.", call.home.root().string());
  }
  call.console.say("Logged out. The token stays valid until `drover revoke-token`.");
}

}  // namespace

CommandSpec login_command() {
  return {.name = "login",
          .operands = {"[FILE]", 0, 1},
          .summary = "Use another's controller, with a pass",
          .details =
              "The pass comes from `drover add-user` or `drover add-token`. Without FILE, it is "
              "read from the input. It is kept in $DROVER_HOME, and later commands go to its "
              "controller.",
          .examples = {"drover login ci.pass", "drover login ci.pass --address 10.0.0.5:17070"},
          .flags = {{.names = "--address",
                     .value = "IP:PORT,...",
                     .help = "where the controller is from here, if not where it listens",
                     .repeats = true}},
          .run = run_login};
}

CommandSpec logout_command() {
  return {.name = "logout",
          .summary = "Forget this home's pass",
          .examples = {"drover logout"},
          .run = run_logout};
}

}  // namespace drover::cli
