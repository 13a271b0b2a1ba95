#include "provider/registry.hpp"

#include <algorithm>

#include "provider/ec2/ec2_provider.hpp"
#include "provider/local/local_provider.hpp"
#include "provider/lxd/lxd_provider.hpp"
#include "provider/plain/plain_provider.hpp"
#include "provider/pool/pool_provider.hpp"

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

Task<void> check_usable(std::string name, Site site) {
  if (const auto check = kind_named(name).check_usable) co_await check(site);
}

std::unique_ptr<Provider> open(const std::string& name, const Site& site,
                               const std::string& model_uuid) {
  return kind_named(name).open(site, model_uuid);
}

Task<void> destroy_all(std::string name, Site site) {
  const Kind& kind = kind_named(name);
  if (!fs::exists(site.machines_folder)) co_return;
  std::optional<Error> failure;
  for (const fs::directory_entry& model : fs::directory_iterator(site.machines_folder)) {
    if (!model.is_directory()) continue;
    const auto machines = kind.open(site, model.path().filename());
    const auto outcome = co_await async::attempt(machines->destroy());
    if (!outcome.ok()) failure = outcome.error();
  }
  if (failure) throw Error(*failure);
}

}  // namespace drover::provider
