#include <climits>

#include "base/kernel.hpp"
#include "base/text.hpp"
#include "modules/system/host_names.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

constexpr const char* hostname_file = "/etc/hostname";

enum class HostnameKeeper { systemd, alpine, file_alone };

HostnameKeeper hostname_keeper(const std::string& use) {
  if (use == "systemd" || use == "debian") return HostnameKeeper::systemd;
  if (use == "alpine") return HostnameKeeper::alpine;
  if (!use.empty()) leave_to_python(fmt::format("drover's own module lacks 'use: {}'", use));
  if (path_exists("/run/systemd/system")) return HostnameKeeper::systemd;
  if (path_exists("/etc/alpine-release")) return HostnameKeeper::alpine;
  if (path_exists("/etc/debian_version")) return HostnameKeeper::file_alone;
  leave_to_python("this host runs no systemd, and is neither Alpine nor of Debian's family");
}

std::string running_hostname() {
  return kernel_names().nodename;
}

std::string saved_hostname() {
  for (const std::string& line : bare_lines(read_settings(hostname_file))) {
    if (std::string name = trim(line); !name.empty() && !name.starts_with('#')) return name;
  }
  return "";
}

void change_hostname(Context& context, HostnameKeeper keeper, const std::string& name) {
  if (keeper == HostnameKeeper::systemd) {
    const std::string tool = require_tool("hostnamectl", "systemd");
    // The saved name goes first, or NetworkManager might put the old one back.
    if (saved_hostname() != name) {
      run_settings_tool(context, {tool, "--pretty", "--static", "set-hostname", name});
    }
    if (running_hostname() != name) {
      run_settings_tool(context, {tool, "--transient", "set-hostname", name});
    }
    return;
  }
  save_settings(hostname_file, name + '\n');
  if (keeper == HostnameKeeper::alpine) {
    run_settings_tool(context, {require_tool("hostname", "busybox"), "-F", hostname_file});
  }
}

data::Dict hostname_facts(const std::string& name) {
  const std::string full_name = qualified_name(running_hostname(), read_if_possible("/etc/hosts"));
  const std::size_t dot = full_name.find('.');
  return {{"ansible_hostname", name.substr(0, name.find('.'))},
          {"ansible_nodename", name},
          {"ansible_fqdn", full_name},
          {"ansible_domain", dot == full_name.npos ? "" : full_name.substr(dot + 1)}};
}

void run_hostname(Context& context) {
  const HostnameKeeper keeper = hostname_keeper(context.args.text("use"));
  const std::string name = single_word("name", context.args.text("name"));
  if (name.size() > HOST_NAME_MAX) {
    throw Error(ErrorKind::invalid, "name cannot be longer than {} characters", HOST_NAME_MAX);
  }
  std::string before = running_hostname();
  if (before == name || keeper == HostnameKeeper::file_alone) before = saved_hostname();
  if (before != name) {
    if (!context.check_mode) change_hostname(context, keeper, name);
    context.changed = true;
    context.result.set("diff", data::Dict{{"before", fmt::format("hostname = {}\n", before)},
                                          {"after", fmt::format("hostname = {}\n", name)}});
  }
  context.result.update({{"name", name}, {"ansible_facts", hostname_facts(name)}});
}

}  // namespace

Module hostname_module() {
  std::vector<Option> options{
      {.name = "name", .required = true},
      {.name = "use",
       .choices = {"alpine", "debian", "freebsd", "generic", "macos", "macosx", "darwin", "openbsd",
                   "openrc", "redhat", "sles", "solaris", "systemd"}}};
  return {.spec = {.options = std::move(options)}, .run = run_hostname, .returns_facts = true};
}

}  // namespace drover::modules
