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

inline std::string machiner(const std::string& machine) {
  return "machiner " + machine;
}
inline std::optional<std::string> machine_of_machiner(const std::string& party) {
  const std::string prefix = machiner("");
  return party.starts_with(prefix) ? std::optional(party.substr(prefix.size())) : std::nullopt;
}

inline std::string deployer(const std::string& machine) {
  return "deployer " + machine;
}
inline std::string uniter(const std::string& unit) {
  return "uniter " + unit;
}

}  // namespace drover::controller::party
