#pragma once

#include "modules/system/programs.hpp"

namespace drover::modules {

/// The host's `systemctl`, with the options that every command of one call shares.
class Systemctl {
 public:
  /// Throws if the host has none.
  explicit Systemctl(const std::vector<std::string>& options = {});

  /// The units are never read as options.
  ProgramOutput run(const std::vector<std::string>& command,
                    const std::vector<std::string>& units = {}) const;

 private:
  Program shared_;
};

/// What `systemctl show` prints of one unit. Of a property that is repeated, the last counts.
data::Dict parse_unit_properties(std::string_view text);

}  // namespace drover::modules
