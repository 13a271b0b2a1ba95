#include "play/strategy/batch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "play/assignment/keywords.hpp"
#include "playbook/selection.hpp"

namespace drover::play {
namespace {

/// An object may be a vault's secret.
bool is_plain_throughout(const data::Value& value) {
  if (value.is_list()) return std::ranges::all_of(value.as_list(), is_plain_throughout);
  if (!value.is_dict()) return !value.is_object();
  return std::ranges::all_of(value.as_dict(), is_plain_throughout, &data::Dict::Entry::second);
}

std::string arguments_for_junit(const playbook::TaskSpec& task,
                                const settings::Settings& settings) {
  if (std::ranges::count(settings.callbacks, "junit") == 0) return "";
  if (task.origin.is_secret() || tasks::may_have_no_log(task, settings.no_log)) return "";
  std::vector<std::string> pairs;
  for (const auto& [name, value] : task.arguments) {
    if (is_plain_throughout(value)) pairs.push_back(data::to_str(name) + "=" + data::to_str(value));
  }
  return join(pairs, ", ");
}

}  // namespace

Batch::Batch(Stage& stage, const Script& script, HostNames members)
    : stage_(stage),
      script_(script),
      members_(std::move(members)),
      handlers_([this](const playbook::TaskSpec& handler) { return name_handler(handler); }),
      forks_(forks()) {
  const playbook::Play& play = script.play;
  const bool gathers = play.gathering && script.plan.gathering != Gathering::none;
  auto whole = std::make_shared<playbook::Block>();
  if (gathers) whole->body.emplace_back(play.gathering);
  whole->body.emplace_back(script.tasks);

  for (const std::string& name : members_) {
    if (stage.standing.is_out(name)) continue;
    Host& host = hosts_.emplace_back(Host{.name = name, .walk = Walk(whole)});
    if (gathers && script.plan.gathering == Gathering::missing &&
        stage.variables.memory_of(name).has_gathered()) {
      host.walk.advance();
    }
  }
  for (const playbook::HandlerGroup& group : play.handlers) handlers_.add(group);
  update_play_magic();
  if (!jinja::has_templates(play.vars_files)) {
    common_play_files_ =
        stage.library.read_vars_files({.play = &play, .play_files = script.answers}, true, true);
  }
}

Task<Batch::Sequel> Batch::run() {
  open_ahead();
  if (residence() != nullptr) {
    co_await reside();
  } else if (is_lockstep()) {
    co_await run_in_lockstep();
  } else {
    co_await run_freely();
  }
  const auto is_out = [&](const Host& host) { return stage_.standing.is_out(host.name); };
  const bool is_wiped_out = hosts_.size() == members_.size() && std::ranges::all_of(hosts_, is_out);
  co_return is_wiped_out ? Sequel::stop : sequel_;
}

void Batch::update_play_magic() {
  const auto still_in = [&](HostNames names) {
    std::erase_if(names, [&](const std::string& name) { return stage_.standing.is_out(name); });
    return as_list_value(names);
  };
  playbook::RoleUses roles = script_.play.roles;
  roles.insert(roles.end(), public_roles_.begin(), public_roles_.end());
  data::Dict magic = magic_of_roles(roles);
  magic.set("ansible_play_name", script_.plan.name);
  magic.set("ansible_play_hosts_all", as_list_value(script_.plan.hosts));
  magic.set("ansible_play_hosts", still_in(script_.plan.hosts));
  magic.set("ansible_play_batch", still_in(members_));
  magic.set("play_hosts", magic.get("ansible_play_batch"));
  play_magic_ = std::move(magic);
}

SharedVariables Batch::variables_for(Host& host, const playbook::TaskSpec& task) {
  playbook::Sources sources{.play = &script_.play, .play_files = script_.answers};
  if (const HostMemory& memory = stage_.variables.memory_of(host.name);
      !common_play_files_ && host.facts_behind_files != memory.facts_version()) {
    stage_.variables.with_sources(sources, &host.name, play_magic_, [&](const auto& all) {
      host.play_files = stage_.library.read_vars_files(all, memory.has_gathered(), true);
    });
    host.facts_behind_files = memory.facts_version();
  }
  sources.scope = task.scope.get();
  sources.role = task.role.get();
  sources.public_roles = public_roles_;
  sources.play_files = common_play_files_ ? *common_play_files_ : host.play_files;
  return stage_.variables.complete(sources, &host.name, play_magic_);
}

/// For a host that need not be in the batch.
SharedVariables Batch::variables_for(const std::string& host, const playbook::TaskSpec& task) {
  playbook::Sources sources{.play = &script_.play,
                            .scope = task.scope.get(),
                            .role = task.role.get(),
                            .public_roles = public_roles_,
                            .play_files = script_.answers};
  const std::string* name = host.empty() ? nullptr : &host;
  data::List files;
  if (!common_play_files_) {
    stage_.variables.with_sources(sources, name, play_magic_, [&](const auto& all) {
      files = stage_.library.read_vars_files(all, false, false);
    });
  }
  sources.play_files = common_play_files_ ? *common_play_files_ : files;
  return stage_.variables.complete(sources, name, play_magic_);
}

std::optional<std::string> Batch::name_handler(const playbook::TaskSpec& handler) {
  const SharedVariables variables = variables_for(std::string(), handler);
  try {
    return data::to_str(jinja::Templar(stage_.context.engine, *variables).evaluate(handler.name));
  } catch (const Error& error) {
    if (!handler.scope->keywords.contains("listen")) {
      options().warn(fmt::format("Handler '{}' is unusable: its name cannot be evaluated: {}",
                                 handler.title(), error.message()));
    }
    return std::nullopt;
  }
}

/// None if no scope gives it.
data::Value Batch::keyword_for(Host& host, const playbook::TaskSpec& task, std::string_view name) {
  for (const data::Value& written : task.keyword_values(name)) {
    if (!jinja::has_templates(written)) return written;
    const SharedVariables variables = variables_for(host, task);
    data::Value value = jinja::Templar(stage_.context.engine, *variables).evaluate(written);
    if (!jinja::is_omit(value)) return value;
  }
  return {};
}

bool Batch::flag_for(Host& host, const playbook::TaskSpec& task, std::string_view name,
                     bool fallback) {
  try {
    const data::Value value = keyword_for(host, task, name);
    return value.is_none() ? fallback : playbook::flag_of(value, name);
  } catch (const Error& error) {
    throw task.explain(error);
  }
}

std::shared_ptr<const TaskLabel> Batch::label_for(Host& host, const playbook::TaskSpec& task) {
  const SharedVariables variables = variables_for(host, task);
  // What cannot be evaluated yet, such as a name with `item` in it, is shown as it was written.
  const auto shown = [&](const data::Value& written) {
    try {
      return jinja::Templar(stage_.context.engine, *variables).evaluate(written);
    } catch (const Error&) {
      return written;
    }
  };
  const data::Value name = shown(task.name);
  const bool has_name = !jinja::is_omit(name) && data::is_truthy(name);
  TaskLabel label;
  label.name = has_name ? data::to_str(name) : task.written_action;
  if (task.action != "include_role") {
    label.name = playbook::with_role_name(task, label.name);
  } else if (!has_name) {
    const char* key = task.arguments.contains("name") ? "name" : "role";
    label.name += " : " + data::to_str(shown(task.arguments.get(key)));
  }
  label.name = options().loader.secrets().hide_in_text(label.name);
  label.action = task.action;
  label.written_action = task.written_action.empty() ? task.action : task.written_action;
  if (task.role) label.role = task.role->role->full_name();
  label.arguments =
      options().loader.secrets().hide_in_text(arguments_for_junit(task, options().settings));
  label.origin = task.origin;
  label.is_handler = task.is_handler;
  label.check_mode = options().check_mode;
  if (const data::Value* own = task.keyword("check_mode"); own && !only_looks(options())) {
    const data::Value value = shown(*own);
    if (!jinja::is_omit(value)) label.check_mode = data::to_flag(value).value_or(label.check_mode);
  }
  return std::make_shared<const TaskLabel>(std::move(label));
}

Assignment Batch::assignment_for(Host& host, const Move& move) {
  return {.task = move.task,
          .label = move.label,
          .host = host.name,
          .variables = variables_for(host, *move.task),
          .variables_of = [this, &task = *move.task](const std::string& other) {
            return variables_for(other, task);
          }};
}

}  // namespace drover::play
