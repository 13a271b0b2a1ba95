#include "role/packing/packing.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "data/tagged_yaml.hpp"
#include "role/packing/charm_files.hpp"
#include "role/packing/objections.hpp"
#include "role/packing/values.hpp"
#include "role/packing/vaults.hpp"

namespace drover::role::packing {
namespace {

/// All the text that a unit's run may evaluate, but for the definition's.
class PackedText {
 public:
  PackedText(const charm::Contents& contents, const wire::OpenedVaults& vaults) {
    static const data::Regex plugin_of_collection(
        "collections/ansible_collections/[^/]+/[^/]+/(?!roles/|playbooks/)");
    for (const auto& [path, member] : contents) {
      if (!plugin_of_collection.match(path)) files_.push_back(&member.data);
    }
    for (const auto& [name, plain] : vaults) add(from_base64(plain));
  }

  void add(const std::string& text) { more_ += text + "\n"; }

  bool has(const std::string& pattern) const {
    const data::Regex regex(pattern, {.bytes = true});
    return regex.search(more_) || std::ranges::any_of(files_, [&](const std::string* text) {
             return regex.search(*text).has_value();
           });
  }

 private:
  std::vector<const std::string*> files_;
  std::string more_;
};

bool has_met_vault(const Study& study) {
  return std::ranges::any_of(study.report().findings, [](const play::check::Finding& finding) {
    return finding.error.kind() == ErrorKind::denied;
  });
}

void warn_of(const Error& warning, const Surroundings& surroundings) {
  const std::optional<Place>& place = warning.place();
  surroundings.warn(
      fmt::format("{}{}{}{}", place ? fmt::format("{}:{}: ", place->file, place->line) : "",
                  warning.message(), warning.hint().empty() ? "" : "; ", warning.hint()));
}

void settle_objections(const Objections& objections, const Definition& definition,
                       const Surroundings& surroundings) {
  const std::vector<Error>& errors = objections.errors;
  if (errors.size() == 1) throw Error(errors.front());
  for (const Error& error : errors) surroundings.show_error(error);
  if (!errors.empty()) {
    throw playbook::placed(Error(ErrorKind::invalid, "{} has {} errors, so nothing was changed",
                                 definition.title(), errors.size()),
                           definition.source);
  }
  for (const Error& warning : objections.warnings) warn_of(warning, surroundings);
}

/// None if it has a vault, and `vault` is null.
std::optional<charm::Archive> try_packing(const Definition& definition,
                                          const settings::Settings& settings,
                                          const SharedVault& vault,
                                          const Surroundings& surroundings) {
  if (!vault && has_vault_value(definition.templates())) return std::nullopt;
  // These are opened first, while their places in the user's file are known.
  for_each_leaf(definition.templates(), [](const data::Value& leaf) {
    if (leaf.is_object()) leaf.as_object().plain();
  });
  Study study(definition, settings, surroundings, vault);
  const PythonNeeds python = python_needs_of(study);
  Cargo cargo(study, python, surroundings.password_files(settings), surroundings.warn);
  if (!vault && (has_met_vault(study) || has_vaults(cargo.contents()))) return std::nullopt;
  const auto open_all = [&] {
    const auto source_of = [&](const std::string& member) { return cargo.source_of(member); };
    return vault ? open_vaults(cargo.contents(), *vault, source_of) : wire::OpenedVaults();
  };

  PackedText text(cargo.contents(), open_all());
  Traits traits{.options = options_of(study), .needs_python = python.is_needed};
  Objections objections = objections_to(study);
  std::ranges::copy(python.missing, std::back_inserter(objections.errors));
  text.add(data::write_tagged_yaml(definition.variables));
  if (!surroundings.has_inventory) {
    const auto is_named = [&](const std::string& name) {
      return text.has(R"(\b)" + name + R"(\b)");
    };
    std::ranges::copy(undefined_variables_in(study, is_named, keys_of(traits.options.options)),
                      std::back_inserter(objections.errors));
  }
  settle_objections(objections, definition, surroundings);

  text.add(data::write_tagged_yaml(definition.templates()));
  traits.sees_peers = text.has("groups|hostvars|peers|play_hosts|play_batch");
  add_charm_files(cargo, study, traits);
  charm::Archive archive = charm::open_archive(charm::write_zip(cargo.contents()));
  archive.vaults = open_all();
  return archive;
}

/// The user is asked for a password only when the first try has shown that one is needed.
charm::Archive pack_definition(const std::function<Definition(const SharedVault&)>& read,
                               const Surroundings& surroundings) {
  const Definition definition = read(nullptr);
  const settings::Settings settings = surroundings.settings(definition.folder);
  if (auto archive = try_packing(definition, settings, nullptr, surroundings))
    return std::move(*archive);
  const SharedVault vault = surroundings.vault(settings);
  return try_packing(read(vault), settings, vault, surroundings).value();
}

}  // namespace

charm::Archive Packer::pack(const charm::WrittenApplication& application) {
  return pack_definition(
      [&](const SharedVault& vault) { return read_definition(application, vault); }, surroundings_);
}

charm::Archive Packer::load(const fs::path& path, const std::string& application) {
  const fs::path folder = path.filename() == definition_file && fs::exists(path)
                              ? playbook::tidy_path(path).parent_path()
                              : path;
  const bool is_charm =
      fs::exists(folder / "metadata.yaml") || fs::exists(folder / "charmcraft.yaml");
  if (!is_charm && (fs::exists(folder / definition_file) || is_role_folder(folder))) {
    return pack_definition(
        [&](const SharedVault& vault) {
          return read_folder_definition(folder, application, vault);
        },
        surroundings_);
  }

  charm::Archive archive = charm::load_archive(path);
  const charm::Contents contents =
      archive.metadata.is_role ? charm::read_zip(archive.bytes) : charm::Contents();
  if (has_vaults(contents)) {
    const SharedVault vault =
        surroundings_.vault(surroundings_.settings(playbook::tidy_path(path).parent_path()));
    archive.vaults =
        open_vaults(contents, *vault, [&](const std::string& member) { return path / member; });
  }
  return archive;
}

}  // namespace drover::role::packing
