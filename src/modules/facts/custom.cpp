// Facts that a host's own files and programs give.

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/formats.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// As Python's configparser reads it: names in lower case, and values as strings.
data::Dict read_ini_facts(std::string_view text) {
  data::Dict sections;
  data::Value section;
  std::string name;
  for (const std::string& raw : bare_lines(text)) {
    const std::string line = trim(raw);
    const std::size_t separator = line.find_first_of("=:");
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (!name.empty() && raw.find_first_of(" \t") == 0) {
      section.as_dict().set(name, section.as_dict().get(name).as_string() + '\n' + line);
    } else if (line.starts_with('[') && line.ends_with(']')) {
      section = data::Dict();
      sections.set(line.substr(1, line.size() - 2), section);
      name.clear();
    } else if (section.is_dict() && separator != line.npos) {
      name = to_lower(trim(line.substr(0, separator)));
      section.as_dict().set(name, trim(line.substr(separator + 1)));
    } else {
      throw Error(ErrorKind::invalid, "it is neither JSON nor INI");
    }
  }
  const data::Value defaults = sections.get("DEFAULT");
  if (!sections.erase("DEFAULT")) return sections;
  for (const auto& [title, values] : sections) {
    for (const auto& [key, value] : defaults.as_dict()) {
      if (values.as_dict().find_key(key) == nullptr) values.as_dict().set(key, value);
    }
  }
  return sections;
}

Deadline gathering_deadline(const Context& context) {
  return deadline_in(context.args.integer("gather_timeout"));
}

data::Value read_local_fact(const Context& context, const std::string& path) {
  std::string text;
  if (const auto status = target_status(path); status && (status->st_mode & S_IXUSR) != 0) {
    ProgramOutput output = run_program({.argv = {path}, .deadline = gathering_deadline(context)});
    if (output.status != 0) {
      throw Error(ErrorKind::failed, "it ended with status {}: {}", output.status, output.err);
    }
    text = std::move(output.out);
  } else {
    text = read_file(path);
  }
  text = without_bom(text);
  try {
    return data::read_json(text);
  } catch (const Error&) {
    return read_ini_facts(text);
  }
}

void gather_from_tool(const Context& context, data::Dict& facts, std::vector<std::string> argv) {
  const std::string prefix = argv.front() + '_';
  const auto answer = ask_program(std::move(argv), gathering_deadline(context));
  if (!answer) return;
  const data::Value found = data::read_json(*answer);
  for (const auto& [name, value] : found.as_dict()) facts.set(prefix + name.as_string(), value);
}

}  // namespace

void gather_local(Context& context, data::Dict& facts) {
  constexpr std::string_view extension = ".fact";
  const std::string& folder = context.args.text("fact_path");
  data::Dict local;
  for (const std::string& file : names_if_any(folder)) {
    if (!file.ends_with(extension) || file.starts_with('.')) continue;
    const std::string name = file.substr(0, file.size() - extension.size());
    const std::string path = join_path(folder, file);
    try {
      local.set(name, read_local_fact(context, path));
    } catch (const Error& error) {
      const std::string message =
          fmt::format("error loading facts from {}: {}", path, error.message());
      local.set(name, message);
      context.warnings.emplace_back(message);
    }
  }
  facts.set("local", std::move(local));
}

void gather_facter(Context& context, data::Dict& facts) {
  gather_from_tool(context, facts, {"facter", "--json"});
}

void gather_ohai(Context& context, data::Dict& facts) {
  gather_from_tool(context, facts, {"ohai"});
}

}  // namespace drover::modules
