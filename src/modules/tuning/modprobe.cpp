#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/kernel.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

/// To the kernel, `-` and `_` in a module's name are the same.
std::string kernel_module_pattern(const std::string& name) {
  std::string pattern;
  for (const char letter : name) {
    pattern += letter == '-' || letter == '_' ? "[-_]" : data::Regex::escape({&letter, 1});
  }
  return pattern;
}

bool kernel_has_module(const std::string& name) {
  const std::string pattern = kernel_module_pattern(name);
  const data::Regex loaded('^' + pattern + ' ', {.multiline = true});
  if (const std::string list = read_if_possible("/proc/modules"); loaded.search(list)) return true;
  const utsname names = kernel_names();
  const std::string list =
      read_if_possible(fmt::format("/lib/modules/{}/modules.builtin", names.release));
  return data::Regex('/' + pattern + R"(\.ko$)", {.multiline = true}).search(list).has_value();
}

/// The lines about one module in a folder of .conf files. The pattern's group is a line's value.
class ModuleBootLines {
 public:
  ModuleBootLines(const std::string& folder, const std::string& name, const std::string& pattern)
      : own_file_(join_path(folder, name + ".conf")), pattern_(pattern + R"(\s*([#;].*)?)") {
    if (!is_folder(folder)) return;
    for (const std::string& file : names_in(folder)) {
      if (!file.ends_with(".conf")) continue;
      const std::string path = join_path(folder, file);
      for (const std::string& line : bare_lines(read_settings(path))) {
        if (const auto match = pattern_.full_match(line)) {
          values_.emplace(*match->groups[1]);
          files_.insert(path);
        }
      }
    }
  }

  const std::set<std::string>& values() const { return values_; }

  void comment_out() const {
    for (const std::string& path : files_) {
      std::vector<std::string> lines = bare_lines(read_settings(path));
      for (std::string& line : lines) {
        if (pattern_.full_match(line)) line.insert(0, "#");
      }
      save_settings(path, text_of_lines(lines));
    }
  }

  /// Leaves only these in force, in the file that has the module's name.
  void replace_with(const std::vector<std::string>& wanted) const {
    comment_out();
    std::vector<std::string> lines = bare_lines(read_settings(own_file_));
    std::erase_if(lines, [&](const std::string& line) {
      return line.starts_with('#') && pattern_.full_match(std::string_view(line).substr(1));
    });
    lines.insert(lines.end(), wanted.begin(), wanted.end());
    fs::create_directories(folder_of(own_file_));
    save_settings(own_file_, text_of_lines(lines));
  }

 private:
  std::string own_file_;
  data::Regex pattern_;
  std::set<std::string> values_;
  std::set<std::string> files_;
};

/// A parameter as modprobe.d spells it: a value with spaces is in double quotes.
std::string boot_parameter(const std::string& parameter) {
  const std::size_t equals = parameter.find('=');
  if (equals == parameter.npos || words_of(parameter).size() == 1) return parameter;
  return fmt::format("{}=\"{}\"", parameter.substr(0, equals), parameter.substr(equals + 1));
}

void persist_kernel_module(Context& context, const std::string& name,
                           const std::vector<std::string>& parameters) {
  const std::string pattern = kernel_module_pattern(name);
  const ModuleBootLines loads("/etc/modules-load.d", name, fmt::format(" *({})", pattern));
  const ModuleBootLines options("/etc/modprobe.d", name,
                                fmt::format(R"(options {} ((?:"[^"]*"|[^\s"])+))", pattern));
  if (context.args.text("persistent") == "absent") {
    if (loads.values().empty() && options.values().empty()) return;
    context.changed = true;
    if (context.check_mode) return;
    loads.comment_out();
    options.comment_out();
    return;
  }
  std::set<std::string> wanted;
  std::vector<std::string> lines;
  for (const std::string& parameter : parameters) {
    wanted.insert(boot_parameter(parameter));
    lines.push_back(fmt::format("options {} {}", name, boot_parameter(parameter)));
  }
  if (loads.values().empty()) {
    if (!context.check_mode) loads.replace_with({name});
    context.changed = true;
  }
  if (options.values() != wanted) {
    if (!context.check_mode) options.replace_with(lines);
    context.changed = true;
  }
}

void run_modprobe_tool(Context& context, const std::vector<std::string>& words) {
  std::vector<std::string> argv{require_tool("modprobe", "kmod")};
  if (context.check_mode) argv.emplace_back("-n");
  argv.insert(argv.end(), words.begin(), words.end());
  run_settings_tool(context, argv);
}

void run_modprobe(Context& context) {
  const Arguments& args = context.args;
  const std::string name = single_word("name", args.text("name"));
  if (name.find('/') != name.npos) {
    throw Error(ErrorKind::invalid, "name must be that of a module, not the path {}", name);
  }
  const std::vector<std::string> parameters = data::split_like_shell(args.text("params"));
  for (const std::string& parameter : parameters) {
    single_word("a parameter's name", parameter.substr(0, parameter.find('=')));
    single_line("a parameter", parameter);
  }
  context.result.update(
      {{"name", name}, {"params", args.value("params")}, {"state", args.value("state")}});

  const bool is_loaded = kernel_has_module(name);
  if (args.text("state") == "absent" && is_loaded) {
    run_modprobe_tool(context, {"-r", name});
    context.changed = true;
  } else if (args.text("state") == "present" && !is_loaded) {
    std::vector<std::string> words{name};
    words.insert(words.end(), parameters.begin(), parameters.end());
    run_modprobe_tool(context, words);
    context.changed = context.check_mode || kernel_has_module(name);
    if (!context.changed) {
      context.warnings.emplace_back(fmt::format(
          "modprobe succeeded, but the kernel lists no module {}; is that an alias?", name));
    }
  }
  if (args.text("persistent") != "disabled") persist_kernel_module(context, name, parameters);
}

}  // namespace

Module modprobe_module() {
  std::vector<Option> options{
      {.name = "name", .required = true},
      {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
      {.name = "params", .fallback = ""},
      {.name = "persistent", .fallback = "disabled", .choices = {"disabled", "absent", "present"}}};
  return {.spec = {.options = std::move(options)},
          .run = run_modprobe,
          .collection = "community.general"};
}

}  // namespace drover::modules
