#pragma once

#include "base/files.hpp"

namespace drover::modules {

/// Answers frames on the standard input and output until the input ends. Then it stops what it
/// was running, and removes its uploads from `scratch`.
void serve_frames(const fs::path& scratch);

/// The first argument that makes `drover-agent` a playbook's helper.
constexpr const char* serving_flag = "--serve-modules";

/// A helper's whole life: it says that it is ready, and where it is, and serves. Gives its status.
int serve_as_helper(const std::string& own_path, const std::string& mark, const fs::path& scratch);

}  // namespace drover::modules
