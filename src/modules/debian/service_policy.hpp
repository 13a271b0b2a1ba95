#pragma once

namespace drover::modules {

/// While it lives, /usr/sbin/policy-rc.d exits with the value of `variable` for programs that have
/// it set. All others get the answer of the host's own policy, so a run that is killed does not
/// keep services from starting ever after.
class ServicePolicy {
 public:
  static constexpr const char* variable = "DROVER_POLICY_RC_D";

  ServicePolicy();
  ServicePolicy(const ServicePolicy&) = delete;
  ServicePolicy& operator=(const ServicePolicy&) = delete;
  ~ServicePolicy();
};

}  // namespace drover::modules
