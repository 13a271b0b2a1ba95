#pragma once

#include <array>
#include <optional>
#include <string>

/// The names under which workers stand in a model's ledger.
namespace drover::controller::party {

constexpr const char* provisioner = "provisioner";
constexpr const char* firewaller = "firewaller";
constexpr const char* min_units = "min-units";
constexpr const char* cleaner = "cleaner";
constexpr std::array of_controller{provisioner, firewaller, min_units, cleaner};

/// What follows `prefix` in a party's name, if the name begins so.
inline std::optional<std::string> entity_after(const std::string& prefix,
                                               const std::string& party) {
  return party.starts_with(prefix) ? std::optional(party.substr(prefix.size())) : std::nullopt;
}

inline std::string machiner(const std::string& machine) {
  return "machiner " + machine;
}
inline std::optional<std::string> machine_of_machiner(const std::string& party) {
  return entity_after(machiner(""), party);
}

inline std::string deployer(const std::string& machine) {
  return "deployer " + machine;
}
inline std::string uniter(const std::string& unit) {
  return "uniter " + unit;
}
inline std::optional<std::string> unit_of_uniter(const std::string& party) {
  return entity_after(uniter(""), party);
}

}  // namespace drover::controller::party
