#include "modules/debian/tools.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/text.hpp"
#include "modules/debian/service_policy.hpp"

namespace drover::modules {
namespace {

std::string_view debian_package_with_tool(std::string_view tool) {
  if (tool == "debconf-get-selections") return "debconf-utils";
  return tool.substr(0, tool.find('-'));
}

}  // namespace

ProgramOutput run_debian_tool(Program program) {
  std::string& tool = program.argv.front();
  tool = require_tool(tool, debian_package_with_tool(tool));
  for (const char* name : {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"}) {
    program.environment[name] = "C.UTF-8";
  }
  program.environment["DEBIAN_FRONTEND"] = "noninteractive";
  program.environment["DEBIAN_PRIORITY"] = "critical";
  // dpkg refuses to work without these, which `su` leaves out.
  const char* path = std::getenv("PATH");
  program.environment["PATH"] =
      fmt::format("{}:/usr/sbin:/sbin", path != nullptr ? path : "/usr/bin:/bin");
  return run_program(program);
}

ProgramOutput run_locking_tool(const Context& context, Program program, AptLocks locks) {
  const Arguments& args = context.args;
  wait_for_apt_locks(
      locks, args.has("lock_timeout") ? args.integer("lock_timeout") : default_apt_lock_seconds);
  std::optional<ServicePolicy> policy;
  const bool runs_scripts = locks == AptLocks::database || locks == AptLocks::database_and_archives;
  if (runs_scripts && args.has("policy_rc_d")) {
    policy.emplace();
    program.environment[ServicePolicy::variable] = std::to_string(args.integer("policy_rc_d"));
  }
  return run_debian_tool(std::move(program));
}

void require_tool_success(Context& context, std::string_view command, const ProgramOutput& output) {
  if (output.status == 0) return;
  context.result.update({{"rc", output.status}, {"stdout", output.out}, {"stderr", output.err}});
  throw with_hint_at_become({ErrorKind::failed, "'{}' failed: {}", command, trim(output.err)});
}

std::vector<Option> with_apt_retry_options(std::vector<Option> options) {
  options.push_back({.name = "update_cache_retries", .type = OptionType::integer, .fallback = 5});
  options.push_back(
      {.name = "update_cache_retry_max_delay", .type = OptionType::integer, .fallback = 12});
  return options;
}

void update_apt_lists(const Context& context) {
  const std::int64_t longest_delay = context.args.integer("update_cache_retry_max_delay");
  std::int64_t delay = 1;
  for (std::int64_t attempt = 1;; ++attempt) {
    const ProgramOutput output =
        run_locking_tool(context, {.argv = {"apt-get", "-q", "update"}}, AptLocks::lists);
    const auto says = [&](const char* text) { return output.err.find(text) != output.err.npos; };
    // Of a server that it cannot reach, apt-get only warns.
    if (output.status == 0 && !says("Some index files failed to download")) return;
    const bool may_not_write = says("Could not open lock file");
    if (may_not_write || attempt >= context.args.integer("update_cache_retries")) {
      throw with_hint_at_become({ErrorKind::failed,
                                 "Failed to update apt cache after {} retries: {}", attempt,
                                 trim(output.err)});
    }
    delay = std::min(delay, longest_delay);
    std::this_thread::sleep_for(std::chrono::seconds(delay));
    delay = std::max<std::int64_t>(delay, 0) * 2;
  }
}

}  // namespace drover::modules
