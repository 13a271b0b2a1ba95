#include "playbook/playbook.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "jinja/plugins.hpp"
#include "playbook/builder.hpp"

namespace drover::playbook {
namespace {

/// What the `import_playbook` lines around a play give it.
struct Imported {
  data::List when;
  data::List tags;
  data::Dict variables;
  std::vector<std::string> frames;  ///< Outermost first.
};

void check_play(const data::Value& written) {
  const data::Dict& keys = written.as_dict();
  if (keys.contains("user") && keys.contains("remote_user")) {
    throw Error(ErrorKind::invalid, "the play has both 'user' and 'remote_user'")
        .with_hint("keep 'remote_user'");
  }
  if (!keys.contains("hosts")) throw Error(ErrorKind::invalid, "the play has no 'hosts'");
  const data::Value hosts = keys.get("hosts");
  if (!data::is_truthy(hosts)) {
    throw Error(ErrorKind::invalid, "the play's 'hosts' is empty");
  }
  if (!std::ranges::all_of(as_items(hosts), &data::Value::is_string)) {
    throw placed(Error(ErrorKind::invalid, "'hosts' must be a pattern, or a list of patterns"),
                 hosts);
  }
  if (const data::Value roles = keys.get("roles"); !roles.is_none() && !roles.is_list()) {
    throw placed(Error(ErrorKind::invalid, "'roles' must be a list"), roles);
  }
}

data::List prompts_in(const data::Value& written) {
  data::List prompts = as_items(written.as_dict().get("vars_prompt"));
  for (const data::Value& prompt : prompts) {
    if (prompt.find("name") == nullptr) {
      throw placed(Error(ErrorKind::invalid, "each vars_prompt needs a 'name'"), prompt);
    }
    check_keys(prompt.as_dict(),
               {"name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt",
                "unsafe"},
               "a vars_prompt");
  }
  return prompts;
}

/// "namespace.name", if the folder is in a collection along `collections_path`.
std::optional<std::string> collection_around(const fs::path& folder,
                                             const settings::Settings& settings) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const fs::path owner = above.parent_path();
    if (owner.parent_path().filename() != "ansible_collections") continue;
    std::string name = owner.filename().string() + "." + above.filename().string();
    for (const fs::path& root : settings.collections_path) {
      if (collection_in(root, name) == above) return name;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const Scope> scope_of(const Play& play, const Imported& imported,
                                      const settings::Settings& settings) {
  std::shared_ptr<Scope> scope;
  const auto descend = [&] {
    auto inner = std::make_shared<Scope>();
    inner->outer = scope;
    scope = inner;
  };
  for (const std::string& frame : imported.frames) {
    descend();
    scope->frame = frame;
  }
  for (const data::Value& tags : imported.tags) {
    descend();
    scope->keywords.set("tags", tags);
  }
  descend();
  scope->keywords = inherited_keywords(play.source.as_dict());
  if (const data::Value* user = play.source.find("user")) scope->keywords.set("remote_user", *user);
  // A collection's playbooks know its roles and modules by their short names.
  if (const auto own = collection_around(play.folder, settings)) {
    data::List collections = as_items(scope->keywords.get("collections"));
    collections.emplace(collections.begin(), *own);
    scope->keywords.set("collections", std::move(collections));
  }
  scope->folder = play.folder;
  scope->search_layer = search_layer(nullptr, play.folder, play);
  return scope;
}

std::shared_ptr<const TaskSpec> gathering_for(const Play& play, Builder& builder,
                                              const Site& site) {
  data::Dict arguments;
  for (const char* name : {"gather_subset", "gather_timeout", "fact_path"}) {
    if (const data::Value value = play.source.as_dict().get(name); !value.is_none()) {
      arguments.set(name, value);
    }
  }
  // A play's own tags decide whether its facts are gathered.
  const data::Value tags = play.tags.empty() ? data::Value("always") : data::Value();
  const auto task = builder.make_task("gather_facts", std::move(arguments), site, tags);
  if (task) {
    task->name = "Gathering Facts";
    task->origin = play.source.origin();
    task->is_implicit = true;
  }
  return task;
}

/// Three parts, each followed by a flush. With `force_handlers`, a failed host reaches that too.
std::shared_ptr<const Block> with_flushes(const Play& play, std::vector<Steps> parts, bool forces) {
  const std::shared_ptr<const TaskSpec> flush = implicit_flush(play);
  Block whole;
  for (Steps& steps : parts) {
    Block part{.body = std::move(steps)};
    (forces ? part.always : part.body).emplace_back(flush);
    whole.body.emplace_back(std::make_shared<const Block>(std::move(part)));
  }
  return std::make_shared<const Block>(std::move(whole));
}

void load_content(Library& library, Play& play, const data::List& conditions) {
  const data::Dict& keys = play.source.as_dict();
  Builder builder(library, play);
  auto conditional = std::make_shared<Scope>();
  conditional->outer = play.scope;
  if (!conditions.empty()) conditional->keywords.set("when", conditions);
  const Site site{.scope = conditional};

  play.tags = builder.tags_at(site);
  play.gathering = gathering_for(play, builder, site);
  Steps middle;
  const auto append = [&](const Steps& more) {
    middle.insert(middle.end(), more.begin(), more.end());
  };
  const auto attempt = [&](const std::function<void()>& load) {
    library.attempt(load, {play.source}, play.scope.get());
  };
  const auto steps_under = [&](const char* key) {
    Steps steps;
    attempt([&] { steps = builder.load_steps(keys.get(key), site, fmt::format("'{}'", key)); });
    return steps;
  };
  for (const data::Value& entry : as_items(keys.get("roles"))) {
    attempt([&] { append(builder.load_role_entry(entry, site)); });
  }
  attempt([&] { builder.load_handlers(keys.get("handlers"), {.scope = play.scope}); });
  const Steps before = steps_under("pre_tasks");
  append(steps_under("tasks"));
  const Steps after = steps_under("post_tasks");

  const data::Value forces = builder.evaluate(keys.get("force_handlers"), site);
  const bool is_unset = forces.is_none() || jinja::is_omit(forces);
  play.tasks = with_flushes(
      play, {before, middle, after},
      is_unset ? library.settings().force_handlers : flag_of(forces, "force_handlers"));

  Additions& additions = builder.additions();
  play.handlers = std::move(additions.handlers);
  play.roles = std::move(additions.roles);
  const bool merges = library.settings().merge_hashes;
  data::Dict defaults;
  data::Dict variables;
  for (const auto& use : additions.public_roles) {
    defaults = data::combine_variables(defaults, use->public_defaults.as_dict(), merges);
    variables = data::combine_variables(variables, use->public_variables.as_dict(), merges);
  }
  play.public_roles = std::move(additions.public_roles);
  play.role_defaults = std::move(defaults);
  play.role_variables = std::move(variables);
}

Play read_play(Library& library, const data::Value& written, const fs::path& folder,
               const Imported& imported) {
  library.check_each_key(written.as_dict(), keywords_of(Holder::play), "a Play");
  library.attempt([&] { check_play(written); }, {written});
  library.engine().options().base_folder = folder;
  Play play;
  play.source = written;
  play.folder = folder;
  const data::Value own = variables_in(written, library.warn());
  data::Dict variables = own.is_dict() ? own.as_dict() : data::Dict{};
  variables.update(imported.variables);
  play.variables = std::move(variables);
  play.vars_files = as_items(written.as_dict().get("vars_files"));
  library.attempt([&] { play.prompts = prompts_in(written); }, {written});
  play.scope = scope_of(play, imported, library.settings());
  load_content(library, play, imported.when);
  return play;
}

const data::Value* imported_name(const data::Value& entry) {
  for (const std::string prefix : {"", "ansible.builtin.", "ansible.legacy."}) {
    if (const data::Value* name = entry.find(prefix + "import_playbook")) return name;
  }
  return nullptr;
}

void read_playbook(Library& library, const fs::path& file, const Imported& imported,
                   std::vector<Play>& plays);

void import_playbook(Library& library, const data::Value& entry, const fs::path& folder,
                     Imported imported, std::vector<Play>& plays) {
  const data::Dict& keys = entry.as_dict();
  library.check_each_key(keys, keywords_of(Holder::playbook_import), "an import_playbook");
  if (std::ssize(imported.frames) >= deepest_import) {
    throw Error(ErrorKind::limit, "playbooks are imported more than {} deep", deepest_import)
        .with_hint("a playbook probably imports itself");
  }
  for (const auto& [key, value] : inherited_keywords(keys)) {
    if (key == "tags" || key == "when") continue;
    library.warn()(fmt::format("{}: '{}' has no effect on import_playbook",
                               position_of(key.origin()), key.as_string()));
  }
  for (const data::Value& condition : as_items(keys.get("when")))
    imported.when.push_back(condition);
  if (const data::Value tags = keys.get("tags"); !tags.is_none()) imported.tags.push_back(tags);
  if (const data::Value own = variables_in(entry, library.warn()); own.is_dict()) {
    data::Dict variables = own.as_dict();
    variables.update(imported.variables);
    imported.variables = std::move(variables);
  }

  Play surroundings;
  surroundings.folder = folder;
  surroundings.variables = imported.variables;
  const data::Value name = Builder(library, surroundings).evaluate(*imported_name(entry), {});
  if (!name.is_string()) throw Error(ErrorKind::invalid, "import_playbook takes a file's name");
  const fs::path file = library.collection_playbook(name.as_string(), folder)
                            .value_or(tidy_path(folder / name.as_string()));

  imported.frames.push_back("in the playbook imported at " + position_of(entry.origin()));
  try {
    read_playbook(library, file, imported, plays);
  } catch (Error& error) {
    if (imported.frames.size() <= 10) error.add_frame(imported.frames.back());
    throw;
  }
}

void read_playbook(Library& library, const fs::path& file, const Imported& imported,
                   std::vector<Play>& plays) {
  if (jinja::Plugins* plugins = library.engine().options().plugins)
    plugins->add_playbook_folder(file.parent_path());
  const data::Value entries = library.loader().load(file);
  if (!data::is_truthy(entries)) {
    throw Error(ErrorKind::invalid, "{} holds no play", file.string());
  }
  if (!entries.is_list()) {
    throw placed(Error(ErrorKind::invalid, "a playbook must be a list of plays: {}", file.string())
                     .with_hint("each play begins with '- '"),
                 entries);
  }
  for (const data::Value& entry : entries.as_list()) {
    const auto read_entry = [&] {
      if (!entry.is_dict()) throw Error(ErrorKind::invalid, "a play must be a dictionary");
      if (imported_name(entry) != nullptr) {
        import_playbook(library, entry, file.parent_path(), imported, plays);
      } else {
        plays.push_back(read_play(library, entry, file.parent_path(), imported));
      }
    };
    library.attempt(read_entry, {entry, entries});
  }
}

}  // namespace

std::shared_ptr<const TaskSpec> implicit_flush(const Play& play) {
  auto flush = std::make_shared<TaskSpec>();
  flush->action = flush->written_action = "meta";
  flush->arguments.set("_raw_params", "flush_handlers");
  flush->scope = play.scope;
  flush->is_implicit = true;
  return flush;
}

std::vector<Play> load_playbook(Library& library, const fs::path& file) {
  std::vector<Play> plays;
  const auto in_collection =
      fs::exists(file) ? std::nullopt : library.collection_playbook(file, fs::current_path());
  read_playbook(library, in_collection.value_or(tidy_path(file)), {}, plays);
  return plays;
}

Play load_play(Library& library, const data::Value& written, const fs::path& folder) {
  if (jinja::Plugins* plugins = library.engine().options().plugins)
    plugins->add_playbook_folder(tidy_path(folder));
  return read_play(library, written, tidy_path(folder), {});
}

}  // namespace drover::playbook
