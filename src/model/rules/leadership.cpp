#include "model/rules/leadership.hpp"

#include "wire/names.hpp"

namespace drover::model {

void make_leader(Draft& draft, const Unit& unit) {
  draft.edit<Leadership>(unit.application, [&](Leadership& leadership) {
    leadership.unit = unit.name;
    leadership.machine = unit.machine;
    leadership.is_vacant = false;
    ++leadership.term;
    ++leadership.version;
  });
}

Ref<Unit> next_leader(const State& state, const std::string& application) {
  if (state.get<Application>(application).life != Life::alive) return nullptr;
  for (const std::string& name : state.keys(group::living_units_of(application))) {
    Ref<Unit> unit = state.find<Unit>(name);
    if (state.get<Machine>(unit->machine).fate == Fate::running) return unit;
  }
  return nullptr;
}

void resign(Draft& draft, const std::string& unit) {
  if (!draft->is_leader(unit) || draft->get<Unit>(unit).life == Life::alive) return;
  const Ref<Unit> next = next_leader(draft.state(), wire::application_of(unit));
  if (next) make_leader(draft, *next);
}

void pass_leadership_on(Draft& draft, const std::string& application) {
  if (const Ref<Unit> next = next_leader(draft.state(), application))
    return make_leader(draft, *next);
  draft.edit<Leadership>(application, [](Leadership& leadership) {
    leadership.unit.clear();
    leadership.is_vacant = false;
  });
}

void check_is_leader(const State& state, const std::string& unit) {
  // Charms look for these words.
  if (!state.is_leader(unit)) throw Error(ErrorKind::denied, "{} is not the leader", unit);
}

void set_leader_settings(Draft& draft, const wire::uniter::SetLeaderSettings& request) {
  constexpr std::size_t most_kilobytes = 256;
  check_is_leader(draft.state(), request.unit);
  draft.edit<Leadership>(wire::application_of(request.unit), [&](Leadership& leadership) {
    const wire::Bag before = leadership.settings;
    wire::merge_into(leadership.settings, request.changes);
    if (encode(leadership.settings).size() > most_kilobytes * 1024) {
      throw Error(ErrorKind::limit, "a leader's settings may be at most {} KB", most_kilobytes);
    }
    if (leadership.settings != before) ++leadership.version;
  });
}

}  // namespace drover::model
