#include "role/packing/plays.hpp"

#include <algorithm>

#include "playbook/keywords.hpp"

namespace drover::role::packing {
namespace {

/// What goes wrong with it is then shown where the user wrote `cause`.
data::Value as_if_written_at(const data::Value& cause, data::Dict entries) {
  data::Value value = std::move(entries);
  value.set_origin(cause.origin());
  return value;
}

data::Value play_on_units(const data::Value& cause, const data::Dict& content) {
  data::Dict play{{"hosts", "all"}, {"gather_facts", true}};
  play.update(content);
  return as_if_written_at(cause, std::move(play));
}

data::Value import_of_role(const data::Value& role, const data::Value& file) {
  return as_if_written_at(file,
                          {{"import_role", data::Dict{{"name", role}, {"_only_tasks", file}}}});
}

void append_items(data::List& list, const data::Value& more) {
  std::ranges::copy(playbook::as_items(more), std::back_inserter(list));
}

}  // namespace

data::Value play_of_role(const data::Value& role) {
  return play_on_units(role, {{"roles", data::List{role}}});
}

data::Value play_of_role_tasks(const data::Value& role, const data::Value& file) {
  return play_on_units(file, {{"tasks", data::List{import_of_role(role, file)}}});
}

data::Value play_beside(std::span<const playbook::Play> plays, const fs::path& folder,
                        const data::Value& file) {
  data::Dict variables;
  data::List files;
  data::List handlers;
  data::List tasks;
  for (const playbook::Play& play : plays) {
    // Names in the others start from elsewhere, and an encrypted play must not be written out.
    if (play.folder != folder || play.source.origin().is_secret()) continue;
    variables.update(play.variables.as_dict());
    append_items(files, play.vars_files);
    append_items(handlers, play.source.as_dict().get("handlers"));
    for (const auto& use : play.public_roles)
      tasks.push_back(import_of_role(use->role->full_name(), ""));
  }
  tasks.push_back(as_if_written_at(file, {{"import_tasks", file}}));
  return play_on_units(
      file, {{"vars", variables}, {"vars_files", files}, {"handlers", handlers}, {"tasks", tasks}});
}

}  // namespace drover::role::packing
