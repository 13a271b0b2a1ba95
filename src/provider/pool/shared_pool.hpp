#pragma once

// A pool in the store that controllers share:
//
//   pool/head          empty; every change compares it and writes it
//   pool/hosts/NAME    a host, with its place in the order of enrolment

#include "async/semaphore.hpp"
#include "provider/pool/pool.hpp"
#include "store/store.hpp"

namespace drover::provider {

class SharedPool final : public Pool {
 public:
  /// The site must have a shared store.
  explicit SharedPool(const Site& site);

  Task<PoolHosts> read() override;
  Task<void> change(Edit edit) override;
  const PoolHosts& last_known() override { return hosts_; }
  Task<void> follow() override;

 private:
  Task<void> refresh();
  void take(const std::vector<store::Write>& writes);
  std::vector<store::Write> writes_towards(const PoolHosts& wanted) const;
  Task<bool> commit(std::vector<store::Write> writes);

  store::Store& store_;
  async::Clock& clock_;
  std::string ssh_config_;
  async::Semaphore one_at_a_time_{1};

  // The pool as it was when its head was written at `head_`.
  store::Revision head_ = 0;
  PoolHosts hosts_;
  std::map<std::string, std::int64_t> places_;  ///< By name.
};

}  // namespace drover::provider
