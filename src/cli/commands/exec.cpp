#include "base/digest.hpp"
#include "cli/calls/connection.hpp"
#include "cli/calls/execution.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/task_document.hpp"
#include "cli/status/lookup.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

constexpr Duration usual_exec_limit = 5min;

void check_exec_targets(const Arguments& arguments) {
  if (!arguments.has("unit") && !arguments.has("application") && !arguments.has("machine") &&
      !arguments.has("all")) {
    throw Error(ErrorKind::invalid, "drover exec needs --unit, --application, --machine or --all")
        .with_hint("for example: drover exec --unit web/0 -- hostname");
  }
  for (const std::string& unit : arguments.list("unit")) {
    if (!wire::is_unit_name(unit) && !unit.ends_with("/leader")) {
      throw Error(ErrorKind::invalid, "'{}' is not the name of a unit", unit)
          .with_hint("a unit is named like web/0; --application takes all of them");
    }
  }
}

ExecTargets exec_targets(const Arguments& arguments, const wire::ModelStatus& model) {
  ExecTargets targets;
  for (const std::string& name : arguments.list("unit")) {
    targets.insert(find_unit_or_leader(model, name).name);
  }
  for (const std::string& name : arguments.list("application")) {
    for (const auto& unit : find_application(model, name).units) targets.insert(unit.name);
  }
  for (const std::string& id : arguments.list("machine")) {
    targets.insert(find_machine(model, id).id);
  }
  if (arguments.has("all")) {
    for (const wire::MachineStatus& machine : model.machines) targets.insert(machine.id);
  }
  if (targets.empty()) {
    throw Error(ErrorKind::refused, "there is no unit or machine to run this on");
  }
  return targets;
}

std::string target_label(const std::string& target) {
  return wire::is_unit_name(target) ? target : "machine " + target;
}

/// A lone target's bytes pass through untouched, as they would with ssh.
void pass_output_on(const Console& console, const std::string& target,
                    const wire::ExecResult& result, bool is_alone) {
  const std::string output = from_base64(result.output);
  const std::string error = from_base64(result.error);
  if (is_alone) {
    console.print(output);
    console.print_error(error);
    return;
  }
  const std::string margin = target_label(target) + ": ";
  if (!output.empty()) console.print(printable(indented(output, margin)));
  if (!error.empty()) console.print_error(printable(indented(error, margin)));
}

/// Juju's clients look for the words "timed out" and "task failed".
void judge_task(Invocation& call, const std::string& target, const wire::ExecResult& result,
                bool passes_status_on) {
  const std::string label = target_label(target);
  if (result.truncated) {
    call.fail(Error(ErrorKind::limit, "task failed on {}: its output was cut at {} MB", label,
                    wire::most_exec_output >> 20)
                  .with_hint("write it to a file, and fetch that in parts"));
  }
  if (result.timed_out) {
    call.fail(
        Error(ErrorKind::timed_out, "timed out on {}", label).with_hint("--wait gives it longer"));
  } else if (result.code != 0 && passes_status_on) {
    call.exit_status = result.code;
  } else if (result.code != 0) {
    call.fail({ErrorKind::failed, "task failed on {}, with exit status {}", label, result.code});
  }
}

void show_exec_outcomes(Invocation& call, ExecOutcomes outcomes, Format format) {
  const bool is_alone = outcomes.size() == 1;
  JsonObject document;
  for (auto& [target, outcome] : outcomes) {
    if (!outcome.ok()) {
      Error error = outcome.error();
      error.add_frame("on " + target_label(target));
      call.fail(error);
      continue;
    }
    if (format == Format::text) {
      pass_output_on(call.console, target, outcome.value(), is_alone);
    } else {
      document[target] = task_document(target, outcome.value());
    }
    judge_task(call, target, outcome.value(), is_alone && format == Format::text);
  }
  if (format != Format::text) call.console.print(render_document(document, format));
}

Task<void> run_exec(Invocation& call) {
  const Arguments& arguments = call.arguments;
  check_exec_targets(arguments);
  const Format format = format_of(arguments);
  const wire::ExecCommand request{
      .command = join(arguments.operands, " "),
      .timeout_ms = arguments.duration("wait").value_or(usual_exec_limit).count()};
  if (valid_utf8(request.command) != request.command) {
    throw Error(ErrorKind::invalid, "the command is not UTF-8 text");
  }

  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  ExecTargets targets;
  try {
    targets = exec_targets(arguments, status);
  } catch (const Error& error) {
    if (format != Format::json || error.kind() != ErrorKind::not_found) throw;
    // Juju's clients know an unknown target by success with no output.
    call.console.print_error(printable(error.render()));
    co_return;
  }
  show_exec_outcomes(call, co_await exec_side_by_side(model, targets, request), format);
}

}  // namespace

CommandSpec exec_command() {
  const auto target_flag = [](const char* names, const char* value, const char* help) {
    return Flag{.names = names, .value = value, .help = help, .repeats = true};
  };
  return {
      .name = "exec",
      .operands = {"-- COMMAND...", 1, any_number},
      .summary = "Run a shell command on units or machines",
      .details =
          "The words are joined and given to a shell. On a unit it runs as a hook does: in the "
          "charm's folder, with the hook tools.\n"
          "With one target, its output and exit status are passed on. With several, each line is "
          "labelled, and the exit status is 1 if any failed.",
      .examples = {"drover exec --unit web/0 -- config-get port", "drover exec --all -- uptime"},
      .flags = {model_flag(),
                target_flag("-u,--unit", "UNIT,...", "on these units"),
                target_flag("-a,--application,--app", "NAME,...", "on all their units"),
                target_flag("--machine", "MACHINE,...", "on these machines"),
                {.names = "--all", .help = "on every machine"},
                {.names = "--wait",
                 .value = "DURATION",
                 .help = "end it after this long (5m); 0 is never"},
                format_flag(),
                unsupported("--background", "run `drover exec` itself in the background"),
                unsupported("--parallel,--execution-group", "targets always run side by side"),
                unsupported("--operator", "drover runs no Kubernetes charms")},
      .run = run_exec};
}

}  // namespace drover::cli
