#include <algorithm>
#include "base/text.hpp"
#include "data/regex.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

const modules::ArgumentSpec& include_vars_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "file", .type = path, .aliases = {"_raw_params"}},
                  {.name = "dir", .type = path},
                  {.name = "name"},
                  {.name = "hash_behaviour", .choices = {"replace", "merge"}},
                  {.name = "depth", .type = integer},
                  {.name = "files_matching"},
                  {.name = "ignore_files", .type = raw},
                  {.name = "ignore_unknown_extensions", .type = flag},
                  {.name = "extensions", .type = list, .fallback = "yaml,yml,json"}},
      .exclusive = {{"file", "dir"},
                    {"file", "depth"},
                    {"file", "files_matching"},
                    {"file", "ignore_files"}},
      .one_of = {{"file", "dir"}}};
  return spec;
}

namespace {

fs::path variables_folder(const Step& step, const fs::path& given) {
  const fs::path& role = step.task.role_folder;
  fs::path folder = fs::path(step.task.origin.place().file).parent_path() / given;
  if (!role.empty()) folder = *given.begin() == "vars" ? role / given : role / "vars" / given;
  if (!fs::is_directory(folder))
    throw Error(ErrorKind::not_found, "{} {}", folder.string(),
                fs::exists(folder) ? "is not a directory" : "directory does not exist");
  return fs::absolute(folder);
}

bool is_wanted_variables_file(const fs::path& file, const modules::Arguments& args) {
  const std::string name = file.filename();
  if (args.has("files_matching") && !data::Regex(args.text("files_matching")).search(name))
    return false;
  const Value ignored = args.value("ignore_files");
  for (const Value& entry : playbook::as_items(ignored)) {
    const std::string& text = entry.as_string();
    for (const std::string& pattern : ignored.is_list() ? std::vector{text} : split(text, ' '))
      if (!pattern.empty() && data::Regex(pattern + "$").search(name)) return false;
  }

  const std::vector<std::string> extensions = args.texts("extensions");
  const std::string extension = file.has_extension() ? file.extension().string().substr(1) : "";
  if (std::ranges::count(extensions, extension) > 0) return true;
  if (args.flag("ignore_unknown_extensions")) return false;
  throw Error(ErrorKind::invalid, "{} does not have a valid extension: {}", file.string(),
              join(extensions, ", "))
      .with_hint("set 'extensions', 'ignore_files' or 'ignore_unknown_extensions'");
}

/// Folder by folder, and by name within each.
std::vector<fs::path> variables_files_in(const fs::path& folder, const modules::Arguments& args) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry.depth() + 1 == args.integer("depth")) entry.disable_recursion_pending();
    if (!entry->is_directory() && is_wanted_variables_file(entry->path(), args))
      files.push_back(entry->path());
  }
  std::ranges::sort(files, {}, [](const fs::path& file) {
    return std::pair(file.parent_path().string(), file.filename().string());
  });
  return files;
}

bool holds_vault_value(const Value& value) {
  if (value.is_list()) return std::ranges::any_of(value.as_list(), holds_vault_value);
  if (value.is_dict())
    return std::ranges::any_of(value.as_dict(), holds_vault_value, &Dict::Entry::second);
  return value.object_of<data::EncryptedText>() != nullptr;
}

Dict load_variables_file(Step& step, const fs::path& file) {
  const Value loaded = step.run.options.loader.load(file);
  if (loaded.is_none()) return {};
  if (!loaded.is_dict())
    throw Error(ErrorKind::invalid, "{} must be stored as a dictionary/hash", file.string());
  const data::Origin origin = loaded.origin();
  const bool was_encrypted =
      origin ? origin.is_secret() : data::Vault::is_encrypted(read_file(file));
  if (was_encrypted || holds_vault_value(loaded)) step.effects.holds_secrets = true;
  return loaded.as_dict();
}

}  // namespace

Work include_vars(Step& step) {
  const modules::Arguments args = step.checked_by(include_vars_spec());
  const std::vector<fs::path> files =
      args.has("dir") ? variables_files_in(variables_folder(step, args.text("dir")), args)
                      : std::vector{step.templar.find_file("vars", trim(args.text("file")))};
  Dict variables;
  data::List names;
  for (const fs::path& file : files) {
    variables.update(load_variables_file(step, file));
    names.emplace_back(file.string());
  }
  if (args.has("name")) {
    check_variable_name(args.value("name"));
    variables = Dict{{args.text("name"), std::move(variables)}};
  }
  if (args.text("hash_behaviour") == "merge") {
    Dict known;
    for (const auto& [name, value] : variables)
      if (auto old = step.templar.variables().find(name.as_string())) known.set(name, *old);
    variables = data::combine_variables(known, variables, true);
  }

  step.effects.changes.push_back(
      {.level = VariableChange::Level::included, .variables = variables});
  return Dict{{"ansible_included_var_files", std::move(names)},
              {"ansible_facts", std::move(variables)}};
}

}  // namespace drover::play::actions
