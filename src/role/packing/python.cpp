#include "role/packing/python.hpp"

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "play/actions/python.hpp"
#include "play/check/inquiry.hpp"

namespace drover::role::packing {
namespace {

using play::bridge::Kind;

/// Empty for a short name, and for Ansible's own.
std::string collection_of_plugin(const std::string& name) {
  const std::vector<std::string> parts = split(name, '.');
  const std::string collection = parts.size() < 3 ? "" : parts[0] + "." + parts[1];
  return collection == "ansible.builtin" || collection == "ansible.legacy" ? "" : collection;
}

/// A name may be redirected, and then both collections are needed.
void add_plugin(Kind kind, const std::string& name, const playbook::Names& searched, Study& study,
                PythonNeeds& needs) {
  needs.is_needed = true;
  needs.collections.insert(collection_of_plugin(name));
  needs.collections.insert(collection_of_plugin(study.bridge().find(kind, name, searched).name));
}

void add_module(const play::SurveyedTask& task, Study& study, PythonNeeds& needs) {
  const playbook::TaskSpec& spec = *task.spec;
  if (!spec.action_template.is_none()) return;  // Most often the package manager's.
  const playbook::Names searched = play::actions::collections_of(spec);
  add_plugin(Kind::module, spec.written_action, searched, study, needs);
  const std::string collection = collection_of_plugin(spec.written_action);
  if (task.is_conditional || collection.empty() || study.bridge().collection_folder(collection))
    return;
  needs.missing.push_back(Error(ErrorKind::not_found,
                                "the collection of '{}' is not installed, so it cannot be packed",
                                spec.written_action)
                              .with_hint("run `ansible-galaxy collection install {}`", collection)
                              .at(play::check::place_of_key(spec, spec.written_action)));
}

/// For a task that only a host's facts lead to, which the check has not seen.
bool lacks_native_module(const playbook::TaskSpec& task) {
  return task.action != "meta" && play::actions::find_native_action(task.action) == nullptr;
}

playbook::Names dependencies_of_collection(const fs::path& folder) {
  data::Value facts;
  if (fs::exists(folder / "MANIFEST.json")) {
    const data::Value manifest = data::read_json(read_file(folder / "MANIFEST.json"));
    if (const data::Value* info = manifest.find("collection_info")) facts = *info;
  } else if (const fs::path file = folder / "galaxy.yml"; fs::exists(file)) {
    facts = data::read_yaml(read_file(file), {.file = file});
  }
  playbook::Names names;
  const data::Value* dependencies = facts.find("dependencies");
  if (dependencies == nullptr || !dependencies->is_dict()) return names;
  for (const auto& [name, version] : dependencies->as_dict()) names.push_back(data::to_str(name));
  return names;
}

}  // namespace

PythonNeeds python_needs_of(Study& study) {
  static const std::map<std::string, Kind> kinds{
      {"filter", Kind::filter}, {"test", Kind::test}, {"lookup", Kind::lookup}};
  PythonNeeds needs;
  std::map<std::string, play::SurveyedTask> unchecked = study.likely_tasks();
  const std::string of_definition = playbook::position_of(study.definition().source.origin());
  for (const play::check::TaskNeeds& task : study.report().tasks) {
    const std::string position = playbook::position_of(task.origin);
    const auto likely = unchecked.extract(position);
    if (!likely && position != of_definition) continue;
    if (likely && !task.module_reason.empty()) add_module(likely.mapped(), study, needs);
    for (const std::string& plugin : task.plugins) {
      const std::size_t space = plugin.find(' ');
      add_plugin(kinds.at(plugin.substr(0, space)), plugin.substr(space + 1), {}, study, needs);
    }
  }
  for (const auto& [position, task] : unchecked) {
    if (lacks_native_module(*task.spec)) add_module(task, study, needs);
  }
  needs.collections.erase("");
  return needs;
}

std::map<std::string, fs::path> with_dependencies(const std::set<std::string>& collections,
                                                  Study& study) {
  std::map<std::string, fs::path> found;
  for (playbook::Names ahead(collections.begin(), collections.end()); !ahead.empty();) {
    const std::string name = std::move(ahead.back());
    ahead.pop_back();
    const std::optional<fs::path> folder = study.bridge().collection_folder(name);
    if (!folder || !found.emplace(name, *folder).second) continue;
    std::ranges::copy(dependencies_of_collection(*folder), std::back_inserter(ahead));
  }
  return found;
}

}  // namespace drover::role::packing
