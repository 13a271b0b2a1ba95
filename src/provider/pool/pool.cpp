#include "provider/pool/pool.hpp"

#include "provider/pool/shared_pool.hpp"

namespace drover::provider {
namespace {

class HomePool final : public Pool {
 public:
  explicit HomePool(const fs::path& home) : Pool(home), file_(home) {}

  Task<PoolHosts> read() override { co_return file_.read(); }
  Task<void> change(Edit edit) override { co_return file_.change(edit); }
  Task<void> follow() override { return async::forever(); }

  const PoolHosts& last_known() override {
    if (const std::string version = file_.version(); version != version_) {
      hosts_ = file_.read();
      version_ = version;
    }
    return hosts_;
  }

 private:
  PoolFile file_;
  std::string version_;
  PoolHosts hosts_;
};

}  // namespace

std::unique_ptr<Pool> pool_at(const Site& site) {
  if (site.shared == nullptr) return std::make_unique<HomePool>(site.home);
  return std::make_unique<SharedPool>(site);
}

std::string pool_ssh_config(const Site& site) {
  const auto option = site.options.find(pool_ssh_config_option);
  return option == site.options.end() ? "" : option->second;
}

Task<void> move_pool_into_store(Site site) {
  const PoolFile file(site.home);
  if (site.shared == nullptr || !fs::exists(file.path())) co_return;
  const PoolHosts own = file.read();
  SharedPool shared(site);
  co_await shared.change([&](PoolHosts& hosts) {
    for (const PoolHost& host : own) {
      if (find_pool_host(hosts, host.name) == nullptr) hosts.push_back(host);
    }
  });
  fs::remove(file.path());
  sync_path(file.folder());
}

Task<void> copy_pool_into_home(Site site) {
  co_await move_pool_into_store(site);
  if (site.shared == nullptr) co_return;
  SharedPool shared(site);
  const PoolHosts stored = co_await shared.read();
  if (!stored.empty()) PoolFile(site.home).change([&](PoolHosts& hosts) { hosts = stored; });
}

}  // namespace drover::provider
