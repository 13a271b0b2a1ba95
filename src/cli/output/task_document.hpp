#pragma once

#include "wire/entities.hpp"

namespace drover::cli {

/// One target's entry in what `exec --format json` prints.
Json task_document(const std::string& target, const wire::ExecResult& result);

}  // namespace drover::cli
