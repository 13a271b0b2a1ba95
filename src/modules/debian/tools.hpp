#pragma once

#include "modules/debian/locks.hpp"
#include "modules/module.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

constexpr std::int64_t default_apt_lock_seconds = 60;

/// Runs a tool of apt, dpkg or debconf, by its name. It asks no questions, and speaks English.
ProgramOutput run_debian_tool(Program program);

/// As `run_debian_tool`, once the locks are free, and under the call's `lock_timeout` and
/// `policy_rc_d`.
ProgramOutput run_locking_tool(const Context& context, Program program, AptLocks locks);

/// Fails the call, with `rc`, `stdout` and `stderr`, unless the tool has succeeded.
void require_tool_success(Context& context, std::string_view command, const ProgramOutput& output);

/// These, and `update_cache_retries` and `update_cache_retry_max_delay`.
std::vector<Option> with_apt_retry_options(std::vector<Option> options);

/// `apt-get update`, tried as often as those options say.
void update_apt_lists(const Context& context);

}  // namespace drover::modules
