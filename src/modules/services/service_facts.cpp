#include "base/text.hpp"
#include "modules/services/catalog.hpp"
#include "modules/services/systemctl.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

using ServiceRows = std::vector<std::vector<std::string>>;

ServiceRows service_rows(std::string_view text) {
  ServiceRows rows;
  for (const std::string& line : bare_lines(text)) rows.push_back(words_of(line));
  return rows;
}

ProgramOutput ask_init_tool(std::vector<std::string> argv) {
  return run_program({.argv = std::move(argv), .environment = {{"LC_ALL", "C"}}});
}

data::Dict service_fact(const std::string& name, std::string_view state, const char* source) {
  return {{"name", name}, {"state", state}, {"source", source}};
}

/// Debian's rows are "[ + ] NAME".
void add_debian_init_scripts(const std::string& service, data::Dict& services) {
  for (const auto& row : service_rows(ask_init_tool({service, "--status-all"}).out)) {
    if (row.size() < 4 || row[0] != "[") continue;
    services.set(row[3], service_fact(row[3], row[1] == "+" ? "running" : "stopped", "sysv"));
  }
}

/// Red Hat's are "NAME 0:off 1:off 2:on 3:on 4:on 5:on 6:off".
void add_chkconfig_init_scripts(const std::string& chkconfig, const std::string& service,
                                data::Dict& services) {
  for (const auto& row : service_rows(ask_init_tool({chkconfig, "--list"}).out)) {
    if (row.size() < 8 || !row[1].starts_with("0:")) continue;
    const bool runs = ask_init_tool({service, row[0], "status"}).status == 0;
    data::Dict fact = service_fact(row[0], runs ? "running" : "stopped", "sysv");
    fact.set("status", row[4] == "3:on" ? "enabled" : "disabled");
    services.set(row[0], std::move(fact));
  }
}

std::string list_services(const Systemctl& systemctl, const std::string& command) {
  ProgramOutput output =
      systemctl.run({command, "--type=service", "--all", "--plain", "--full", "--no-legend"});
  if (output.status == 0) return std::move(output.out);
  throw Error(ErrorKind::failed, "systemctl {} failed: {}", command, trim(output.err));
}

bool is_service_trouble(const data::Value& status) {
  return status == "not-found" || status == "masked" || status == "failed";
}

/// The rows are "UNIT LOAD ACTIVE SUB DESCRIPTION".
void add_loaded_services(const Systemctl& systemctl, data::Dict& services) {
  for (const auto& row : service_rows(list_services(systemctl, "list-units"))) {
    if (row.size() < 4) continue;
    data::Dict fact = service_fact(row[0], row[3] == "running" ? "running" : "stopped", "systemd");
    fact.set("status", is_service_trouble(row[1]) ? row[1] : row[2]);
    services.set(row[0], std::move(fact));
  }
}

/// One call asks about them all. It stops at a unit that it cannot show, which stays unknown.
void fill_service_states(const Systemctl& systemctl, std::vector<std::string> names,
                         const data::Dict& services) {
  while (!names.empty()) {
    auto name = names.begin();
    const std::string shown = systemctl.run({"show", "--property=ActiveState"}, names).out;
    for (const std::string& line : words_of(shown)) {
      if (name == names.end()) break;
      services.get(*name++).as_dict().set("state", line.substr(line.find('=') + 1));
    }
    names.erase(names.begin(), name == names.end() ? name : std::next(name));
  }
}

/// The rows are "FILE STATE PRESET".
void add_service_files(const Systemctl& systemctl, data::Dict& services) {
  std::vector<std::string> unloaded;
  for (const auto& row : service_rows(list_services(systemctl, "list-unit-files"))) {
    if (row.size() < 2) continue;
    const std::string& name = row[0];
    if (!services.contains(name)) {
      services.set(name, service_fact(name, "unknown", "systemd"));
      if (!name.ends_with("@.service")) unloaded.push_back(name);
    }
    data::Dict& fact = services.find(name)->as_dict();
    if (!is_service_trouble(fact.get("status"))) fact.set("status", row[1]);
  }
  fill_service_states(systemctl, std::move(unloaded), services);
}

void run_service_facts(Context& context) {
  if (!path_exists("/run/systemd/system")) leave_to_python("systemd does not run on this host");
  data::Dict services;
  if (const std::optional<std::string> service = find_tool("service")) {
    if (const std::optional<std::string> chkconfig = find_tool("chkconfig")) {
      add_chkconfig_init_scripts(*chkconfig, *service, services);
    } else {
      add_debian_init_scripts(*service, services);
    }
  }
  const Systemctl systemctl;
  add_loaded_services(systemctl, services);
  add_service_files(systemctl, services);
  context.result.set("ansible_facts", data::Dict{{"services", std::move(services)}});
}

}  // namespace

Module service_facts_module() {
  return {.run = run_service_facts, .returns_facts = true};
}

}  // namespace drover::modules
