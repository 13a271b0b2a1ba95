#include "play/check/files.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::check {
namespace {

using data::Value;
using playbook::TaskSpec;

/// The script's name, if the rest of its line leaves no doubt about that.
Value script_in(const Value& line) {
  static const data::Regex first_word(R"((?s)\s*([^\s'"\\{]+)(\s.*)?)");
  if (!line.is_string()) return {};
  const auto match = first_word.full_match(line.as_string());
  return match ? Value::trusted(std::string(*match->groups[1]), line.origin()) : Value();
}

bool renders_template(const TaskSpec& task) {
  return task.action == "template" || task.action == "win_template";
}

/// The name of the control node's file that the task reads, as it is written. None if it has none.
Value source_of(const TaskSpec& task) {
  const data::Dict& arguments = task.arguments;
  const auto named_or_free = [&](const char* name) {
    return arguments.get(arguments.contains(name) ? name : "_raw_params");
  };
  const auto is = [&](const char* name, bool wanted, bool fallback) {
    const Value flag = arguments.get(name);
    return flag.is_none() ? fallback == wanted : data::to_flag(flag) == wanted;
  };
  if (task.action == "include_vars") return named_or_free("file");
  if (task.action == "script") return script_in(named_or_free("cmd"));
  const bool copies = task.action == "copy" || task.action == "win_copy";
  const bool sends_it =
      renders_template(task) || (copies && is("remote_src", false, false)) ||
      (task.action == "assemble" && is("remote_src", false, true)) ||
      (task.action == "unarchive" && is("remote_src", false, false) && is("copy", true, true));
  return sends_it ? arguments.get("src") : Value();
}

const char* subfolder_for(const TaskSpec& task) {
  if (renders_template(task)) return "templates";
  return task.action == "include_vars" ? "vars" : "files";
}

/// Whether it may have options that are not written in it, such as `remote_src`.
bool may_get_more_options(const TaskSpec& task) {
  return !task.module_defaults.empty() || !task.argument_templates.empty();
}

/// `include` also looks beside the templates that led to it.
std::optional<fs::path> beside_any(const std::set<fs::path>& templates, const fs::path& name) {
  for (const fs::path& file : templates) {
    for (const fs::path& folder : {file.parent_path() / "templates", file.parent_path()}) {
      std::error_code unreadable;
      fs::path path = folder / name.relative_path();
      if (fs::is_regular_file(path, unreadable)) return path;
    }
  }
  return std::nullopt;
}

bool may_run_on_control_node(const TaskSpec& task, bool is_play_local) {
  const Value* delegate = task.keyword("delegate_to");
  const Value* connection = task.keyword("connection");
  if (connection != nullptr && *connection != "ssh" && *connection != "winrm") return true;
  if (delegate == nullptr) return is_play_local;
  return *delegate == "localhost" || *delegate == "127.0.0.1" || jinja::has_templates(*delegate);
}

}  // namespace

void FileCheck::note_writes(const TaskSpec& task, bool is_play_local) {
  static const playbook::Names only_read{"gather_facts", "meta", "ping",    "setup",
                                         "slurp",        "stat", "wait_for"};
  static const playbook::Names write_one_file{"assemble", "blockinfile", "copy",    "file",
                                              "get_url",  "lineinfile",  "template"};
  const actions::Action* native = actions::find_native_action(task.action);
  if ((native && !native->reaches_host) || playbook::is_among(task.action, only_read)) return;
  if (task.action != "fetch" && !may_run_on_control_node(task, is_play_local)) return;

  const Value target = task.arguments.get(task.arguments.contains("dest") ? "dest" : "path");
  const std::string glob = fs::path(template_as_glob(target)).filename();
  const bool is_known =
      playbook::is_among(task.action, write_one_file) && target.is_string() && !glob.empty();
  written_.insert(is_known ? glob : "*");
}

fs::path FileCheck::find(const jinja::Templar& templar, const std::string& subfolder,
                         const std::string& name) {
  fs::path file = templar.find_file(subfolder, name);
  const auto starts_from = [&](const char* variable) {
    const Value folder = templar.variables().find(variable).value_or(Value());
    return folder.is_string() && name.starts_with(folder.as_string() + "/");
  };
  const bool is_relative = !name.starts_with('/') && !name.starts_with('~');
  const bool is_of_project = is_relative || starts_from("playbook_dir") || starts_from("role_path");
  (is_of_project ? found_.of_project : found_.elsewhere).insert(playbook::tidy_path(file));
  return file;
}

std::optional<fs::path> FileCheck::search(const jinja::Templar& templar,
                                          const std::string& subfolder, const std::string& name) {
  try {
    return find(templar, subfolder, name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<fs::path> FileCheck::require(const Wanted& wanted, const jinja::Templar& templar) {
  try {
    return find(templar, wanted.subfolder, wanted.name);
  } catch (const Error& missing) {
    const fs::path name = wanted.name;
    // Nobody has a task write the template of another.
    const bool may_be_written =
        name.extension() != ".j2" && std::ranges::any_of(written_, [&](const std::string& glob) {
          return data::matches_glob(name.filename().string(), glob);
        });
    const bool is_outside = name.is_absolute() || wanted.name.starts_with('~');
    std::string advice = fmt::format("add it under {}/, or correct the name", wanted.subfolder);
    if (!wanted.is_certain) advice = "add it, unless no run comes to this";
    if (is_outside) advice = "see that the machine that runs the playbook has it";
    if (may_be_written) advice = "add it, unless an earlier task writes it";
    inquiry_.report(error_if(wanted.is_certain && !may_be_written && !is_outside),
                    Error(ErrorKind::not_found, "the file '{}' was not found", wanted.name)
                        .with_hint("{}", missing.hint())
                        .at(wanted.place),
                    advice);
    return std::nullopt;
  }
}

void FileCheck::look_at_vars_files(const Viewpoint& viewpoint) {
  const SharedVariables variables = viewpoint.variables_for(viewpoint.whole_play());
  const jinja::Templar templar(inquiry_.reading().engine, *variables);
  for (const Value& entry : viewpoint.play().vars_files) {
    for (const Viewpoint::Guess& guess : viewpoint.guess(viewpoint.whole_play(), entry)) {
      const data::List names = playbook::as_items(guess.value);
      const auto is_there = [&](const Value& name) {
        return search(templar, "vars", data::to_str(name)).has_value();
      };
      if (names.empty() || std::ranges::any_of(names, is_there)) continue;
      require({.subfolder = "vars",
               .name = data::to_str(names.back()),
               .place = entry.origin().place(),
               .is_certain = !jinja::has_templates(entry)},
              templar);
    }
  }
}

void FileCheck::look_at(const Viewpoint& viewpoint, const SurveyedTask& task, Uses& uses) {
  using Kind = jinja::Mention::Kind;
  const SharedVariables variables = viewpoint.variables_for(task);
  const jinja::Templar templar(inquiry_.reading().engine, *variables);
  look_at_source(viewpoint, task, templar, uses);

  std::set<fs::path> read;
  std::set<fs::path> naming;
  // By position, since each template may name more.
  for (std::size_t next = 0; next < uses.files.size();) {
    const NamedFile named = uses.files[next++];
    const jinja::Mention& mention = named.mention;
    const bool is_included = mention.kind == Kind::included_file;
    naming.insert(named.place.file);
    std::optional<fs::path> file = is_included ? beside_any(naming, mention.name) : std::nullopt;
    if (!file) {
      file = require({.subfolder = mention.kind == Kind::read_file ? "files" : "templates",
                      .name = mention.name,
                      .place = named.place,
                      .is_certain = !task.is_conditional && !mention.is_in_branch},
                     templar);
    }
    if (!file || mention.kind == Kind::read_file) continue;
    if (!read.insert(playbook::tidy_path(*file)).second) continue;
    const std::size_t earlier = uses.files.size();
    templates_.look_at_file(*file, is_included ? named.syntax : jinja::Syntax(), Severity::error,
                            uses);
    for (NamedFile& inner : std::span(uses.files).subspan(earlier)) {
      inner.mention.is_in_branch = inner.mention.is_in_branch || mention.is_in_branch;
    }
  }
}

void FileCheck::look_at_source(const Viewpoint& viewpoint, const SurveyedTask& task,
                               const jinja::Templar& templar, Uses& uses) {
  const TaskSpec& spec = *task.spec;
  const Value written = source_of(spec);
  if (!written.is_string()) return;
  const bool is_literal = !jinja::has_templates(written);
  for (const Viewpoint::Guess& guess : viewpoint.guess(task, written)) {
    if (!guess.value.is_string() || trim(guess.value.as_string()).empty()) continue;
    const Wanted wanted{
        .subfolder = subfolder_for(spec),
        .name = trim(guess.value.as_string()),
        .place = (written.origin() ? written.origin() : spec.origin).place(),
        .is_certain = is_literal && !task.is_conditional && !may_get_more_options(spec)};
    const std::optional<fs::path> file = search(templar, wanted.subfolder, wanted.name);
    // A computed name of a file outside the project is most often that of something a run makes.
    if (!file &&
        (is_literal || (!wanted.name.starts_with('/') && viewpoint.is_wanted(task, guess)))) {
      require(wanted, templar);
    }
    if (file && fs::is_regular_file(*file)) read_source(spec, *file, uses);
  }
}

void FileCheck::read_source(const TaskSpec& task, const fs::path& file, Uses& uses) {
  try {
    if (task.action == "include_vars") {
      templates_.add_variables(inquiry_.reading().options.loader.load(file));
    } else if (renders_template(task)) {
      data::Dict literal;
      bool is_syntax_known = !may_get_more_options(task);
      for (const auto& [key, value] : task.arguments) {
        if (!jinja::has_templates(value)) {
          literal.set(key, value);
        } else if (data::to_str(key).ends_with("_string")) {
          is_syntax_known = false;
        }
      }
      templates_.look_at_file(file, actions::take_syntax(literal), error_if(is_syntax_known), uses);
    }
  } catch (const Error& error) {
    inquiry_.report_unreadable(placed_in(error, {}, task), true);
  }
}

}  // namespace drover::play::check
