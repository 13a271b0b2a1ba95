#include "settings/config_file.hpp"

#include <pwd.h>
#include <unistd.h>

#include "base/text.hpp"
#include "data/regex.hpp"

namespace drover::settings {
namespace {

std::string without_remark(const std::string& line) {
  return trim(line.substr(0, std::min(line.find(" ;"), line.find("\t;"))));
}

std::string with_variables(std::string_view text, const Environment& environment) {
  if (text.find('$') == text.npos) return std::string(text);
  std::string expanded;
  std::size_t copied = 0;
  for (const data::RegexMatch& match : data::Regex(R"(\$(\w+)|\$\{([^}]*)\})").find_all(text)) {
    const std::string name(match.groups[1].value_or(match.groups[2].value_or("")));
    const auto variable = environment.find(name);
    if (variable == environment.end()) continue;
    expanded += text.substr(copied, match.begin - copied);
    expanded += variable->second;
    copied = match.end;
  }
  return expanded.append(text.substr(copied));
}

std::string with_home(std::string text, const Environment& environment) {
  if (!text.starts_with('~')) return text;
  const std::string user = text.substr(1, text.find('/') - 1);
  if (user.empty() && environment.contains("HOME")) return environment.at("HOME") + text.substr(1);
  const passwd* account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
  return account != nullptr ? account->pw_dir + text.substr(user.size() + 1) : text;
}

}  // namespace

fs::path resolve_path(std::string_view text, const Environment& environment, const fs::path& base) {
  constexpr std::string_view here = "{{CWD}}";
  std::string expanded = with_home(with_variables(text, environment), environment);
  if (expanded.starts_with(here)) expanded.replace(0, here.size(), fs::current_path().string());
  const fs::path path = (base / expanded).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

fs::path find_config_file(const Environment& environment, const data::Warn& warn) {
  const fs::path here = fs::current_path();
  const auto is_readable = [](const fs::path& file) { return access(file.c_str(), R_OK) == 0; };
  if (environment.contains("ANSIBLE_CONFIG") && !environment.at("ANSIBLE_CONFIG").empty()) {
    fs::path file = resolve_path(environment.at("ANSIBLE_CONFIG"), environment, here);
    if (is_readable(file) && fs::is_directory(file)) file /= "ansible.cfg";
    if (is_readable(file)) return file;
    warn(fmt::format("ANSIBLE_CONFIG names {}, which cannot be read", file.string()));
  }
  if (is_readable(here / "ansible.cfg")) {
    if ((fs::status(here).permissions() & fs::perms::others_write) == fs::perms::none) {
      return here / "ansible.cfg";
    }
    warn(
        fmt::format("{} is world writable, so its ansible.cfg is not read; name it in "
                    "ANSIBLE_CONFIG if you trust it",
                    here.string()));
  }
  for (const char* usual : {"~/.ansible.cfg", "/etc/ansible/ansible.cfg"}) {
    if (fs::path file = resolve_path(usual, environment, here); is_readable(file)) return file;
  }
  return {};
}

ConfigEntries parse_config_file(std::string_view text, const std::string& file) {
  if (text.find('\0') != text.npos) {
    throw Error(ErrorKind::invalid, "the file is not UTF-8 text").at({.file = file});
  }
  ConfigEntries entries;
  std::string section;
  ConfigEntry* last = nullptr;
  int number = 0;
  const data::Regex line_end("\r\n?", {.bytes = true});
  for (const std::string& written :
       split(line_end.substitute(without_bom(text), "\n").first, '\n')) {
    ++number;
    const std::string line = without_remark(written);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const int column = static_cast<int>(written.find(line.front())) + 1;
    const Place place{file, number, column, written};
    if (line.find("\u00a0") != line.npos) {
      throw Error(ErrorKind::invalid, "this line has a no-break space (U+00A0)")
          .with_hint("type a plain space in its place")
          .at(place);
    }
    if (last != nullptr && column > last->place.column) {
      last->text = trim(last->text + "\n" + line);
    } else if (line.starts_with('[') && line.find(']') != line.npos) {
      section = to_lower(trim(line.substr(1, line.find(']') - 1)));
      last = nullptr;
    } else {
      const std::size_t sign = line.find_first_of("=:");
      if (sign == line.npos) {
        throw Error(ErrorKind::invalid, "expected [section] or key = value").at(place);
      }
      if (section.empty()) {
        throw Error(ErrorKind::invalid, "this setting is in no section")
            .with_hint("most belong under [defaults]")
            .at(place);
      }
      const std::string key = to_lower(trim(line.substr(0, sign)));
      const auto [entry, is_new] =
          entries.emplace(section + "." + key, ConfigEntry{trim(line.substr(sign + 1)), place});
      last = &entry->second;
      if (!is_new) {
        throw Error(ErrorKind::invalid, "{} is set on line {} too", key, last->place.line)
            .at(place);
      }
    }
  }
  return entries;
}

}  // namespace drover::settings
