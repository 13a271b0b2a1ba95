#pragma once

#include "simulation/checks/records.hpp"

namespace drover::simulation {

/// Reads every transaction, and checks that it holds all of a run's writes or none, and only those
/// of a run that succeeded.
class Auditor {
 public:
  explicit Auditor(World& world);
  Auditor(const Auditor&) = delete;
  Auditor& operator=(const Auditor&) = delete;
  ~Auditor() = default;

  /// What the runs whose writes are in have made of a unit.
  struct Unit {
    std::string machine;
    int stamp = 0;
    wire::Ports ports;
  };

  /// It keeps those that have been removed.
  std::map<std::string, Unit> units;

 private:
  void take(const std::vector<store::Write>& writes);
  void take_run(const Run& run);
  void expect_committed(const std::string& stamp, const std::string& key);
  void expect_ports_committed(const model::Unit& unit);

  Stage& stage_;
  Charms& charms_;
  Records records_;
  std::map<std::string, int> removals_;  ///< Of each application, by its key.
};

}  // namespace drover::simulation
