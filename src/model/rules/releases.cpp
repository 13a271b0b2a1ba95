#include "model/rules/releases.hpp"

#include <algorithm>
#include "model/rules/applications.hpp"
#include "model/rules/guards.hpp"
#include "model/rules/life.hpp"

namespace drover::model {
namespace {

const Release& numbered_release(const State& state, const std::string& application, int number) {
  return state.get<Release>(Release::key_of(application, number));
}

bool are_alike(const Release& one, const Release& other) {
  return one.generation == other.generation && one.config == other.config;
}

void finish_rollout(Draft& draft, const std::string& name) {
  draft.erase<Rollout>(name);
  draft.edit<Application>(name, [](Application& record) { record.floor = record.release; });
  forget_releases(draft, name);
}

void publish(Draft& draft, Release release, std::optional<int> batch_once) {
  constexpr std::size_t most_releases = 20;
  const std::string name = release.application;
  const Ref<Rollout> under_way = draft->find<Rollout>(name);
  const int usual = under_way ? under_way->batch : draft->get<Application>(name).batch;
  const int batch = batch_once.value_or(usual);
  if (batch < 0) throw Error(ErrorKind::invalid, "a batch cannot be below 0");
  const bool rolls = batch > 0 && !draft->keys(group::living_units_of(name)).empty();
  if (rolls && draft->keys(group::releases_of(name)).size() >= most_releases) {
    throw Error(ErrorKind::limit, "{} has {} changes on their way to its units", name,
                most_releases)
        .with_hint("run `drover wait` first, or give `--batch 0` to change every unit at once");
  }

  draft.edit<Application>(name, [&](Application& application) {
    release.number = ++application.release;
    application.earlier = application.floor;
  });
  draft.put(std::move(release));
  if (!rolls) return finish_rollout(draft, name);

  // A batch that is under way takes the newer release too, and no other starts beside it.
  Rollout rollout{.application = name, .batch = batch};
  for (const std::string& unit : under_way ? under_way->units : std::vector<std::string>()) {
    if (!draft->find<Unit>(unit)) continue;
    rollout.units.push_back(unit);
    const int newest = draft->get<Application>(name).release;
    draft.edit<Unit>(unit, [&](Unit& record) { record.release = newest; });
  }
  draft.put(std::move(rollout));
  forget_releases(draft, name);
}

}  // namespace

void release_changes(Draft& draft, const std::string& application, bool refreshes,
                     std::optional<int> batch_once) {
  const auto& record = draft->get<Application>(application);
  const Release& newest = numbered_release(draft.state(), application, record.release);
  Release release{.application = application,
                  .charm = record.charm,
                  .generation = refreshes ? record.release + 1 : newest.generation,
                  .config = draft->get<Config>(application).values};
  if (!are_alike(release, newest)) publish(draft, std::move(release), batch_once);
}

void roll_back(Draft& draft, const wire::client::Rollback& request) {
  const std::string& name = request.application;
  check_accepts_additions(draft.state());
  const Application& application = living_application(draft.state(), name);
  if (!application.earlier) throw Error(ErrorKind::refused, "{} has no change to roll back", name);
  const Release& target = numbered_release(draft.state(), name, *application.earlier);
  const Release& newest = numbered_release(draft.state(), name, application.release);
  if (is_rolled_back(draft.state(), application))
    throw Error(ErrorKind::refused, "{} was rolled back already", name);
  const bool was_refreshed = target.generation != newest.generation;
  if (was_refreshed != request.of_charm) {
    throw Error(ErrorKind::refused, "the last change to {} was of its {}", name,
                was_refreshed ? "charm" : "config")
        .with_hint("`drover {} {} --rollback` undoes that", was_refreshed ? "refresh" : "config",
                   name);
  }
  if (was_refreshed) change_charm(draft, name, target.charm);
  draft.put(Config{name, target.config});
  publish(draft, target, request.batch_once);
}

bool is_rolled_back(const State& state, const Application& application) {
  return application.earlier &&
         are_alike(numbered_release(state, application.name, *application.earlier),
                   numbered_release(state, application.name, application.release));
}

bool is_behind(const State& state, const Unit& unit) {
  const int newest = state.get<Application>(unit.application).release;
  return !are_alike(state.release_of(unit), numbered_release(state, unit.application, newest));
}

void advance_rollout(Draft& draft, const std::string& application) {
  Rollout rollout = draft->get<Rollout>(application);
  std::vector<Ref<Unit>> behind = draft->records<Unit>(group::living_units_of(application));
  std::erase_if(behind, [&](const Ref<Unit>& unit) { return !is_behind(draft.state(), *unit); });
  if (behind.empty()) return finish_rollout(draft, application);

  // Units in error serve nobody, and the change may be their cure.
  std::ranges::sort(behind, [&](const Ref<Unit>& one, const Ref<Unit>& other) {
    const Keys& failed = draft->keys(group::failed_units);
    if (failed.contains(one->name) != failed.contains(other->name))
      return failed.contains(one->name);
    return NaturalOrder()(one->name, other->name);
  });
  behind.resize(std::min({static_cast<int>(behind.size()), rollout.batch, largest_batch}));
  rollout.units.clear();
  const int newest = draft->get<Application>(application).release;
  for (const Ref<Unit>& unit : behind) {
    draft.edit<Unit>(unit->name, [&](Unit& record) { record.release = newest; });
    rollout.units.push_back(unit->name);
  }
  draft.put(std::move(rollout));
}

void forget_releases(Draft& draft, const std::string& application) {
  const Ref<Application> record = draft->find<Application>(application);
  for (const Ref<Release>& release : draft->records<Release>(group::releases_of(application))) {
    if (record && (release->number >= record->floor || release->number == record->earlier))
      continue;
    draft.erase<Release>(release->key());
    if (draft->keys(group::users_of(release->charm)).empty()) {
      schedule_cleanup(draft, CleanupKind::charm, release->charm);
    }
  }
}

}  // namespace drover::model
