#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

struct SysctlEntry {
  std::string name;
  std::string value;

  std::string line() const { return name + '=' + value; }
};

std::optional<SysctlEntry> sysctl_entry_in(const std::string& line) {
  const std::string text = trim(line);
  const std::size_t equals = text.find('=');
  if (equals == text.npos || text.starts_with('#') || text.starts_with(';')) return std::nullopt;
  return SysctlEntry{trim(text.substr(0, equals)), trim(text.substr(equals + 1))};
}

SysctlEntry wanted_sysctl_entry(const Arguments& args) {
  SysctlEntry entry{trim(single_line("name", args.text("name"))),
                    trim(single_line("value", args.text("value")))};
  if (!data::Regex(R"([^\s=#;][^\s=]*)").full_match(entry.name)) {
    throw Error(ErrorKind::invalid, "{} is no name of a kernel setting", data::to_repr(entry.name));
  }
  if (const std::optional<bool> flag = data::to_flag(entry.value)) entry.value = *flag ? "1" : "0";
  if (args.text("state") == "present" && entry.value.empty()) {
    throw Error(ErrorKind::invalid, "state is present, so value cannot be missing or blank");
  }
  return entry;
}

/// The last, as that is the one that stays in force.
std::optional<std::string> saved_sysctl_value(const std::vector<std::string>& lines,
                                              const std::string& name) {
  std::optional<std::string> value;
  for (const std::string& line : lines) {
    if (const auto entry = sysctl_entry_in(line); entry && entry->name == name)
      value = entry->value;
  }
  return value;
}

/// Every entry loses the spaces around its `=`, as with Ansible.
std::string edited_sysctl_file(const std::vector<std::string>& lines, const SysctlEntry& wanted,
                               bool is_present) {
  std::vector<std::string> edited;
  bool is_due = is_present;
  for (const std::string& line : lines) {
    const std::optional<SysctlEntry> entry = sysctl_entry_in(line);
    if (!entry || entry->name != wanted.name) {
      edited.push_back(entry ? entry->line() : trim(line));
    } else if (std::exchange(is_due, false)) {
      edited.push_back(wanted.line());
    }
  }
  if (is_due) edited.push_back(wanted.line());
  return text_of_lines(edited);
}

bool kernel_has_value(const SysctlEntry& entry) {
  // In a file, a leading '-' means that a failure to set it does not matter.
  std::string path = entry.name.substr(entry.name.starts_with('-') ? 1 : 0);
  // In "net.ipv4.conf.eth0/7.forwarding", the slash stands for the dot of "eth0.7".
  if (path.find('.') < path.find('/')) {
    for (char& letter : path) {
      if (letter == '.' || letter == '/') letter = letter == '.' ? '/' : '.';
    }
  }
  return words_of(read_if_possible("/proc/sys/" + path)) == words_of(entry.value);
}

void run_sysctl_tool(const Arguments& args, std::initializer_list<std::string> words,
                     std::string_view failure) {
  std::vector<std::string> argv{require_tool("sysctl", "procps")};
  if (args.flag("ignoreerrors")) argv.emplace_back("-e");
  argv.insert(argv.end(), words);
  const ProgramOutput output = try_settings_tool(std::move(argv));
  // Some versions say this, and still end with 0.
  const data::Regex refusal(R"(setting key "[^"]+": (Invalid argument|Read-only file system))");
  if (output.status != 0 || refusal.search(output.err)) throw settings_tool_error(failure, output);
}

void run_sysctl(Context& context) {
  const Arguments& args = context.args;
  const SysctlEntry wanted = wanted_sysctl_entry(args);
  const bool is_present = args.text("state") == "present";
  const std::string file = real_path(args.text("sysctl_file"));
  const std::vector<std::string> lines = bare_lines(read_settings(file));

  const std::optional<std::string> saved = saved_sysctl_value(lines, wanted.name);
  const bool file_differs = is_present ? saved != wanted.value : saved.has_value();
  const bool kernel_differs =
      is_present && (args.flag("reload") || args.flag("sysctl_set")) && !kernel_has_value(wanted);
  if (!file_differs && !kernel_differs) return;

  if (!context.check_mode) {
    // First, so that a value which the kernel refuses is not saved.
    if (kernel_differs && args.flag("sysctl_set")) {
      run_sysctl_tool(args, {"-w", "--", wanted.line()},
                      fmt::format("setting {} failed", wanted.name));
    }
    if (file_differs) save_settings(file, edited_sysctl_file(lines, wanted, is_present));
    if (args.flag("reload")) run_sysctl_tool(args, {"-p", file}, "Failed to reload sysctl");
  }
  context.changed = true;
}

}  // namespace

Module sysctl_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "name", .required = true, .aliases = {"key"}},
      {.name = "value", .aliases = {"val"}},
      {.name = "state", .fallback = "present", .choices = {"present", "absent"}},
      {.name = "reload", .type = flag, .fallback = true},
      {.name = "sysctl_set", .type = flag},
      {.name = "ignoreerrors", .type = flag},
      {.name = "sysctl_file", .type = path, .fallback = "/etc/sysctl.conf"}};
  return {
      .spec = {.options = std::move(options)}, .run = run_sysctl, .collection = "ansible.posix"};
}

}  // namespace drover::modules
