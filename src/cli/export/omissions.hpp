#pragma once

#include "cli/export/bundle_text.hpp"

namespace drover::cli {

/// What the model has that no bundle can say, each with the way to bring it back.
std::vector<std::string> omissions_of(const ModelToExport& model);

}  // namespace drover::cli
