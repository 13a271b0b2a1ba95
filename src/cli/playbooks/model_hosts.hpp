#pragma once

// A model, seen as an inventory.

#include "data/value.hpp"
#include "wire/exporting.hpp"
#include "wire/model_status.hpp"

namespace drover::cli {

struct ModelHost {
  std::string name;
  std::string machine;
  data::Dict variables;  ///< What the model says is never a template. What a pool kept may be.
};

struct ModelHosts {
  std::vector<ModelHost> hosts;
  std::map<std::string, std::vector<std::string>> groups;  ///< The names of each one's hosts.
};

ModelHosts hosts_of_model(const wire::ModelStatus& model,
                          const wire::client::AllMachineDetails& details);

}  // namespace drover::cli
