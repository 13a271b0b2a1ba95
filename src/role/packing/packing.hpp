#pragma once

// From an Ansible role or playbook to a charm. Nothing of the role runs here.

#include "async/clock.hpp"
#include "charm/bundle.hpp"
#include "role/packing/folders.hpp"
#include "settings/settings.hpp"

namespace drover::role::packing {

/// What the command line gives.
struct Surroundings {
  async::Clock& clock;
  data::Warn warn;

  /// Shows one of a role's several errors. One that sums them up is thrown after the last.
  std::function<void(const Error&)> show_error;

  /// Ansible's, for a definition in that folder. It is called only if there is a role.
  std::function<settings::Settings(const fs::path& folder)> settings;

  /// With the user's passwords. It is called only if there is a vault.
  std::function<std::shared_ptr<const data::Vault>(const settings::Settings&)> vault;

  /// They are never packed, wherever they lie.
  std::function<std::vector<fs::path>(const settings::Settings&)> password_files;

  /// Units go on a pool's hosts, whose variables and groups are not known here.
  bool has_inventory = false;
};

class Packer final : public charm::RolePacker {
 public:
  explicit Packer(Surroundings surroundings) : surroundings_(std::move(surroundings)) {}

  charm::Archive pack(const charm::WrittenApplication& application) override;

  /// With no `application`, it is named as the charm is.
  charm::Archive load(const fs::path& path, const std::string& application) override;

 private:
  Surroundings surroundings_;
};

}  // namespace drover::role::packing
