#pragma once

#include "cli/export/bundle_text.hpp"

namespace drover::cli {

/// Where a bundle puts units so that they stand as they do in the model.
struct ExportedPlacements {
  JsonObject machines;

  /// By application. It is empty where each unit has an ordinary machine of its own.
  std::map<std::string, std::vector<std::string>> to;
  std::vector<std::string> omissions;
};

ExportedPlacements placements_of(const ModelToExport& model);

}  // namespace drover::cli
