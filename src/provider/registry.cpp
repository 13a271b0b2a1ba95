#include "provider/registry.hpp"

#include <array>

#include "provider/local/local_provider.hpp"
#include "provider/plain/plain_provider.hpp"

namespace drover::provider {
namespace {

struct ProviderKind {
  const char* name;
  bool needs_root;
  std::unique_ptr<Provider> (*open)(const Site&, const std::string& model_uuid);
  Task<void> (*check_usable)(Site);  ///< Null for one that works everywhere.
};

constexpr std::array provider_kinds = {
    ProviderKind{.name = "local",
                 .needs_root = true,
                 .open = open_local,
                 .check_usable = check_local_usable},
    ProviderKind{.name = "plain", .needs_root = false, .open = open_plain},
};

const ProviderKind& kind_named(const std::string& name) {
  std::vector<std::string> names;
  for (const ProviderKind& kind : provider_kinds) {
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

Task<void> check_usable(std::string name, Site site) {
  if (const auto check = kind_named(name).check_usable) co_await check(site);
}

std::unique_ptr<Provider> open(const std::string& name, const Site& site,
                               const std::string& model_uuid) {
  return kind_named(name).open(site, model_uuid);
}

Task<void> destroy_all(std::string name, Site site) {
  const ProviderKind& kind = kind_named(name);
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
