#include "agent/tools/context.hpp"

namespace drover::agent {

HookContext::HookContext(Station& station, std::string unit, const LocalState& local,
                         RemoteState& remote, std::optional<Hook> hook)
    : station_(station),
      unit_(std::move(unit)),
      local_(local),
      remote_(remote),
      hook_(std::move(hook)),
      commit_{.unit = unit_, .id = station.random.token()} {}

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

bool HookContext::knows(int relation, const std::string& member) const {
  if (member == unit_) return true;
  if (hook_ && hook_->relation && hook_->relation->id == relation && hook_->remote_unit == member) {
    return true;
  }
  const auto known = local_.relations.find(relation);
  return known != local_.relations.end() && known->second.members.contains(member);
}

Task<wire::Bag> HookContext::settings_of(int relation, std::string member) {
  if (member == unit_ && commit_.bags.contains(relation)) co_return commit_.bags.at(relation);
  if (const auto cached = read_.find({relation, member}); cached != read_.end()) {
    co_return cached->second;
  }
  auto bag = co_await async::attempt(
      station_.link.call(wire::uniter::read_bag, {unit_, relation, member}));
  if (bag.failed_with(ErrorKind::denied)) {
    if (!knows(relation, member)) {
      throw Error(ErrorKind::denied,
                  "cannot read the settings of '{}' in relation {}: permission denied", member,
                  relation);
    }
    bag = wire::Bag{};  // The relation was removed by force, and its last hooks must still pass.
  }
  co_return read_[{relation, member}] = bag.value();
}

Task<void> HookContext::change_settings(int relation, wire::Bag changes) {
  wire::Bag bag = co_await settings_of(relation, unit_);
  for (auto& [key, value] : changes) {
    if (value.empty()) {
      bag.erase(key);
    } else {
      bag[key] = std::move(value);
    }
  }
  wire::uniter::Commit larger = commit_;
  if (bag == read_.at({relation, unit_})) {
    larger.bags.erase(relation);
  } else {
    larger.bags[relation] = std::move(bag);
  }
  accept(std::move(larger));
}

const wire::uniter::Openings& HookContext::openings() const {
  return commit_.openings ? *commit_.openings : remote_.view.openings;
}

void HookContext::set_openings(wire::uniter::Openings openings) {
  wire::uniter::Commit larger = commit_;
  larger.openings.reset();
  if (openings != remote_.view.openings) larger.openings = std::move(openings);
  accept(std::move(larger));
}

void HookContext::accept(wire::uniter::Commit larger) {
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
