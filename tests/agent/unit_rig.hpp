#pragma once

#include "agent/hooks/resolver.hpp"
#include "agent/uniter/journal.hpp"
#include "base/text.hpp"
#include "support/hook_order.hpp"
#include "support/memory_disk.hpp"

namespace drover::agent {

/// One unit, with a journal and the resolver, and a model that answers at once. What changes in
/// the model reaches the unit only when it reads.
class Rig {
 public:
  Rig() { read(); }

  int relate(wire::Role role = wire::Role::requirer) {
    const int id = view_.next_relation++;
    view_.relations[id] = {
        .endpoint = {.name = role == wire::Role::peer ? "peers" : "db", .role = role},
        .remote_application = "pg"};
    return id;
  }
  void touch(int relation, const std::string& unit) { ++members_[relation][unit]; }
  void leave(int relation, const std::string& unit) { members_[relation].erase(unit); }
  void configure(int value) { view_.config["value"] = value; }
  void add_storage() { view_.storage[fmt::format("data/{}", next_storage_++)] = {}; }

  /// Begins a term, of this unit or of another.
  void elect(bool this_unit) {
    view_.leadership.is_leader = this_unit;
    ++view_.leadership.term;
    ++view_.leadership.version;
  }
  wire::uniter::UnitView& view() { return view_; }
  RemoteState& remote() { return remote_; }
  const LocalState& local() const { return journal_->state(); }
  const Versions& members(int relation) { return members_[relation]; }

  void read() {
    remote_.view = view_;
    remote_.hash_config();
    std::erase_if(remote_.members, [&](const auto& entry) {
      return !view_.relations.contains(entry.first) ||
             !remote_.is_live(view_.relations[entry.first]);
    });
    for (const auto& [id, relation] : view_.relations) {
      if (!remote_.is_live(relation)) continue;
      remote_.take_members(id, {.changed = {members_[id].begin(), members_[id].end()}}, true);
    }
  }

  void restart() {
    journal_.emplace(disk_, "web/0");
    remote_ = {};
    read();
  }

  enum class Fate { succeeds, fails, is_cancelled, crashes };

  /// Does one operation. Returns false if there is none.
  bool step(Fate fate = Fate::succeeds) {
    const std::optional<Operation> operation = next_operation(local(), remote_);
    if (!operation || view_.life == wire::Life::dead) return false;
    if (const Hook* hook = std::get_if<Hook>(&*operation)) {
      run(*hook, fate);
      return true;
    }
    if (const Step* written = std::get_if<Step>(&*operation)) {
      journal_->record(*written);
      view_.resolution = wire::Resolution::none;
    } else if (const auto* entry = std::get_if<EnterScope>(&*operation)) {
      set_scope(entry->relation, true);
    } else if (const auto* exit = std::get_if<LeaveScope>(&*operation)) {
      set_scope(exit->relation, false);
    } else if (const auto* release = std::get_if<ReleaseStorage>(&*operation)) {
      view_.storage.erase(release->id);
    } else if (std::holds_alternative<Resign>(*operation)) {
      view_.leadership.must_resign = false;
      elect(false);
    } else if (std::holds_alternative<ReportTerminated>(*operation)) {
      view_.workload.current = "terminated";
    } else {
      view_.life = wire::Life::dead;
    }
    read();
    return true;
  }

  /// Reads, runs until nothing is left, and gives the hooks that ran since the last call.
  std::vector<std::string> settle() {
    read();
    while (step()) {
    }
    return std::exchange(names_, {});
  }

  const std::vector<test::SeenHook>& succeeded() const { return succeeded_; }

 private:
  void set_scope(int id, bool in_scope) {
    const auto found = view_.relations.find(id);
    if (found == view_.relations.end()) return;
    if (in_scope && (view_.life != wire::Life::alive || found->second.life != wire::Life::alive))
      return;
    found->second.in_scope = in_scope;
  }

  void run(const Hook& hook, Fate fate) {
    if (!hook.reaches_charm()) return journal_->record({.kind = StepKind::finish, .hook = hook});
    names_.push_back(trim(hook.name() + " " + hook.subject()));
    if (hook.kind == HookKind::update_status) remote_.status_is_due = false;
    journal_->record({.kind = StepKind::begin, .hook = hook});
    if (fate == Fate::crashes) return restart();
    if (fate == Fate::fails) return journal_->record({.kind = StepKind::fail});
    if (fate == Fate::is_cancelled) return journal_->record({.kind = StepKind::cancel});
    journal_->record({.kind = StepKind::finish, .hook = hook});
    succeeded_.push_back({hook.relation ? split(hook.name(), '-').back() : hook.name(),
                          hook.relation ? hook.relation->label() : "", hook.remote_unit});
  }

  wire::uniter::UnitView view_;
  int next_storage_ = 0;
  std::map<int, Versions> members_;
  test::MemoryDisk disk_;
  std::optional<Journal> journal_{std::in_place, disk_, "web/0"};
  RemoteState remote_;
  std::vector<std::string> names_;
  std::vector<test::SeenHook> succeeded_;
};

}  // namespace drover::agent
