#include "model/state.hpp"

#include <algorithm>
#include "wire/names.hpp"

namespace drover::model {

std::string path_of(const Change& change) {
  return std::visit(
      []<typename Record>(const Delta<Record>& delta) {
        return path_of<Record>(delta.latest().key());
      },
      change);
}

Change inverse(const Change& change) {
  return std::visit(
      []<typename Record>(const Delta<Record>& delta) {
        return Change(Delta<Record>{delta.after, delta.before});
      },
      change);
}

const charm::Metadata& State::charm_of(const std::string& application) const {
  return get<Charm>(get<Application>(application).charm).metadata;
}

const Release& State::release_of(const Unit& unit) const {
  const int number = std::max(unit.release, get<Application>(unit.application).floor);
  return get<Release>(Release::key_of(unit.application, number));
}

const charm::Metadata& State::charm_of(const Unit& unit) const {
  return get<Charm>(release_of(unit).charm).metadata;
}

bool State::is_paused(const Unit& unit) const {
  return unit.is_paused || get<Application>(unit.application).is_paused || info().is_paused;
}

bool State::is_leader(const std::string& unit) const {
  return get<Leadership>(wire::application_of(unit)).unit == unit;
}

int State::next_in(const std::string& sequence) const {
  const Ref<Sequence> record = find<Sequence>(sequence);
  return record ? record->next : 0;
}

const Keys& State::keys(const std::string& group) const {
  static const Keys none;
  const auto found = groups_.find(group);
  return found == groups_.end() ? none : found->second;
}

void State::apply(const Change& change) {
  std::visit(
      [this]<typename Record>(const Delta<Record>& delta) {
        const std::string key = delta.latest().key();
        reindex(key, delta.before ? group::containing(*delta.before) : group::Names{},
                delta.after ? group::containing(*delta.after) : group::Names{});
        if (delta.after) {
          std::get<Table<Record>>(tables_)[key] = delta.after;
        } else {
          std::get<Table<Record>>(tables_).erase(key);
        }
      },
      change);
}

void State::reindex(const std::string& key, const group::Names& left, const group::Names& joined) {
  for (const std::string& name : left) {
    if (std::ranges::find(joined, name) != joined.end()) continue;
    Keys& members = groups_.at(name);
    members.erase(key);
    if (members.empty()) groups_.erase(name);
  }
  for (const std::string& name : joined) groups_[name].insert(key);
}

void State::throw_not_found(const char* table, const std::string& key) const {
  const Keys& existing = keys(table);
  throw Error(ErrorKind::not_found, "{} '{}' not found", table, key)
      .with_nearest(key, {existing.begin(), existing.end()});
}

}  // namespace drover::model
