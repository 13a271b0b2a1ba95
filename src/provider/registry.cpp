#include "provider/registry.hpp"

#include <algorithm>
#include <set>

#include "provider/ec2/ec2_provider.hpp"
#include "provider/hosted/controller_address.hpp"
#include "provider/local/local_provider.hpp"
#include "provider/lxd/lxd_provider.hpp"
#include "provider/plain/plain_provider.hpp"
#include "provider/pool/pool.hpp"
#include "provider/pool/pool_provider.hpp"
#include "provider/server/ssh_server.hpp"
#include "provider/shared_folder.hpp"

namespace drover::provider {
namespace {

const std::vector<Kind>& provider_kinds() {
  static const std::vector<Kind> kinds{
      {.name = "local",
       .needs_root = true,
       .is_hosted = true,
       .open = open_local,
       .check_usable = check_local_usable},
      {.name = "plain", .is_hosted = true, .open = open_plain},
      pool_kind(),
      lxd_kind(),
      ec2_kind(),
  };
  return kinds;
}

const Kind& kind_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Kind& kind : provider_kinds()) {
    if (name == kind.name) return kind;
    names.emplace_back(kind.name);
  }
  throw Error(ErrorKind::invalid, "there is no provider '{}'", name)
      .with_hint("the providers are: {}", join(names, ", "));
}

std::set<std::string> models_in_home(const Site& site) {
  std::set<std::string> models;
  if (!fs::exists(site.machines_folder)) return models;
  for (const fs::directory_entry& model : fs::directory_iterator(site.machines_folder)) {
    if (model.is_directory()) models.insert(model.path().filename());
  }
  return models;
}

}  // namespace

bool needs_root(const std::string& name) {
  return kind_named(name).needs_root;
}

bool is_hosted(const std::string& name) {
  return kind_named(name).is_hosted;
}

Options checked_options(const std::string& name, Options options) {
  const Kind& kind = kind_named(name);
  for (auto& [key, value] : options) {
    if (std::ranges::count(kind.options, key) == 0) {
      Error error(ErrorKind::invalid, "the provider '{}' has no option '{}'", name, key);
      if (kind.options.empty()) throw std::move(error).with_hint("it has none at all");
      throw std::move(error).with_nearest(key, kind.options);
    }
    if (std::ranges::count(kind.path_options, key) > 0 && !value.empty()) {
      value = fs::absolute(value).lexically_normal();
    }
  }
  return options;
}

void check_shareable(const std::string& name, const Options& options, const std::string& listen) {
  const Kind& kind = kind_named(name);
  if (kind.is_hosted) return;
  const auto has = [&](const std::string& key) {
    return options.contains(key) && !options.at(key).empty();
  };
  if (!kind.option_to_share.empty() && !has(kind.option_to_share)) {
    throw Error(ErrorKind::not_supported,
                "without the option {}, the provider '{}' works only from this host, so its "
                "controller cannot be one of several",
                kind.option_to_share, name);
  }
  if (has(controller_address_option)) {
    throw Error(ErrorKind::not_supported,
                "the option {} leads agents to one controller, so that cannot be one of several",
                controller_address_option);
  }
  const ControllerAddress address(listen);
  if (!address.is_loopback() && !address.is_wildcard()) return;
  throw Error(
      ErrorKind::not_supported,
      "a controller that listens on {} cannot be one of several: agents are sent to the "
      "address that each listens on, and {}",
      address.host,
      address.is_loopback() ? "only its own tunnels lead to loopback" : "this names no host");
}

Options common_options(const std::string& name, Options options) {
  for (const std::string& key : kind_named(name).path_options) options.erase(key);
  return options;
}

Task<void> check_usable(std::string name, Site site) {
  if (const auto check = kind_named(name).check_usable) co_await check(site);
}

std::unique_ptr<Provider> open(const std::string& name, const Site& site,
                               const std::string& model_uuid) {
  return kind_named(name).open(site, model_uuid);
}

Task<void> share_home(Site site) {
  if (site.shared == nullptr) co_return;
  co_await move_pool_into_store(site);
  for (const std::string& model : models_in_home(site)) {
    SharedFolder folder(site, model);
    co_await folder.catch_up();
  }
}

Task<void> destroy_all(std::string name, Site site) {
  const Kind& kind = kind_named(name);
  std::set<std::string> models = models_in_home(site);
  if (site.shared != nullptr) {
    for (const store::Entry& entry : co_await shared_folders(*site.shared)) {
      models.insert(split(entry.key, '/').at(1));
    }
  }
  const auto destroy = [&](std::string model) -> Task<void> {
    const auto machines = kind.open(site, model);
    co_await machines->catch_up();
    co_await machines->destroy();
  };
  std::optional<Error> failure;
  for (const std::string& model : models) {
    const auto outcome = co_await async::attempt(destroy(model));
    if (!outcome.ok()) failure = outcome.error();
  }
  if (failure) throw Error(*failure);
}

}  // namespace drover::provider
