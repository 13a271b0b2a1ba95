#include "playbook/keywords.hpp"

#include <algorithm>

#include "data/python.hpp"

namespace drover::playbook {
namespace {

Names joined(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

const Names& keywords_for_all() {
  static const Names names{"any_errors_fatal",
                           "become",
                           "become_exe",
                           "become_flags",
                           "become_method",
                           "become_user",
                           "check_mode",
                           "collections",
                           "connection",
                           "debugger",
                           "diff",
                           "environment",
                           "ignore_errors",
                           "ignore_unreachable",
                           "module_defaults",
                           "no_log",
                           "port",
                           "remote_user",
                           "run_once",
                           "tags",
                           "throttle",
                           "timeout"};
  return names;
}

const Names& inheritable_keywords() {
  static const Names names =
      joined(keywords_for_all(), {"delegate_facts", "delegate_to", "notify", "when"});
  return names;
}

}  // namespace

const Names& keywords_of(Holder holder) {
  static const Names play =
      joined(keywords_for_all(),
             {"fact_path",      "force_handlers", "gather_facts", "gather_subset",
              "gather_timeout", "handlers",       "hosts",        "max_fail_percentage",
              "name",           "order",          "post_tasks",   "pre_tasks",
              "roles",          "serial",         "strategy",     "tasks",
              "user",           "vars",           "vars_files",   "vars_prompt"});
  static const Names playbook_import =
      joined(keywords_for_all(), {"import_playbook", "ansible.builtin.import_playbook",
                                  "ansible.legacy.import_playbook", "name", "vars", "when"});
  static const Names role_entry =
      joined(keywords_for_all(), {"delegate_facts", "delegate_to", "name", "role", "vars", "when"});
  static const Names block =
      joined(inheritable_keywords(), {"always", "block", "name", "rescue", "vars"});
  static const Names task =
      joined(inheritable_keywords(),
             {"action", "args", "async", "changed_when", "delay", "failed_when", "local_action",
              "loop", "loop_control", "name", "poll", "register", "retries", "until", "vars"});
  static const Names handler = joined(task, {"listen"});
  static const Names dynamic_include{"action",        "args",    "collections", "debugger",
                                     "ignore_errors", "listen",  "loop",        "loop_control",
                                     "name",          "no_log",  "register",    "run_once",
                                     "tags",          "timeout", "vars",        "when"};

  switch (holder) {
    case Holder::play:
      return play;
    case Holder::playbook_import:
      return playbook_import;
    case Holder::role_entry:
      return role_entry;
    case Holder::block:
      return block;
    case Holder::task:
      return task;
    case Holder::handler:
      return handler;
    case Holder::dynamic_include:
      break;
  }
  return dynamic_include;
}

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

void check_keys(const data::Dict& written, const Names& valid, std::string_view what) {
  for (const auto& [key, value] : written) {
    const std::string name = data::to_str(key);
    if (is_among(name, valid)) continue;
    throw placed(Error(ErrorKind::invalid, "'{}' is not a valid attribute for {}", name, what)
                     .with_nearest(name, valid),
                 key);
  }
}

data::Dict inherited_keywords(const data::Dict& written) {
  data::Dict inherited;
  for (const auto& [key, value] : written) {
    if (value.is_none() || !is_among(data::to_str(key), inheritable_keywords())) continue;
    if (key == "debugger" && value != "never") {
      throw placed(Error(ErrorKind::not_supported, "drover has no task debugger")
                       .with_hint("remove 'debugger', or set it to 'never'"),
                   key);
    }
    inherited.set(key, value);
  }
  return inherited;
}

data::Value variables_in(const data::Value& written, const data::Warn& warn) {
  data::Value variables = written.as_dict().get("vars");
  if (variables.is_none() || variables.is_dict()) return variables;
  if (!variables.is_list() || !std::ranges::all_of(variables.as_list(), &data::Value::is_dict)) {
    const Error error(ErrorKind::invalid, "'vars' must be a dictionary, not a {}",
                      variables.type_name());
    throw placed(placed(error, variables), written);
  }
  warn(fmt::format("{}: 'vars' is a list; Ansible now takes only a dictionary",
                   position_of(variables.origin())));
  data::Dict combined;
  for (const data::Value& part : variables.as_list()) combined.update(part.as_dict());
  return combined;
}

data::List as_items(const data::Value& value) {
  if (value.is_none()) return {};
  return value.is_list() ? value.as_list() : data::List{value};
}

Error placed(Error error, const data::Value& where) {
  if (error.place() || !where.origin()) return error;
  return std::move(error).at(where.origin().place());
}

std::string position_of(const data::Origin& origin) {
  if (!origin) return "the command line";
  return fmt::format("{}:{}:{}", origin.source->file, origin.line, origin.column);
}

bool flag_of(const data::Value& value, std::string_view keyword) {
  if (const auto flag = data::to_flag(value)) return *flag;
  throw placed(Error(ErrorKind::invalid, "the value of '{}' is not a valid boolean", keyword)
                   .with_hint("write true or false"),
               value);
}

}  // namespace drover::playbook
