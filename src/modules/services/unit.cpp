#include "modules/services/unit.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

constexpr const char* local_units_folder = "/etc/systemd/system";
constexpr const char* runtime_units_folder = "/run/systemd/system";

/// Whether a folder such as multi-user.target.wants, in this one, links to the unit.
bool is_unit_wanted_in(const std::string& folder, const std::string& id) {
  return std::ranges::any_of(names_if_any(folder), [&](const std::string& name) {
    return is_link(fmt::format("{}/{}/{}", folder, name, id));
  });
}

bool has_unit_alias_in(const std::string& folder, const std::string& id) {
  return std::ranges::any_of(names_if_any(folder), [&](const std::string& name) {
    const std::string path = join_path(folder, name);
    return is_link(path) && base_name(link_target(path)) == id;
  });
}

bool has_sysv_start_link(const std::string& script) {
  constexpr std::size_t order_width = 3;  // As in S01cron.
  const auto starts_it = [&](const std::string& link) {
    return link.starts_with('S') && link.size() > order_width && link.substr(order_width) == script;
  };
  return std::ranges::any_of(std::string_view("S2345"), [&](char level) {
    return std::ranges::any_of(names_if_any(fmt::format("/etc/rc{}.d", level)), starts_it);
  });
}

}  // namespace

SystemdUnit::SystemdUnit(const Systemctl& systemctl, std::string name, bool is_of_system)
    : systemctl_(systemctl), name_(std::move(name)), is_of_system_(is_of_system) {
  const ProgramOutput shown = systemctl_.run({"show"}, {name_});
  if (shown.status == 0) properties_ = parse_unit_properties(shown.out);
  complaint_ = trim(shown.err);
  if (const std::string state = property("UnitFileState"); links_bear_out(state)) {
    file_state_ = state;
  }
}

std::string SystemdUnit::property(std::string_view name) const {
  const data::Value* value = properties_.find(name);
  return value != nullptr ? value->as_string() : "";
}

// The manager remembers a unit file's state until it reloads, and misses links that a package's
// scripts or the `file` module have changed since.
bool SystemdUnit::links_bear_out(const std::string& state) const {
  const std::string id = property("Id");
  const bool is_own_name = id == name_ || id == name_ + ".service";
  if (!is_of_system_ || !is_own_name || property("NeedDaemonReload") != "no") return false;

  const std::string local_file = join_path(local_units_folder, id);
  if (is_link(local_file)) return state == "masked" && link_target(local_file) == "/dev/null";
  if (own_status(join_path(runtime_units_folder, id)) || property("LoadState") != "loaded") {
    return false;
  }
  if (is_unit_wanted_in(local_units_folder, id)) return state == "enabled";
  return (state == "disabled" || state == "static") &&
         !is_unit_wanted_in(runtime_units_folder, id) && !has_unit_alias_in(local_units_folder, id);
}

const std::string& SystemdUnit::file_state() const {
  if (!file_state_) file_state_ = trim(systemctl_.run({"is-enabled", "--full"}, {name_}).out);
  return *file_state_;
}

bool SystemdUnit::is_known_to_systemd() const {
  if (properties_.contains("LoadState")) return property("LoadState") != "not-found";
  return !file_state().empty() && file_state() != "not-found";
}

bool SystemdUnit::has_init_script() const {
  return is_of_system_ && name_.find('/') == std::string::npos &&
         path_exists("/etc/init.d/" + name_);
}

bool SystemdUnit::is_masked() const {
  return file_state().substr(0, file_state().find('\n')) == "masked";
}

bool SystemdUnit::is_enabled() const {
  const std::string word = file_state().substr(0, file_state().find('\n'));
  if (word.empty() || word == "not-found") return has_init_script() && has_sysv_start_link(name_);
  // These words say nothing of the next boot, but links after them do.
  if (word == "alias" || word == "indirect") return word != file_state();
  return word == "enabled" || word == "static" || word == "generated" || word == "transient";
}

}  // namespace drover::modules
