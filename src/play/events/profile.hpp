#pragma once

// Where a run's time goes, for `--profile`.

#include <array>
#include <chrono>
#include <map>

#include "play/events/events.hpp"

namespace drover::play {

using Elapsed = std::chrono::nanoseconds;

/// At any moment, a task on a host spends its time on one of these.
enum class Cost { connecting, control_node, round_trips, native_modules, tools, python, pauses };
constexpr std::size_t cost_count = static_cast<std::size_t>(Cost::pauses) + 1;

class TimeSplit {
 public:
  Elapsed& operator[](Cost cost) { return parts_.at(static_cast<std::size_t>(cost)); }
  Elapsed operator[](Cost cost) const { return parts_.at(static_cast<std::size_t>(cost)); }
  void add(const TimeSplit& more);
  Elapsed sum() const;

  /// For time that turns out to be another's. No part falls below zero.
  void reassign(Cost from, Cost to, Elapsed length);

 private:
  std::array<Elapsed, cost_count> parts_{};
};

struct Profile {
  /// A task, a role or a host.
  struct Entry {
    std::string name;
    data::Origin origin;  ///< A task's.
    Elapsed length{};     ///< For how long it was at work. Hosts that work at once count once.
    TimeSplit split;      ///< Added up over hosts.
  };

  Elapsed length{};
  TimeSplit split;  ///< Added up over hosts, with the control node's time between tasks.

  // The slowest come first.
  std::vector<Entry> tasks;
  std::vector<Entry> roles;
  std::vector<Entry> hosts;
};

/// Adds up a run's times, from when it is made.
class Profiler {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  using Now = Instant (*)();

  explicit Profiler(Now now = std::chrono::steady_clock::now) : now_(now), start_(now()) {}

  /// For time that the whole control node has just stood still, waiting for a Python plugin.
  void add_plugin_time(Elapsed length);

  Profile profile() const;

 private:
  friend class TaskTimer;

  struct Account {
    Profile::Entry entry;
    int at_work = 0;
    Instant since;
  };
  using Accounts = std::map<std::string, Account>;

  static std::vector<Profile::Entry> slowest_first(const Accounts& accounts);

  Now now_;
  Instant start_;
  Elapsed in_plugins_{};
  Elapsed in_plugins_between_tasks_{};
  Account all_tasks_;
  Accounts tasks_;
  Accounts roles_;
  Accounts hosts_;
};

/// Times one task on one host, for as long as it lives.
class TaskTimer {
 public:
  TaskTimer(Profiler& profiler, const TaskLabel& task, const std::string& host);
  TaskTimer(const TaskTimer&) = delete;
  TaskTimer& operator=(const TaskTimer&) = delete;
  ~TaskTimer();

  Cost cost() const { return cost_; }

  /// The time from now on is this cost's.
  void turn_to(Cost cost);

  /// For the part of a round trip that the host says was spent there.
  void take_from_round_trips(Cost cost, Elapsed length);

 private:
  const Profiler& profiler_;
  std::vector<Profiler::Account*> accounts_;
  TimeSplit split_;
  Cost cost_ = Cost::control_node;
  Profiler::Instant since_;
  Elapsed earlier_plugin_time_;
};

/// While this lives, the task's time is this cost's. With no timer it does nothing.
class Spending {
 public:
  Spending(TaskTimer* timer, Cost cost)
      : timer_(timer), outer_(timer != nullptr ? timer->cost() : cost) {
    turn_to(cost);
  }
  Spending(const Spending&) = delete;
  Spending& operator=(const Spending&) = delete;
  ~Spending() { turn_to(outer_); }

  void turn_to(Cost cost) const {
    if (timer_ != nullptr) timer_->turn_to(cost);
  }

 private:
  TaskTimer* timer_;
  Cost outer_;
};

/// Counts the wait as this cost.
Task<void> spend(TaskTimer* timer, Cost cost, Task<void> wait);

}  // namespace drover::play
