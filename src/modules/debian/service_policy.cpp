#include "modules/debian/service_policy.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

constexpr const char* service_policy_path = "/usr/sbin/policy-rc.d";
constexpr const char* saved_service_policy = "/usr/sbin/policy-rc.d.before-drover";
constexpr std::string_view service_policy_script = R"(#!/bin/sh
# drover puts this here for the length of an apt task that has policy_rc_d.
if [ -n "$DROVER_POLICY_RC_D" ]; then exit "$DROVER_POLICY_RC_D"; fi
if [ -x /usr/sbin/policy-rc.d.before-drover ]; then exec /usr/sbin/policy-rc.d.before-drover "$@"; fi
)";

bool is_service_policy_ours() {
  return read_if_possible(service_policy_path) == service_policy_script;
}

}  // namespace

ServicePolicy::ServicePolicy() {
  if (is_service_policy_ours()) return;  // A run that was killed left it, and the saved one.
  unlink(saved_service_policy);
  // A second name, so that the host is never without its policy.
  if (link(service_policy_path, saved_service_policy) != 0 && errno != ENOENT) {
    throw errno_error(fmt::format("set {} aside", service_policy_path));
  }
  replace_file(service_policy_path, service_policy_script, 0755);
}

ServicePolicy::~ServicePolicy() {
  if (!is_service_policy_ours()) {
    unlink(saved_service_policy);  // A package brought a newer one.
  } else if (rename(saved_service_policy, service_policy_path) != 0 && errno == ENOENT) {
    unlink(service_policy_path);
  }
}

}  // namespace drover::modules
