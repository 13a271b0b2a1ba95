#pragma once

#include <memory>

#include "support/etcd_cluster.hpp"

namespace drover::system {

/// Two network namespaces with no way out, joined by a cable. etcd is in the far one, where it has
/// two addresses. While this lives, this thread and all that it starts are in the near one.
class SplitNetwork {
 public:
  static constexpr const char* fragile_store = "etcd://10.215.0.1:23790/drover";
  static constexpr const char* steady_store = "etcd://10.215.0.2:23790/drover";

  SplitNetwork();
  SplitNetwork(const SplitNetwork&) = delete;
  SplitNetwork& operator=(const SplitNetwork&) = delete;
  ~SplitNetwork();

  /// Drops, without a word, all that is sent to the fragile address.
  void cut() const;
  void mend() const;

 private:
  void run_in_near(const std::string& script) const;

  Descriptor former_;
  Descriptor near_;
  std::unique_ptr<test::EtcdCluster> etcd_;
};

}  // namespace drover::system
