#pragma once

#include "wire/entities.hpp"

namespace drover::cli {

/// One target's entry in what `exec` and `run` print with `--format json`.
Json task_document(const std::string& target, const wire::ExecResult& result);

}  // namespace drover::cli
