#pragma once

#include "modules/services/systemctl.hpp"

namespace drover::modules {

/// What systemd says of one unit. Making it takes one `systemctl show`; the questions start another
/// program only where that answer cannot be trusted.
class SystemdUnit {
 public:
  SystemdUnit(const Systemctl& systemctl, std::string name, bool is_of_system);

  const std::string& name() const { return name_; }

  /// As they were at first. Empty for a template, and where no manager runs.
  const data::Dict& properties() const { return properties_; }
  std::string property(std::string_view name) const;

  /// Why there are no properties.
  const std::string& complaint() const { return complaint_; }
  bool lacks_manager() const {
    return complaint_.find("Failed to connect to") != std::string::npos;
  }

  bool is_known_to_systemd() const;
  bool has_init_script() const;
  bool is_masked() const;
  bool is_enabled() const;

  /// Call it after changing the unit's links.
  void forget_file_state() { file_state_.reset(); }

 private:
  /// What `systemctl is-enabled --full` prints: a word, and any links that enable the unit.
  const std::string& file_state() const;
  bool links_bear_out(const std::string& state) const;

  const Systemctl& systemctl_;
  std::string name_;
  bool is_of_system_;
  data::Dict properties_;
  std::string complaint_;
  mutable std::optional<std::string> file_state_;
};

}  // namespace drover::modules
