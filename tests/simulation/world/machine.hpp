#pragma once

#include "simulation/world/charm.hpp"
#include "support/memory_disk.hpp"

namespace drover::simulation {

/// An agent's disk and processes. It checks the order of the hooks that run on it.
class Machine final : public test::MemoryDisk {
 public:
  Machine(Stage& stage, Charms& charms, std::string instance)
      : stage_(stage), charms_(charms), instance_(std::move(instance)) {}

  /// A killed agent's tasks take a few more turns to unwind. Nothing that they write reaches the
  /// journals, but for a part of a line, as from a write that the crash cut short.
  void note_kill();
  void note_start() { is_killed_ = false; }

  const std::set<std::string>& storage() const { return storage_; }

  Task<int> run(agent::Launch launch) override;
  void append_to_journal(const std::string& unit, const std::string& text) override;
  void replace_journal(const std::string& unit, const std::string& text) override;
  void attach_storage(const std::string& id, const wire::uniter::StorageView& storage) override;
  Task<void> destroy_storage(std::string id) override;

 private:
  /// A hook that has succeeded. It counts as done once its agent has recorded that.
  struct Ending {
    test::SeenHook hook;
    Run* run = nullptr;
    std::string storage;
  };

  void note_record(const std::string& unit);

  Stage& stage_;
  Charms& charms_;
  std::string instance_;
  bool is_killed_ = false;
  bool has_torn_line_ = false;
  bool is_in_hook_ = false;
  std::optional<Ending> ending_;
  std::set<std::string> storage_;
};

}  // namespace drover::simulation
