// A task that drover has no code for. Ansible's action plugin runs it in a worker of the bridge,
// and reaches the host through drover's connection.

#include "play/actions/python.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/windows/catalog.hpp"
#include "play/assignment/results.hpp"
#include "play/bridge/bridge.hpp"
#include "play/bridge/encoding.hpp"
#include "play/bridge/variables.hpp"
#include "play/connection/helper_program.hpp"
#include "play/connection/plain_shell.hpp"
#include "playbook/keywords.hpp"
#include "playbook/play.hpp"

namespace drover::play::actions {

using data::Dict;
using data::List;
using data::Value;

namespace {

Value text_or_none(const std::string& text) {
  return text.empty() ? Value() : Value(text);
}

class PythonTask {
 public:
  PythonTask(Step& step, std::string reason)
      : step_(step), bridge_(step.run.options.bridge), reason_(std::move(reason)) {}

  Task<Dict> run() {
    step_.effects.python_invocation = Value();
    const std::shared_ptr<bridge::Channel> worker = bridge_.start_worker();
    Dict described = request();
    const Spending spending(step_.onlookers.timer, Cost::python);
    const Value answer = co_await worker->ask_later(
        std::move(described), [this](Dict question) { return serve(std::move(question)); });
    co_return result_from(answer.as_dict());
  }

 private:
  bool is_delegated() const { return step_.target != step_.host; }

  Dict task_fields() const {
    const std::vector<std::string> collections = collections_of(step_.task);
    return {{"action", step_.written_action},
            {"args", step_.arguments},
            {"collections", List(collections.begin(), collections.end())},
            {"environment", List(1, step_.environment)},
            {"check_mode", step_.check_mode},
            {"diff", step_.diff_mode},
            {"no_log", step_.is_hidden},
            {"async_val", step_.async_seconds},
            {"delegate_to", is_delegated() ? Value(step_.target) : Value()}};
  }

  Dict route_fields() const {
    const Route& route = step_.destination().route;
    std::vector<std::string> arguments;
    for (const std::string& word : route.ssh_arguments) arguments.push_back(shell_quote(word));
    modules::Call job;
    add_job_folder(step_, job);
    return {{"type", route.type == "local" ? "local" : "ssh"},
            {"address", route.address.empty() ? route.host : route.address},
            {"port", route.port ? Value(*route.port) : Value()},
            {"user", text_or_none(route.user)},
            {"private_key_file", text_or_none(route.private_key_file)},
            {"ssh_arguments", join(arguments, " ")},
            {"remote_tmp", route.remote_tmp},
            {"shell", step_.target_variable("ansible_shell_executable")},
            {"async_dir", job.arguments.get("_async_dir")}};
  }

  Dict request() const {
    const std::optional<Become>& become = step_.destination().become;
    const auto written = [](const jinja::Variables& variables) {
      return bridge::encode(bridge::written_variables(variables));
    };
    return {{"op", "run_action"},
            {"task", bridge::encode(task_fields(), bridge::Trust::all)},
            {"route", bridge::encode(route_fields())},
            {"become",
             become ? Value(Dict{{"method", become->method}, {"user", become->user}}) : Value()},
            {"variables", written(step_.templar.variables())},
            {"delegate_variables", is_delegated() ? written(step_.target_variables) : Value()},
            {"base", step_.run.engine.options().base_folder.string()}};
  }

  Task<Value> serve(Dict question) {
    const Value op = question.get("op");
    const auto text = [&](std::string_view field) { return question.get(field).as_string(); };
    if (op == "execute") co_return co_await execute(text("command"), text("input"));
    if (op == "put") {
      co_await put(text("local"), text("remote"));
    } else if (op == "fetch") {
      co_await fetch_to(text("remote"), text("local"));
    } else if (op == "reset") {
      co_await step_.run.connections.reset(step_.target);
    } else if (op == "say") {
      co_await say(text("text"), question.get("is_warning") == true);
    } else {
      const Spending spending(step_.onlookers.timer, Cost::control_node);
      const std::optional<Value> answer = bridge::serve_variables(step_.templar, question);
      co_return answer ? *answer : bridge_.serve(question);
    }
    co_return Value();
  }

  /// The task's environment and modes are Ansible's to apply, so these calls have none.
  Task<Dict> call_host(std::string module, Dict arguments) {
    Dict result =
        co_await step_.run_call({.module = std::move(module), .arguments = std::move(arguments)});
    if (!tasks::says(result, "failed")) co_return result;
    throw Error(ErrorKind::failed, "{}", data::to_str(result.get("msg")));
  }

  /// Each way of reaching the host is tried with the helper first, and then perhaps without.
  template <typename T>
  Task<T> with_helper_or_else(Task<T> with_helper, Task<T> with_shell) {
    auto outcome = co_await async::attempt(std::move(with_helper));
    if (!lacks_helper(outcome)) co_return static_cast<T>(std::move(outcome.value()));
    step_.run.options.warn(fmt::format(
        "{} is slower: {}, so each module runs through Ansible and Python, and logs in anew",
        step_.target, outcome.error().message()));
    co_return co_await std::move(with_shell);
  }

  Task<Dict> execute(std::string command, std::string input) {
    Dict result =
        co_await with_helper_or_else(call_host("_python", {{"command", command}, {"input", input}}),
                                     execute_by_shell(step_.remote(), command, input));
    constexpr int command_not_found = 127;
    lacks_program_ = result.get("status") == command_not_found;
    co_return result;
  }

  Task<void> put_by_helper(fs::path local, std::string remote) {
    const std::string upload = co_await step_.remote()->upload(stream_of({.file = local}), "");
    co_await call_host("copy", {{"src", upload}, {"dest", remote}, {"mode", "0600"}});
  }

  Task<void> put(fs::path local, std::string remote) {
    co_await with_helper_or_else(put_by_helper(local, remote),
                                 put_by_shell(step_.remote(), stream_of({.file = local}), remote));
  }

  Task<void> fetch_to(std::string remote, fs::path local) {
    const Descriptor file = open_file(local, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    const auto sink = [&](std::string_view bytes) { write_all(file.get(), bytes); };
    const std::shared_ptr<Remote> host = step_.remote();
    co_await with_helper_or_else(host->download(remote, sink), fetch_by_shell(host, remote, sink));
  }

  Task<void> say(std::string text, bool is_warning) {
    if (step_.is_hidden) co_return;
    if (is_warning) co_return step_.run.options.warn(text);
    co_await step_.run.options.send(Notice{.kind = Notice::Kind::plain, .text = std::move(text)});
  }

  Dict result_from(const Dict& given) {
    step_.effects.shows_result = tasks::says(given, "_ansible_verbose_always");
    step_.effects.holds_secrets = tasks::says(given, "_ansible_no_log");
    step_.effects.python_invocation = given.get("invocation");
    Dict result;
    for (const auto& [name, value] : given) {
      const std::string field = data::to_str(name);
      if (!field.starts_with("_ansible_") && field != modules::needs_python_field)
        result.set(name, value);
    }
    result.erase("invocation");
    if (const Value facts = result.get("ansible_facts"); facts.is_dict())
      facts.as_dict().erase("_ansible_facts_gathered");  // A note of `gather_facts` for Ansible.
    if (lacks_program_ && given.get("_ansible_parsed") == false) {
      result.set("msg", fmt::format("'{}' needs Python on the host, since {}, and none was found "
                                    "(install python3 there, or set ansible_python_interpreter)",
                                    step_.written_action, reason_));
    }
    return result;
  }

  Step& step_;
  bridge::Bridge& bridge_;
  std::string reason_;
  bool lacks_program_ = false;
};

Work python_work(Step& step, const std::string& reason) {
  return Exchange([&step, reason]() -> Task<Dict> {
    PythonTask task(step, reason);
    co_return co_await task.run();
  });
}

Work run_in_python(Step& step) {
  return python_work(step, "it is not built into drover");
}

const Action python_action{.prepare = run_in_python, .reaches_host = true, .can_be_a_job = true};

}  // namespace

std::vector<std::string> collections_of(const playbook::TaskSpec& task) {
  std::vector<std::string> names;
  const auto add = [&](const Value& listed) {
    for (const Value& item : playbook::as_items(listed)) {
      std::string name = data::to_str(item);
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  };
  if (task.role) {
    add(task.role->role->collection);
    add(task.role->role->collections);
  }
  for (const Value& listed : task.keyword_values("collections")) add(listed);
  if (!names.empty() && std::ranges::count(names, "ansible.builtin") == 0) add("ansible.legacy");
  return names;
}

const Action& choose_action(bridge::Bridge& bridge, const playbook::TaskSpec& task,
                            const std::string& name, const std::string& written) {
  const std::vector<std::string> collections = collections_of(task);
  const Action* native = find_native_action(name);
  if (native && (name.starts_with("include_") || !bridge.replaces_module(written, collections)))
    return *native;
  if (windows::is_name_of_windows_module(written) && !bridge.replaces_module(written, {}))
    throw windows::missing_on_windows(written);
  const bridge::Finding& found = bridge.find(bridge::Kind::module, written, collections);
  if (found) return python_action;

  Error error(ErrorKind::not_supported, "drover has no module '{}'", written);
  if (const auto nearest = closest_match(name, native_action_names()); nearest && !native)
    throw std::move(error).with_hint("did you mean '{}'?{}", *nearest,
                                     found.remedy.empty() ? "" : " If not, " + found.remedy);
  throw std::move(error).with_hint(
      "{}", found.remedy.empty()
                ? "neither has Ansible; check its name, and the folders that `library` names"
                : found.remedy);
}

bool runs_in_python(const Action& action) {
  return &action == &python_action;
}

Work leave_to_python(Step& step, const std::string& reason) {
  bridge::Bridge& bridge = step.run.options.bridge;
  const bridge::Finding& found =
      bridge.find(bridge::Kind::module, step.written_action, collections_of(step.task));
  if (found) return python_work(step, reason);
  bridge.require_ansible(fmt::format("{}, so '{}'", reason, step.written_action));
  throw Error(ErrorKind::not_supported, "'{}' needs Ansible's own module, since {}",
              step.written_action, reason)
      .with_hint("{}", found.remedy.empty() ? "the installed Ansible has none of that name"
                                            : found.remedy);
}

}  // namespace drover::play::actions
