#include "inventory/variable_files.hpp"

#include <algorithm>

#include "inventory/formats.hpp"
#include "inventory/sources.hpp"

namespace drover::inventory {

VariableFiles::VariableFiles(fs::path folder, const settings::Settings& settings,
                             data::Loader& loader)
    : folder_(std::move(folder)), settings_(&settings), loader_(&loader) {
  if (!fs::is_directory(folder_)) return;
  for (const fs::path& entry : visible_entries(folder_)) entries_.insert(entry.filename());
}

const Layers& VariableFiles::of(const std::string& name) {
  static const Layers none;
  if (entries_.empty()) return none;
  if (loaded_.contains(name)) return loaded_.at(name);
  std::vector<std::string> endings = settings_->yaml_extensions;
  endings.insert(endings.begin(), "");
  const auto first = std::ranges::find_if(
      endings, [&](const std::string& ending) { return entries_.contains(name + ending); });
  Layers layers;
  if (first != endings.end()) load(folder_ / (name + *first), layers);
  return loaded_[name] = std::move(layers);
}

void VariableFiles::load(const fs::path& path, Layers& layers) const {
  if (!fs::is_directory(path)) {
    const data::Value variables = loader_->load(path);
    if (!mapping_of(variables, path.string()).empty()) layers.push_back(variables);
    return;
  }
  for (const fs::path& entry : visible_entries(path)) {
    const std::string extension = entry.extension();
    const bool is_yaml =
        std::ranges::count(settings_->yaml_extensions, extension) > 0 && fs::is_regular_file(entry);
    if (is_yaml || (extension.empty() && !entry.string().ends_with('~'))) load(entry, layers);
  }
}

}  // namespace drover::inventory
