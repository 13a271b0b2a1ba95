#include "model/state.hpp"

#include <algorithm>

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
