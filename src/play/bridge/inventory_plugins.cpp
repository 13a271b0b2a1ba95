#include "play/bridge/inventory_plugins.hpp"

#include <algorithm>

#include "play/bridge/encoding.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::Value;

Value InventoryPlugins::read_source(const std::string& plugin, const std::string& source,
                                    const Dict& earlier, const Names& earlier_sources) {
  bridge_.require_ansible(fmt::format("the inventory plugin '{}'", plugin));
  Value listing = bridge_.start_worker()->ask(
      {{"op", "read_inventory"},
       {"plugin", plugin},
       {"source", source},
       {"earlier", encode(earlier)},
       {"sources", data::List(earlier_sources.begin(), earlier_sources.end())}},
      [this](const Dict& request) { return bridge_.serve(request); });
  const Value* missing = listing.find("missing_collection");
  if (missing == nullptr) return listing;
  Error error(ErrorKind::not_supported, "Ansible has no inventory plugin '{}'", plugin);
  if (*missing == "") throw Error(error);
  throw std::move(error).with_hint("run `ansible-galaxy collection install {}`",
                                   missing->as_string());
}

bool InventoryPlugins::has_vars_plugins() const {
  return bridge_.own_plugins().has_any(Kind::vars) ||
         std::ranges::any_of(settings_.vars_plugins, [](const std::string& name) {
           return !name.ends_with("host_group_vars");
         });
}

Value InventoryPlugins::variables_of(const fs::path& folder, const std::string& name, bool is_group,
                                     const Dict& own) {
  if (!has_vars_plugins()) return {};
  bridge_.require_ansible("a vars plugin");
  if (std::exchange(generation_, bridge_.generation()) != bridge_.generation()) {
    variables_.clear();
    worker_.reset();
  }
  const std::tuple key{folder, name, is_group};
  if (const auto known = variables_.find(key); known != variables_.end()) return known->second;
  if (!worker_ || worker_->is_broken()) worker_ = bridge_.start_worker();
  try {
    return variables_[key] =
               worker_->ask({{"op", "read_variables"},
                             {"folder", folder.string()},
                             {"name", name},
                             {"is_group", is_group},
                             {"own", encode(own)}},
                            [this](const Dict& request) { return bridge_.serve(request); });
  } catch (Error& error) {
    error.add_frame(fmt::format("in a vars plugin, for '{}' in {}", name, folder.string()));
    throw;
  }
}

}  // namespace drover::play::bridge
