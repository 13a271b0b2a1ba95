#include "agent/hooks/resolver.hpp"

#include <array>

#include "agent/hooks/member_news.hpp"

namespace drover::agent {
namespace {

using Choice = std::optional<Operation>;
using wire::Life;
using wire::uniter::RelationView;

RelationName relation_name(int id, const RelationView& view) {
  return {id, view.endpoint.name, view.remote_application, view.endpoint.role == wire::Role::peer};
}

/// Each method is one kind of work, and gives the first piece of it that is due.
class Resolver {
 public:
  Resolver(const LocalState& local, const RemoteState& remote) : local_(local), remote_(remote) {}

  /// The order of the lines is the priority of the work.
  Choice next() const {
    if (remote_.view.leadership.must_resign) return Resign{};
    if (local_.pending) return after_failure(*local_.pending);
    if (Choice owed = in_any_relation(&Resolver::owed_changed)) return owed;
    if (remote_.view.life != Life::alive) return teardown();
    if (!local_.installed) return attaching().value_or(Hook{.kind = HookKind::install});
    if (Choice upgrade = upgrading()) return upgrade;
    if (Choice entry = entering()) return entry;
    if (Choice lead = leadership()) return lead;
    if (Choice secret = secrets()) return secret;
    if (Choice storage = attaching()) return storage;
    if (Choice storage = detaching()) return storage;
    if (local_.config_hash != remote_.config_hash) return Hook{.kind = HookKind::config_changed};
    if (!local_.started) return Hook{.kind = HookKind::start};
    if (Choice end = leaving()) return end;
    if (Choice missed = in_any_relation(&Resolver::missed_change)) return missed;
    if (Choice changed = in_any_relation(&Resolver::application_change)) return changed;
    if (Choice joined = in_any_relation(&Resolver::joining)) return joined;
    if (Choice changed = in_any_relation(&Resolver::change)) return changed;
    return remote_.status_is_due ? Choice(Hook{.kind = HookKind::update_status}) : std::nullopt;
  }

 private:
  Choice after_failure(const PendingHook& pending) const {
    if (pending.failures == 0) return retry(pending.hook);
    if (remote_.view.resolution == wire::Resolution::retry) return Step{.kind = StepKind::forgive};
    if (remote_.view.resolution == wire::Resolution::skip) {
      return Step{.kind = StepKind::finish, .hook = pending.hook};
    }
    // A new charm or config may be just what the hook lacked.
    if (pending.hook.charm_version != remote_.charm_version()) return retry(pending.hook);
    if (pending.is_cancelled) return std::nullopt;
    const bool is_due = remote_.retry_is_due || pending.hook.config_hash != remote_.config_hash;
    return remote_.retries_hooks() && is_due ? retry(pending.hook) : std::nullopt;
  }

  /// A new charm's other hooks count on its `upgrade-charm`, so that goes before one that failed.
  Choice retry(const Hook& failed) const {
    const bool may_upgrade = local_.installed && remote_.view.life == Life::alive &&
                             !in_any_relation(&Resolver::owed_changed);
    return may_upgrade ? upgrading().value_or(failed) : failed;
  }

  Choice upgrading() const {
    if (local_.charm_version == remote_.charm_version()) return std::nullopt;
    return Hook{.kind = HookKind::upgrade_charm};
  }

  Choice teardown() const {
    if (Choice end = leaving()) return end;
    if (local_.started) return Hook{.kind = HookKind::stop};
    if (Choice storage = detaching()) return storage;
    if (local_.installed) return Hook{.kind = HookKind::remove};
    if (remote_.view.workload.current != "terminated") return ReportTerminated{};
    if (remote_.view.has_subordinates) return std::nullopt;
    return Die{};
  }

  Choice leadership() const {
    const wire::uniter::LeadershipView& lead = remote_.view.leadership;
    if (lead.is_leader && lead.term != local_.leader_term) {
      return Hook{.kind = HookKind::leader_elected, .version = lead.term};
    }
    if (lead.is_leader || lead.version == local_.leader_version) return std::nullopt;
    return Hook{.kind = HookKind::leader_settings_changed, .version = lead.version};
  }

  Choice secrets() const {
    constexpr std::array kinds{HookKind::secret_changed, HookKind::secret_rotate,
                               HookKind::secret_expired, HookKind::secret_remove};
    if (!local_.started) return std::nullopt;
    std::set<std::string> over = local_.secret_events;
    for (const wire::uniter::SecretEvent& event : remote_.view.secret_events) {
      if (over.erase(event.key()) > 0 || event.due > remote_.now) continue;
      return Hook{.kind = kinds.at(static_cast<std::size_t>(event.kind)), .secret = event};
    }
    if (over.empty()) return std::nullopt;
    return Step{.kind = StepKind::forget, .output = *over.begin()};
  }

  Choice attaching() const {
    for (const auto& [id, storage] : remote_.view.storage) {
      if (storage.is_detaching || local_.storage.contains(id)) continue;
      return Hook{.kind = HookKind::storage_attached, .storage = id};
    }
    return std::nullopt;
  }

  Choice detaching() const {
    for (const auto& [id, storage] : remote_.view.storage) {
      if (!storage.is_detaching && remote_.view.life == Life::alive) continue;
      if (!local_.storage.contains(id)) return ReleaseStorage{id};
      return Hook{.kind = HookKind::storage_detaching, .storage = id};
    }
    return std::nullopt;
  }

  Choice entering() const {
    for (const auto& [id, view] : remote_.view.relations) {
      if (view.life == Life::alive && !view.in_scope && !view.must_wait) return EnterScope{id};
      if (remote_.is_live(view) && !local_.relations.contains(id)) {
        return Hook{.kind = HookKind::relation_created, .relation = relation_name(id, view)};
      }
    }
    return std::nullopt;
  }

  Choice leaving() const {
    if (Choice departed = in_any_relation(&Resolver::departure)) return departed;
    if (Choice broken = in_any_relation(&Resolver::breaking)) return broken;
    for (const auto& [id, view] : remote_.view.relations) {
      const bool is_over = remote_.view.life != Life::alive || view.life != Life::alive;
      if (view.in_scope && is_over) return LeaveScope{id};
    }
    return std::nullopt;
  }

  Choice in_any_relation(Choice (Resolver::*work)(const LocalRelation&) const) const {
    for (const auto& [id, relation] : local_.relations) {
      if (Choice choice = (this->*work)(relation)) return choice;
    }
    return std::nullopt;
  }

  Choice owed_changed(const LocalRelation& relation) const {
    return changed_hook(relation, relation.changed_owed);
  }

  Choice departure(const LocalRelation& relation) const {
    const bool all_go = is_ending(relation) && !relation.members.empty();
    const std::string& unit = all_go ? relation.members.begin()->first : news_of(relation).departed;
    if (unit.empty()) return std::nullopt;
    return Hook{.kind = HookKind::relation_departed,
                .relation = relation.name,
                .remote_unit = unit,
                .self_departs = remote_.view.life != Life::alive};
  }

  Choice breaking(const LocalRelation& relation) const {
    if (!is_ending(relation)) return std::nullopt;
    return Hook{.kind = HookKind::relation_broken, .relation = relation.name};
  }

  Choice missed_change(const LocalRelation& relation) const {
    return changed_hook(relation, news_of(relation).missed);
  }

  Choice application_change(const LocalRelation& relation) const {
    const auto view = remote_.view.relations.find(relation.name.id);
    if (view == remote_.view.relations.end()) return std::nullopt;
    const std::int64_t version = view->second.application_version;
    if (version == relation.application_version) return std::nullopt;
    return Hook{.kind = HookKind::relation_changed, .relation = relation.name, .version = version};
  }

  Choice joining(const LocalRelation& relation) const {
    const std::string& unit = news_of(relation).joined;
    if (unit.empty()) return std::nullopt;
    return Hook{.kind = HookKind::relation_joined, .relation = relation.name, .remote_unit = unit};
  }

  Choice change(const LocalRelation& relation) const {
    return changed_hook(relation, news_of(relation).changed);
  }

  Choice changed_hook(const LocalRelation& relation, const std::string& unit) const {
    if (unit.empty()) return std::nullopt;
    const RemoteMembers* members = members_of(relation);
    const bool is_there = members != nullptr && members->now.contains(unit);
    return Hook{.kind = HookKind::relation_changed,
                .relation = relation.name,
                .remote_unit = unit,
                .version = is_there ? members->now.at(unit) : 0};
  }

  bool is_ending(const LocalRelation& relation) const {
    if (remote_.view.life != Life::alive) return true;
    const int id = relation.name.id;
    const auto view = remote_.view.relations.find(id);
    // One that the store never had is not over: the store was rewound.
    if (view == remote_.view.relations.end()) return id < remote_.view.next_relation;
    return view->second.life != Life::alive || relation_name(id, view->second) != relation.name;
  }

  const MemberNews& news_of(const LocalRelation& relation) const {
    const auto [known, is_new] = news_.try_emplace(relation.name.id);
    const RemoteMembers* members = members_of(relation);
    if (is_new && members != nullptr) known->second = news_since(relation.members, *members);
    return known->second;
  }

  const RemoteMembers* members_of(const LocalRelation& relation) const {
    const auto found = remote_.members.find(relation.name.id);
    return found == remote_.members.end() ? nullptr : &found->second;
  }

  const LocalState& local_;
  const RemoteState& remote_;
  mutable std::map<int, MemberNews> news_;  ///< By relation, once asked for.
};

}  // namespace

std::optional<Operation> next_operation(const LocalState& local, const RemoteState& remote) {
  Choice choice = Resolver(local, remote).next();
  if (Hook* hook = choice ? std::get_if<Hook>(&*choice) : nullptr) {
    hook->config_hash = remote.config_hash;
    hook->charm_version = remote.charm_version();
  }
  return choice;
}

}  // namespace drover::agent
