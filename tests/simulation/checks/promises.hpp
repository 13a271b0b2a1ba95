#pragma once

#include "simulation/checks/auditor.hpp"
#include "wire/model_status.hpp"

namespace drover::simulation {

/// Values by name, such as "web: word" or "unit web/3". A thing that is not alive has no value.
using Facts = std::map<std::string, std::string>;

/// The value of a thing that is alive, and of a switch that is on.
constexpr const char* yes = "yes";

/// What a command does, if it is carried out.
struct Effect {
  Facts sets;
  std::vector<std::string> upsets;  ///< The beginnings of names whose values it may change.
};

/// What the controller's answers have promised the user.
class Promises {
 public:
  Promises(Stage& stage, Auditor& auditor) : stage_(stage), auditor_(auditor) {}

  void note_acknowledged(const Effect& effect);

  /// For a command that may or may not have been carried out.
  void note_doubtful(const Effect& effect);

  void expect_kept(const wire::ModelStatus& model, const std::string& secret);

 private:
  void forget(const Effect& effect);

  Stage& stage_;
  Auditor& auditor_;

  /// The last acknowledged value, and each doubtful one since.
  std::map<std::string, std::set<std::string>> possible_;
};

}  // namespace drover::simulation
