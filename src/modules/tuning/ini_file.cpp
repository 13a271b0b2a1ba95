#include <algorithm>

#include "modules/files/writing.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/ini_text.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

/// `value` or `values`, each once.
std::vector<std::string> ini_values_of(const Arguments& args) {
  std::vector<std::string> values;
  for (const std::string& given :
       args.has("value") ? std::vector{args.text("value")} : args.texts("values")) {
    std::string value = single_line("a value", given);
    if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
  }
  return values;
}

std::vector<IniCondition> ini_conditions_of(const Arguments& args) {
  std::vector<IniCondition> conditions;
  if (!args.has("section_has_values")) return conditions;
  const ArgumentSpec spec{
      .options = {{.name = "option", .required = true},
                  {.name = "value"},
                  {.name = "values", .type = OptionType::list, .elements = OptionType::string}},
      .exclusive = {{"value", "values"}}};
  const data::Value given = args.value("section_has_values");
  for (const data::Value& item : given.as_list()) {
    const Arguments condition("ini_file", spec, item.as_dict());
    conditions.push_back(
        {single_line("option", condition.text("option")), ini_values_of(condition)});
  }
  return conditions;
}

IniEdit ini_edit_of(const Arguments& args) {
  IniEdit edit{.section = single_line("section", args.text("section")),
               .section_has_values = ini_conditions_of(args),
               .option = single_line("option", args.text("option")),
               .values = ini_values_of(args),
               .is_present = args.text("state") == "present",
               .exclusive = args.flag("exclusive"),
               .allow_no_value = args.flag("allow_no_value"),
               .no_extra_spaces = args.flag("no_extra_spaces"),
               .ignore_spaces = args.flag("ignore_spaces"),
               .modify_inactive_option = args.flag("modify_inactive_option")};
  if (edit.is_present && !edit.option.empty() && edit.values.empty() && !edit.allow_no_value) {
    throw Error(ErrorKind::invalid,
                "Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
  }
  return edit;
}

void run_ini_file(Context& context) {
  const Arguments& args = context.args;
  const IniEdit edit = ini_edit_of(args);
  const std::string& path = args.text("path");
  const std::string target = args.flag("follow") && is_link(path) ? real_path(path) : path;
  if (!path_exists(path) && !args.flag("create")) {
    context.result.set("rc", 257);
    throw Error(ErrorKind::not_found, "Destination {} does not exist!", path);
  }

  const std::string before = with_lf_endings(read_settings(path));
  // Ansible starts a new file with a blank line, and ends every file with a newline.
  std::vector<std::string> lines = bare_lines(before.empty() ? "\n" : before);
  const std::optional<std::string> message = edit_ini_lines(lines, edit);
  const std::string after = text_of_lines(lines);
  Attributes attributes(context);
  if (message || (!before.empty() && !before.ends_with('\n'))) {
    make_folders(context, folder_of(target));
    if (const auto backup = install_file(context, target, content_of_bytes(after), attributes)) {
      context.result.set("backup_file", *backup);
    }
  } else if (path_exists(path)) {
    attributes.apply(real_path(path));
  }

  const bool shows_text = context.diff_mode && context.changed;
  context.result.update({{"path", path},
                         {"msg", message.value_or("OK")},
                         {"diff", data::Dict{{"before", shows_text ? before : ""},
                                             {"after", shows_text ? after : ""},
                                             {"before_header", path + " (content)"},
                                             {"after_header", path + " (content)"}}}});
}

}  // namespace

Module ini_file_module() {
  using enum OptionType;
  std::vector<Option> options =
      with_file_options({{.name = "path", .type = path, .required = true, .aliases = {"dest"}},
                         {.name = "section"},
                         {.name = "section_has_values", .type = list, .elements = dict},
                         {.name = "option"},
                         {.name = "value"},
                         {.name = "values", .type = list, .elements = string},
                         {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
                         {.name = "exclusive", .type = flag, .fallback = true},
                         {.name = "allow_no_value", .type = flag},
                         {.name = "no_extra_spaces", .type = flag},
                         {.name = "ignore_spaces", .type = flag},
                         {.name = "modify_inactive_option", .type = flag, .fallback = true},
                         {.name = "create", .type = flag, .fallback = true},
                         {.name = "follow", .type = flag},
                         {.name = "backup", .type = flag}});
  return {.spec = {.options = std::move(options), .exclusive = {{"value", "values"}}},
          .run = run_ini_file,
          .collection = "community.general"};
}

}  // namespace drover::modules
