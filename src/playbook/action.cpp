#include "playbook/action.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/templar.hpp"
#include "modules/catalog.hpp"
#include "playbook/keywords.hpp"

namespace drover::playbook {
namespace {

using data::Dict;
using data::Value;

constexpr std::string_view free_form = "_raw_params";

void set_action(TaskSpec& task, const std::string& written) {
  task.written_action = written;
  task.action = modules::short_name(written);
}

/// Part of a string, which is trusted as far as the whole was.
Value part_of(const Value& whole, std::size_t begin, std::size_t end) {
  std::string text = whole.as_string().substr(begin, end - begin);
  return whole.is_trusted() ? Value::trusted(std::move(text), whole.origin()) : Value(text);
}

void add_text_arguments(TaskSpec& task, const Value& text) {
  static const Names commands{"command", "shell", "raw", "script", "win_command", "win_shell"};
  static const Names command_options{
      "creates", "removes",           "chdir",           "executable", "warn",
      "stdin",   "stdin_add_newline", "strip_empty_ends"};
  static const Names take_a_word{"include_tasks", "import_tasks", "include_vars", "meta"};

  const bool is_command = is_among(split(task.action, '.').back(), commands);
  Dict pairs = data::parse_key_values(text, is_command ? &command_options : nullptr);
  const Value rest = pairs.get(free_form);
  // Ansible lets such an `add_host` fail only when it is reached.
  if (task.action == "add_host" && !jinja::has_templates(rest)) return task.arguments.update(pairs);
  if (!rest.is_none() && !is_command && !is_among(task.action, take_a_word) &&
      task.action_template.is_none()) {
    if (!jinja::has_templates(rest)) {
      throw placed(Error(ErrorKind::invalid, "'{}' takes no free-form text", task.written_action)
                       .with_hint("write name=value pairs, and quote a value that has spaces"),
                   text);
    }
    task.argument_templates.push_back(rest);
    pairs.erase(free_form);
  }
  task.arguments.update(pairs);
}

void add_arguments(TaskSpec& task, const Value& given) {
  if (given.is_dict()) {
    task.arguments.update(given.as_dict());
  } else if (given.is_string()) {
    add_text_arguments(task, given);
  } else if (given.is_object()) {
    add_text_arguments(task, given.as_object().plain());
  } else if (!given.is_none()) {
    throw placed(Error(ErrorKind::invalid, "the arguments of '{}' are a {}", task.written_action,
                       given.type_name())
                     .with_hint("write a dictionary or a string; quote a command such as 'true'"),
                 given);
  }
}

void add_args_keyword(TaskSpec& task, const Value& args) {
  if (args.is_dict()) {
    task.arguments.update(args.as_dict());
  } else if (args.is_string() && jinja::has_templates(args)) {
    task.argument_templates.push_back(args);
  } else if (!args.is_none()) {
    throw placed(Error(ErrorKind::invalid, "'args' must be a dictionary, or a template of one"),
                 args);
  }
}

/// "copy src=a dest=b", where the first word may be a template.
void read_action_line(TaskSpec& task, const Value& line) {
  constexpr const char* spaces = " \t\n";
  if (!line.is_string() || trim(line.as_string()).empty()) {
    throw placed(Error(ErrorKind::invalid, "the action names no module"), line);
  }
  const std::string& text = line.as_string();
  const std::size_t begin = text.find_first_not_of(spaces);
  std::size_t end = std::min(text.find_first_of(spaces, begin), text.size());
  if (const std::size_t opening = text.find("{{"); opening < end) {
    end = std::min(text.find_first_of(spaces, text.find("}}", opening)), text.size());
    task.action_template = part_of(line, begin, end);
  }
  set_action(task, text.substr(begin, end - begin));
  const std::size_t rest = text.find_first_not_of(spaces, end);
  if (rest != std::string::npos) add_text_arguments(task, part_of(line, rest, text.size()));
}

void read_action_keyword(TaskSpec& task, const Value& given) {
  if (!given.is_dict()) return read_action_line(task, given);
  Dict arguments = given.as_dict();
  read_action_line(task, arguments.get("module"));
  add_args_keyword(task, arguments.get("args"));
  arguments.erase("module");
  arguments.erase("args");
  task.arguments.update(arguments);
}

void read_loop(TaskSpec& task, const Value& key, const Value& terms) {
  const std::string& name = key.as_string();
  if (task.loop)
    throw placed(Error(ErrorKind::invalid, "'{}' is the task's second loop", name), key);
  if (terms.is_none()) {
    if (name == "loop") return;
    throw placed(Error(ErrorKind::invalid, "'{}' needs a value", name), key);
  }
  task.loop = terms;
  if (name != "loop") task.loop_lookup = name.substr(std::string_view("with_").size());
}

void read_loop_control(TaskSpec& task, const Value& control) {
  if (control.is_none()) return;
  if (!control.is_dict()) {
    throw placed(Error(ErrorKind::invalid, "'loop_control' must be a dictionary")
                     .with_hint("its values may be templates, but the whole may not"),
                 control);
  }
  check_keys(
      control.as_dict(),
      {"break_when", "extended", "extended_allitems", "index_var", "label", "loop_var", "pause"},
      "a LoopControl");
  task.loop_control = control.as_dict();
}

void check_register(const Value& name, const Value& task) {
  static const data::Regex identifier(R"([^\W\d]\w*)");
  if (name.is_none() || (name.is_string() && identifier.full_match(name.as_string()))) return;
  throw placed(
      Error(ErrorKind::invalid, "Invalid variable name in 'register': {}", data::to_repr(name))
          .with_hint("use letters, digits and underscores, and no digit first"),
      name.is_string() ? name : task);
}

void check_argument_names(const TaskSpec& task) {
  for (const auto& [name, value] : task.arguments) {
    if (!name.is_string() || !name.as_string().starts_with("_ansible_")) continue;
    throw placed(Error(ErrorKind::invalid, "the prefix of '{}' is reserved for internal use only.",
                       name.as_string()),
                 name);
  }
}

/// Several keys are no keywords, and only one can be the module.
Error surplus_keys(const data::List& keys, const Names& keywords) {
  Names names;
  for (const Value& key : keys) names.push_back(data::to_str(key));
  for (std::size_t after = keys.size(); after > 0; --after) {
    const std::string& name = names[after - 1];
    if (!closest_match(name, keywords)) continue;
    return placed(Error(ErrorKind::invalid, "'{}' is not a valid attribute for a Task", name)
                      .with_nearest(name, keywords),
                  keys[after - 1]);
  }
  return placed(Error(ErrorKind::invalid, "conflicting action statements: {}", join(names, ", "))
                    .with_hint("a task has one module, whose arguments are indented under it"),
                keys[1]);
}

}  // namespace

Dict read_action(const Value& written, TaskSpec& task) {
  const Names& valid = keywords_of(task.is_handler ? Holder::handler : Holder::task);
  Dict keywords;
  data::List action_keys;
  for (const auto& [key, value] : written.as_dict()) {
    const std::string name = data::to_str(key);
    if (name == "loop" || name.starts_with("with_")) {
      read_loop(task, key, value);
    } else if (name == "action" || name == "local_action" || !is_among(name, valid)) {
      action_keys.push_back(key);
    } else {
      keywords.set(key, value);
    }
  }
  if (action_keys.empty()) throw Error(ErrorKind::invalid, "the task names no module");
  if (action_keys.size() > 1) throw surplus_keys(action_keys, valid);

  read_loop_control(task, keywords.get("loop_control"));
  add_args_keyword(task, keywords.get("args"));
  const Value& key = action_keys.front();
  const Value& given = *written.as_dict().find_key(key);
  if (key == "action" || key == "local_action") {
    read_action_keyword(task, given);
  } else {
    set_action(task, data::to_str(key));
    add_arguments(task, given);
  }
  check_argument_names(task);
  check_register(keywords.get("register"), written);
  if (key == "local_action") keywords.set("delegate_to", "localhost");

  if (is_dynamic_include(task)) {
    check_keys(keywords, keywords_of(Holder::dynamic_include),
               task.action + "; to pass a keyword on to the tasks, put it under 'apply'");
  }
  return keywords;
}

bool is_dynamic_include(const TaskSpec& task) {
  return task.action == "include_tasks" || task.action == "include_role";
}

}  // namespace drover::playbook
