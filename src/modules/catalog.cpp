#include "modules/catalog.hpp"

#include <set>

#include "data/collections.hpp"
#include "modules/accounts/catalog.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/checkout/catalog.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/packages/catalog.hpp"
#include "modules/rpm/catalog.hpp"
#include "modules/services/catalog.hpp"
#include "modules/transfer/catalog.hpp"
#include "modules/tuning/catalog.hpp"

namespace drover::modules {

const Catalog& catalog() {
  static const Catalog all = [] {
    Catalog modules;
    for (const auto family :
         {accounts_catalog, builtin_catalog, checkout_catalog, debian_catalog, packages_catalog,
          rpm_catalog, services_catalog, transfer_catalog, tuning_catalog}) {
      modules.merge(family());
    }
    return modules;
  }();
  return all;
}

const Module* find_module(std::string_view name) {
  const auto found = catalog().find(name);
  return found != catalog().end() ? &found->second : nullptr;
}

std::string short_name(const std::string& name) {
  const std::size_t dot = name.rfind('.');
  if (dot == name.npos) return name;
  std::string last = name.substr(dot + 1);
  // These run in PowerShell, and so are in no catalog here.
  static const std::set<std::string_view> for_windows{"setup",    "win_command", "win_copy",
                                                      "win_file", "win_ping",    "win_shell",
                                                      "win_stat", "win_template"};
  if (name.substr(0, dot) == "ansible.windows" && for_windows.contains(last)) return last;
  const Module* module = find_module(last);
  const bool is_native = module != nullptr && module->collection == name.substr(0, dot);
  return is_native ? last : std::string(data::without_core_collection(name));
}

}  // namespace drover::modules
