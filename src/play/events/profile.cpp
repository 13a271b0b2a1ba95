#include "play/events/profile.hpp"

#include <algorithm>
#include <numeric>

namespace drover::play {

void TimeSplit::add(const TimeSplit& more) {
  std::ranges::transform(parts_, more.parts_, parts_.begin(), std::plus());
}

Elapsed TimeSplit::sum() const {
  return std::accumulate(parts_.begin(), parts_.end(), Elapsed());
}

void TimeSplit::reassign(Cost from, Cost to, Elapsed length) {
  const Elapsed moved = std::max(std::min(length, (*this)[from]), Elapsed());
  (*this)[from] -= moved;
  (*this)[to] += moved;
}

std::vector<Profile::Entry> Profiler::slowest_first(const Accounts& accounts) {
  std::vector<Profile::Entry> entries;
  for (const auto& [key, account] : accounts) entries.push_back(account.entry);
  std::ranges::sort(entries, std::greater(), &Profile::Entry::length);
  return entries;
}

void Profiler::add_plugin_time(Elapsed length) {
  in_plugins_ += length;
  if (all_tasks_.at_work == 0) in_plugins_between_tasks_ += length;
}

Profile Profiler::profile() const {
  Profile profile{.length = now_() - start_,
                  .split = all_tasks_.entry.split,
                  .tasks = slowest_first(tasks_),
                  .roles = slowest_first(roles_),
                  .hosts = slowest_first(hosts_)};
  profile.split[Cost::control_node] += profile.length - all_tasks_.entry.length;
  profile.split.reassign(Cost::control_node, Cost::python, in_plugins_between_tasks_);
  return profile;
}

TaskTimer::TaskTimer(Profiler& profiler, const TaskLabel& task, const std::string& host)
    : profiler_(profiler),
      accounts_{&profiler.all_tasks_},
      since_(profiler.now_()),
      earlier_plugin_time_(profiler.in_plugins_) {
  const auto join_account = [&](Profiler::Account& account, const std::string& name) {
    if (account.entry.name.empty()) account.entry.name = name;
    accounts_.push_back(&account);
  };
  join_account(profiler.tasks_[task.identity()], task.name);
  accounts_.back()->entry.origin = task.origin;
  join_account(profiler.hosts_[host], host);
  if (!task.role.empty()) join_account(profiler.roles_[task.role], task.role);
  for (Profiler::Account* account : accounts_) {
    if (account->at_work++ == 0) account->since = since_;
  }
}

TaskTimer::~TaskTimer() {
  turn_to(Cost::control_node);
  for (Profiler::Account* account : accounts_) {
    account->entry.split.add(split_);
    if (--account->at_work == 0) account->entry.length += since_ - account->since;
  }
}

void TaskTimer::turn_to(Cost cost) {
  const Profiler::Instant now = profiler_.now_();
  split_[cost_] += now - since_;
  if (cost_ == Cost::control_node) {
    split_.reassign(cost_, Cost::python, profiler_.in_plugins_ - earlier_plugin_time_);
  }
  earlier_plugin_time_ = profiler_.in_plugins_;
  cost_ = cost;
  since_ = now;
}

void TaskTimer::take_from_round_trips(Cost cost, Elapsed length) {
  turn_to(cost_);
  split_.reassign(Cost::round_trips, cost, length);
}

Task<void> spend(TaskTimer* timer, Cost cost, Task<void> wait) {
  const Spending spending(timer, cost);
  co_await std::move(wait);
}

}  // namespace drover::play
