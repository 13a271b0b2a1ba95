#include "model/rules/reports.hpp"

#include "model/rules/leadership.hpp"
#include "model/rules/secrets.hpp"
#include "model/rules/storage.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

void commit_application_bags(Draft& draft, const Unit& unit, const wire::uniter::Commit& commit) {
  for (const auto& [id, settings] : commit.application_bags) {
    const Ref<Relation> relation = draft->find<Relation>(std::to_string(id));
    if (!relation || !relation->involves(unit.application)) continue;
    const auto known = draft->find<ApplicationBag>(Member::key_of(id, unit.application));
    if (known ? known->settings == settings : settings.empty()) continue;
    draft.put(ApplicationBag{.relation = id,
                             .application = unit.application,
                             .reader = relation->side_facing(unit.application).application,
                             .version = known ? known->version + 1 : 1,
                             .settings = settings});
  }
}

/// A charm grants only to those that it is related to.
bool is_across(const State& state, const std::string& unit, const wire::Grant& grant) {
  const auto relation = state.find<Relation>(std::to_string(grant.relation.value_or(-1)));
  const std::string own = wire::application_of(unit);
  if (!relation || !relation->involves(own)) return false;
  const std::string& other = relation->side_facing(own).application;
  const Ref<Unit> reader = state.find<Unit>(grant.reader);
  return other == (reader ? reader->application : grant.reader);
}

void commit_secrets(Draft& draft, const wire::uniter::Commit& commit, bool leads,
                    const std::string& key) {
  for (auto [id, change] : commit.secrets) {
    const Ref<Secret> known = draft->find<Secret>(change.id);
    const std::string owner = known ? known->info.owner : change.owner.value_or("");
    if (!manages(draft.state(), commit.unit, owner) || (owner != commit.unit && !leads)) continue;
    if (wire::secret_id_in(id) != change.id)
      throw Error(ErrorKind::invalid, "invalid id of a secret");
    std::erase_if(change.granted, [&](const wire::Grant& grant) {
      return !is_across(draft.state(), commit.unit, grant);
    });
    change_secret(draft, change, key);
    if (change.is_tracked && draft->find<Secret>(id))
      read_secret(draft, {.unit = commit.unit, .id = id, .refresh = true}, key);
  }
  const Ref<Secret> rotated = draft->find<Secret>(commit.rotated_secret);
  if (rotated && manages(draft.state(), commit.unit, rotated->info.owner)) {
    note_rotation(draft, commit.rotated_secret);
  }
}

}  // namespace

void set_workload_status(Draft& draft, const wire::uniter::SetStatus& request) {
  static const std::set<std::string> known{"active", "blocked", "maintenance", "terminated",
                                           "waiting"};
  if (!known.contains(request.current)) {
    throw Error(ErrorKind::invalid, "'{}' is not a workload status", request.current);
  }
  if (request.message.size() > wire::uniter::longest_status_message) {
    throw Error(ErrorKind::limit, "a status message may have at most {} bytes",
                wire::uniter::longest_status_message);
  }
  const auto update = [&](wire::Status& status) {
    if (status.current == request.current && status.message == request.message) return;
    status = {request.current, request.message, draft.now()};
  };
  if (!request.of_application) {
    return draft.edit<Report>(request.unit, [&](Report& report) { update(report.workload); });
  }
  check_is_leader(draft.state(), request.unit);
  draft.edit<ApplicationReport>(wire::application_of(request.unit), [&](ApplicationReport& report) {
    update(report.status ? *report.status : report.status.emplace());
  });
}

void set_workload_version(Draft& draft, const wire::uniter::About& request) {
  if (request.text.size() > wire::uniter::longest_status_message) {
    throw Error(ErrorKind::limit, "a version may have at most {} bytes",
                wire::uniter::longest_status_message);
  }
  draft.edit<ApplicationReport>(wire::application_of(request.unit),
                                [&](ApplicationReport& report) { report.version = request.text; });
}

void set_failure(Draft& draft, const wire::uniter::SetFailure& request) {
  // Clipping would not do, since the agent goes on until its view shows what it sent.
  constexpr std::size_t longest = wire::uniter::longest_status_message;
  if (request.failure &&
      std::max(request.failure->hook.size(), request.failure->output.size()) > longest) {
    throw Error(ErrorKind::limit, "a failed hook's name and output may each have at most {} bytes",
                longest);
  }
  draft.edit<Report>(request.unit, [&](Report& report) {
    if (request.failure && !report.failure) report.failed_since = draft.now();
    report.failure = request.failure;
    report.has_turn = false;  // An agent that died in a hook could not end it.
  });
  if (request.failure) return;
  draft.edit<Unit>(request.unit, [](Unit& unit) { unit.resolution = wire::Resolution::none; });
}

void commit_hook(Draft& draft, const wire::uniter::Commit& commit, const std::string& key) {
  constexpr std::size_t longest_id = 128;
  if (commit.id.empty()) throw Error(ErrorKind::invalid, "the commit has no id");
  if (commit.id.size() > longest_id) {
    throw Error(ErrorKind::limit, "a commit's id may have at most {} bytes", longest_id);
  }
  if (draft->get<Report>(commit.unit).last_commit == commit.id) return;
  wire::uniter::check_size(commit);
  draft.edit<Report>(commit.unit, [&](Report& report) { report.last_commit = commit.id; });

  for (const auto& [relation, settings] : commit.bags) {
    // The relation may have been removed by force while the hook ran.
    const Ref<Member> member = draft->find<Member>(Member::key_of(relation, commit.unit));
    if (!member || !member->in_scope || member->settings == settings) continue;
    draft.edit<Member>(member->key(), [&](Member& record) {
      record.settings = settings;
      ++record.version;
    });
  }

  const auto& unit = draft->get<Unit>(commit.unit);
  const bool leads =
      draft->is_leader(unit.name) && draft->get<Leadership>(unit.application).term == commit.term;
  if (leads) commit_application_bags(draft, unit, commit);
  commit_secrets(draft, commit, leads, key);
  if (commit.state) draft.put(UnitState{unit.name, *commit.state});
  for (const auto& [store, count] : commit.new_storage) {
    const int possible = std::min(count, storage_room(draft.state(), unit)[store]);
    if (possible > 0) add_storage(draft, unit, store, {.count = possible});
  }

  if (!commit.openings) return;
  for (const wire::uniter::Opening& opening : *commit.openings) {
    if (!wire::is_valid(opening.range)) throw Error(ErrorKind::invalid, "invalid port range");
  }
  draft.edit<Unit>(commit.unit, [&](Unit& record) { record.openings = *commit.openings; });
}

}  // namespace drover::model
