#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/provider.hpp"

namespace drover::provider {

/// All that the host holds of one machine. The folder's name is the instance's id.
class MachineFolder {
 public:
  explicit MachineFolder(fs::path path) : path_(std::move(path)) {}

  /// Those in a model's folder, which need not exist.
  static std::vector<MachineFolder> all_in(const fs::path& model_folder);

  const fs::path& path() const { return path_; }
  std::string id() const { return path_.filename(); }
  fs::path model_folder() const { return path_.parent_path(); }
  fs::path agent_program() const { return path_ / "drover-agent"; }
  fs::path log() const { return path_ / "machine.log"; }

  /// Written before anything runs and removed after all else, so a folder without one is inert.
  std::optional<Instance> record() const;
  void write_record(const Instance& instance) const;

  /// Throws `not_found` if there is no record.
  Instance instance() const;

  wire::Ports ports() const;
  void write_ports(const wire::Ports& ports) const;

  /// Blocks until nobody else starts or stops this machine. Empty if the folder is gone.
  Descriptor lock() const;

  /// Blocks until nobody else changes this machine's ports.
  Descriptor lock_ports() const;

  /// The machine's keeper. The kernel vouches for the number: it is the holder of a lock.
  std::optional<pid_t> keeper() const;

  /// Makes this process the keeper, for as long as it keeps the descriptor.
  Descriptor become_keeper() const;

  void remove() const;

 private:
  fs::path path_;
};

}  // namespace drover::provider
