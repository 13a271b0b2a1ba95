#pragma once

#include "play/assignment/assignment.hpp"
#include "play/assignment/onlookers.hpp"
#include "play/assignment/route.hpp"

namespace drover::play::actions {

/// What an action gives beside its result. Changes count only if the task succeeds.
struct Effects {
  std::vector<VariableChange> changes;
  std::optional<CustomStats> stats;
  std::optional<data::Dict> include;             ///< Its arguments.
  std::optional<data::Value> python_invocation;  ///< Set if Python ran it, to none or its own.
  bool shows_result = false;
  bool holds_secrets = false;  ///< The result came from a vault, so no output gets it.
};

/// What an action is given: one task, host and item, with everything evaluated.
struct Step {
  RunContext& run;
  const playbook::TaskSpec& task;
  const std::string& host;
  const jinja::Templar& templar;
  const std::string& target;  ///< The delegate, or else the host.
  const jinja::Variables& target_variables;
  std::string action;
  std::string written_action;
  data::Dict arguments;
  data::Dict environment;
  bool check_mode = false;
  bool diff_mode = false;
  bool is_hidden = false;  ///< By `no_log`.
  int timeout_seconds = 0;
  int async_seconds = 0;

  Effects effects;
  Onlookers onlookers;
  std::optional<tasks::Destination> known_destination;

  const tasks::Destination& destination();
  std::shared_ptr<Remote> remote();

  /// One of the target's variables, evaluated. None if it has no such variable.
  data::Value target_variable(std::string_view name) const;

  /// With the task's environment, modes and timeout.
  modules::Call call(std::string module, data::Dict with) const;
  Task<data::Dict> run_call(modules::Call one);

  modules::Arguments checked_by(const modules::ArgumentSpec& spec) const {
    return {action, spec, arguments};
  }
};

/// Work that takes time, or more than one call. It may refer to its step.
using Exchange = std::function<Task<data::Dict>()>;

/// What is left to do: nothing, as here is the result; one call, which may share its round trip;
/// or an exchange.
using Work = std::variant<data::Dict, modules::Call, Exchange>;

struct Action {
  /// One that reaches a host changes nothing here, since it may be asked twice. What it throws
  /// fails the task.
  Work (*prepare)(Step& step) = nullptr;
  bool reaches_host = false;
  bool can_be_a_job = false;  ///< Whether it takes `async`.
};

/// By its short name. Null if it is neither a native action nor a native module.
const Action* find_native_action(const std::string& name);
std::vector<std::string> native_action_names();

/// Calls that go in one round trip.
class Batch {
 public:
  void add(modules::Call call);
  bool is_full() const;
  const std::vector<modules::Call>& calls() const { return calls_; }

  /// Gives a result for each call, up to one that is left to Python, and leaves the batch empty.
  Task<std::vector<data::Dict>> send(std::shared_ptr<Remote> remote);

 private:
  std::vector<modules::Call> calls_;
  std::size_t content_bytes_ = 0;
};

Duration duration_of(double seconds);

/// Tells the call where `ansible_async_dir` keeps jobs.
void add_job_folder(const Step& step, modules::Call& call);

/// Tells the call which of the host's Pythons is meant, for its packages or its facts.
void add_python(const Step& step, modules::Call& call);

/// Throws `invalid` unless a playbook may give a variable this name.
void check_variable_name(const data::Value& name);

// The actions, one file each.
Work add_host(Step& step);
Work assemble(Step& step);
Work assert_that(Step& step);
Work async_status(Step& step);
Work copy(Step& step);
Work debug(Step& step);
Work fail(Step& step);
Work fetch(Step& step);
Work gather_facts(Step& step);
Work group_by(Step& step);
Work include_vars(Step& step);
Work package(Step& step);
Work pause(Step& step);
Work raw(Step& step);
Work reboot(Step& step);
Work render_template(Step& step);
Work script(Step& step);
Work set_fact(Step& step);
Work set_stats(Step& step);
Work shell(Step& step);
Work unarchive(Step& step);
Work uri(Step& step);
Work validate_argument_spec(Step& step);
Work wait_for_connection(Step& step);

}  // namespace drover::play::actions
