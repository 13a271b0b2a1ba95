#pragma once

#include <string>

namespace drover::cli {

/// The systemd that started this process as a service of `Type=notify`, if one did.
class ServiceManager {
 public:
  /// Takes its address out of the environment, so that no machine or hook inherits it.
  ServiceManager();

  void tell_ready() const;

 private:
  std::string socket_;
};

}  // namespace drover::cli
