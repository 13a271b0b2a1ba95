#pragma once

#include "modules/checkout/git_tool.hpp"

namespace drover::modules {

// The parts of `git` that most calls do without.

/// Brings the submodules to the commits that the project records or, with `track_submodules`, to
/// the newest of their branches. Returns whether any moved.
bool update_git_submodules(const Arguments& args, const GitTool& git);

/// Throws unless the commit or tag has a good signature, by a key of `gpg_allowlist` if that lists
/// any.
void verify_git_signature(const Arguments& args, const GitTool& git, const std::string& name);

/// The format that the name of `archive` asks for. Throws if it is none of git's.
std::string git_archive_format(const std::string& path);

/// Writes `archive`, unless it is right already.
void write_git_archive(Context& context, const GitTool& git, const std::string& name);

}  // namespace drover::modules
