#include "model/rules/units.hpp"

#include "model/rules/guards.hpp"
#include "model/rules/machines.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

constexpr const char* new_machine = "new";

void check_placement(const State& state, const std::string& machine) {
  if (machine == new_machine) return;
  if (!wire::is_machine_id(machine)) {
    throw Error(ErrorKind::not_supported, "cannot place a unit on '{}'", machine)
        .with_hint("give a machine's number, or 'new'");
  }
  if (state.get<Machine>(machine).life != Life::alive) {
    throw Error(ErrorKind::refused, "machine {} is being removed", machine);
  }
}

std::string put_unit(Draft& draft, const std::string& application, const std::string& machine,
                     const std::string& principal) {
  const std::string name =
      fmt::format("{}/{}", application, draft.take_number("units-of-" + application));
  draft.edit<Machine>(machine, [](Machine& host) { ++host.last_serial; });
  draft.put(Unit{.name = name,
                 .application = application,
                 .machine = machine,
                 .serial = draft->get<Machine>(machine).last_serial,
                 .principal = principal});
  draft.put(Report{.unit = name, .workload = {.since = draft.now()}});
  return name;
}

}  // namespace

void check_takes_units(const Application& application) {
  if (!application.subordinate) return;
  throw Error(ErrorKind::refused, "'{}' is a subordinate application", application.name)
      .with_hint("it gets a unit beside each unit of the applications that it is integrated with");
}

void check_new_units(const State& state, const wire::client::AddUnits& request) {
  check_accepts_additions(state);
  const Application& application = living_application(state, request.application);
  if (request.count < 0 || request.count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::limit, "the number of units must be from 0 to {}",
                wire::client::most_added_at_once);
  }
  if (request.count > 0) check_takes_units(application);
  if (std::ssize(request.machines) > request.count) {
    throw Error(ErrorKind::invalid, "{} machines are named for {} units", request.machines.size(),
                request.count);
  }
  for (const std::string& machine : request.machines) check_placement(state, machine);
}

std::vector<std::string> add_units(Draft& draft, const wire::client::AddUnits& request,
                                   std::size_t done) {
  check_new_units(draft.state(), request);
  std::vector<std::string> added;
  while (draft.has_room()) {
    const std::size_t index = done + added.size();
    const std::size_t reached =
        request.up_to ? draft->keys(group::living_units_of(request.application)).size() : index;
    if (std::cmp_greater_equal(reached, request.count)) break;

    const bool placed = index < request.machines.size() && request.machines[index] != new_machine;
    const std::string machine = placed ? request.machines[index] : add_machine(draft);
    added.push_back(put_unit(draft, request.application, machine, ""));
  }
  return added;
}

bool restore_min_units(Draft& draft, const std::string& application) {
  const Ref<Application> record = draft->find<Application>(application);
  if (!record || record->life != Life::alive || is_being_emptied(draft.state())) return false;
  return !add_units(draft, {application, record->min_units, {}, true}, 0).empty();
}

void add_subordinate(Draft& draft, const std::string& application, const Unit& principal) {
  put_unit(draft, application, principal.machine, principal.name);
}

bool resolve_unit(Draft& draft, const std::string& unit, wire::Resolution resolution) {
  Unit record = draft->get<Unit>(unit);
  if (!draft->get<Report>(unit).failure) return false;
  record.resolution = resolution;
  draft.put(std::move(record));
  return true;
}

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
  draft.edit<Report>(request.unit, [&](Report& report) {
    wire::Status& status = report.workload;
    if (status.current == request.current && status.message == request.message) return;
    status = {request.current, request.message, draft.now()};
  });
}

void set_failure(Draft& draft, const wire::uniter::SetFailure& request) {
  draft.edit<Report>(request.unit, [&](Report& report) {
    if (request.failure && !report.failure) report.failed_since = draft.now();
    report.failure = request.failure;
  });
  if (request.failure) return;
  draft.edit<Unit>(request.unit, [](Unit& unit) { unit.resolution = wire::Resolution::none; });
}

void commit_hook(Draft& draft, const wire::uniter::Commit& commit) {
  if (commit.id.empty()) throw Error(ErrorKind::invalid, "the commit has no id");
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

  if (!commit.openings) return;
  for (const wire::uniter::Opening& opening : *commit.openings) {
    if (!wire::is_valid(opening.range)) throw Error(ErrorKind::invalid, "invalid port range");
  }
  draft.edit<Unit>(commit.unit, [&](Unit& unit) { unit.openings = *commit.openings; });
}

}  // namespace drover::model
