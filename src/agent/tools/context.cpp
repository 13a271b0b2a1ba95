#include "agent/tools/context.hpp"
#include "wire/allowances.hpp"
#include "wire/names.hpp"

namespace drover::agent {

HookContext::HookContext(Station& station, std::string unit, const LocalState& local,
                         RemoteState& remote, std::optional<Hook> hook)
    : station_(station),
      unit_(std::move(unit)),
      local_(local),
      remote_(remote),
      hook_(std::move(hook)),
      commit_{.unit = unit_, .id = station.random.token()} {
  if (hook_ && hook_->kind == HookKind::secret_rotate) commit_.rotated_secret = hook_->subject();
}

Task<bool> HookContext::is_leader() {
  const std::int64_t term = co_await ask(wire::uniter::leading_term);
  // Writes are held to the first term that the hook saw.
  if (commit_.term == 0) commit_.term = term;
  co_return term != 0;
}

Task<void> HookContext::require_lead(std::string deed) {
  if (co_await is_leader()) co_return;
  throw Error(ErrorKind::denied, "cannot {}: {} is not the leader", deed, unit_);
}

std::vector<RelationName> HookContext::relations() const {
  std::vector<RelationName> names;
  for (const auto& [id, relation] : local_.relations) names.push_back(relation.name);
  if (hook_ && hook_->kind == HookKind::relation_created) names.push_back(hook_->relation.value());
  return names;
}

std::vector<std::string> HookContext::members_of(int relation) const {
  const auto known = local_.relations.find(relation);
  if (known == local_.relations.end()) return {};
  Versions members = known->second.members;
  if (hook_ && hook_->relation == known->second.name) {
    if (hook_->kind == HookKind::relation_joined) members[hook_->remote_unit] = 0;
    if (hook_->kind == HookKind::relation_departed) members.erase(hook_->remote_unit);
  }
  return keys_of(members);
}

std::set<std::string, NaturalOrder> HookContext::storage() const {
  std::set<std::string, NaturalOrder> ids(local_.storage.begin(), local_.storage.end());
  if (hook_ && hook_->kind == HookKind::storage_attached) ids.insert(hook_->storage);
  return ids;
}

bool HookContext::knows(int relation, const std::string& member) const {
  if (member == unit_) return true;
  for (const RelationName& name : relations()) {
    if (name.id == relation && name.remote_application == member) return true;
  }
  if (hook_ && hook_->relation && hook_->relation->id == relation && hook_->remote_unit == member) {
    return true;
  }
  const auto known = local_.relations.find(relation);
  return known != local_.relations.end() && known->second.members.contains(member);
}

Task<wire::Bag> HookContext::settings_of(int relation, std::string member) {
  const bool is_own_application = member == wire::application_of(unit_);
  const std::map<int, wire::Bag>& written =
      member == unit_ ? commit_.bags : commit_.application_bags;
  if ((member == unit_ || is_own_application) && written.contains(relation))
    co_return written.at(relation);
  if (const auto cached = read_.find({relation, member}); cached != read_.end()) {
    co_return cached->second;
  }
  auto bag = co_await async::attempt(
      station_.link.call(wire::uniter::read_bag, {unit_, relation, member}));
  if (bag.failed_with(ErrorKind::denied)) {
    if (!knows(relation, member) && !(is_own_application && co_await is_leader())) {
      throw Error(ErrorKind::denied,
                  "cannot read the settings of '{}' in relation {}: permission denied", member,
                  relation);
    }
    bag = wire::Bag{};  // The relation was removed by force, and its last hooks must still pass.
  }
  co_return read_[{relation, member}] = bag.value();
}

Task<void> HookContext::change_settings(int relation, std::string member, wire::Bag changes) {
  if (member != unit_) co_await require_lead("write the application's settings");
  wire::Bag bag = co_await settings_of(relation, member);
  wire::merge_into(bag, changes);
  write([&](wire::uniter::Commit& commit) {
    std::map<int, wire::Bag>& bags = member == unit_ ? commit.bags : commit.application_bags;
    bags[relation] = bag;
    if (bag == read_.at({relation, member})) bags.erase(relation);
  });
}

Task<wire::Bag> HookContext::state() {
  if (commit_.state) co_return *commit_.state;
  if (!state_) state_ = co_await ask(wire::uniter::read_state);
  co_return state_.value();
}

Task<wire::Bag> HookContext::leader_settings() {
  if (!leader_settings_) leader_settings_ = co_await ask(wire::uniter::leader_settings);
  co_return leader_settings_.value();
}

Task<void> HookContext::change_leader_settings(wire::Bag changes) {
  co_await station_.link.call(wire::uniter::set_leader_settings, {unit_, changes});
  if (leader_settings_) wire::merge_into(*leader_settings_, changes);
}

const wire::uniter::Openings& HookContext::openings() const {
  return commit_.openings ? *commit_.openings : remote_.view.openings;
}

void HookContext::set_openings(wire::uniter::Openings openings) {
  wire::uniter::check_openings(openings, remote_.view.openings);
  write([&](wire::uniter::Commit& commit) {
    commit.openings.reset();
    if (openings != remote_.view.openings) commit.openings = openings;
  });
}

void HookContext::write(const std::function<void(wire::uniter::Commit&)>& change) {
  wire::uniter::Commit larger = commit_;
  change(larger);
  wire::uniter::check_size(larger);
  commit_ = std::move(larger);
}

Task<void> HookContext::set_status(std::string current, std::string message) {
  wire::Status& status = remote_.view.workload;
  if (status.current == current && status.message == message) co_return;
  co_await station_.link.call(wire::uniter::set_status, {unit_, current, message});
  status = {current, message, station_.clock.now()};
}

void HookContext::log(wire::LogLevel level, const std::string& source, const std::string& message) {
  constexpr std::size_t output_kept = 2048;
  station_.log.write(unit_, level, source, message);
  if (source == charm_log_source && level < wire::LogLevel::warning) return;
  last_output_ = wire::last_lines(last_output_ + valid_utf8(message) + '\n', output_kept);
}

std::optional<wire::uniter::Commit> HookContext::commit() const {
  return commit_.empty() ? std::nullopt : std::optional(commit_);
}

}  // namespace drover::agent
