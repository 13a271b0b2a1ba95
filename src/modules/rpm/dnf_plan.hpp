#pragma once

#include <list>

#include "modules/rpm/dnf_program.hpp"
#include "modules/rpm/requests.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {

/// What is left for dnf to do, once rpm has said what is installed.
struct DnfPlan {
  std::vector<std::string> install;
  std::vector<std::string> downgrade;  ///< Only for the old yum, whose `install` does not.
  std::vector<std::string> upgrade;
  std::vector<std::string> remove;
  bool upgrades_all = false;
  bool removes_unused = false;

  std::vector<std::string> notes;  ///< For `results`.
  std::list<DownloadedFile>
      downloads;  ///< What `install` names of them must stay until it is done.
};

enum class DnfState { present, latest, absent };

DnfPlan plan_dnf_call(const Arguments& args, DnfState state, const RpmDatabase& database,
                      DnfProgram& dnf);

}  // namespace drover::modules
