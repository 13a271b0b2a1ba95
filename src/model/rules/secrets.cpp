#include "model/rules/secrets.hpp"

#include <algorithm>

#include "base/sealing.hpp"
#include "model/rules/allowances.hpp"
#include "model/rules/life.hpp"
#include "wire/allowances.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

using wire::SecretInfo;

Timestamp next_rotation(wire::Rotation rotation, Timestamp now) {
  constexpr std::array<int, 7> hours{0, 1, 24, 24 * 7, 24 * 30, 24 * 90, 24 * 365};
  const Duration period = 1h * hours.at(static_cast<std::size_t>(rotation));
  return period == 0ms ? 0 : now + period.count();
}

/// Whether `name` is `unit` itself, or its application.
bool stands_for(const std::string& name, const std::string& unit) {
  return name == unit || name == wire::application_of(unit);
}

bool may_read(const State& state, const std::string& unit, const SecretInfo& secret) {
  return stands_for(secret.owner, unit) ||
         std::ranges::any_of(secret.grants, [&](const wire::Grant& grant) {
           return stands_for(grant.reader, unit) &&
                  (!grant.relation || state.find<Relation>(std::to_string(*grant.relation)));
         });
}

std::vector<int> untracked_revisions(const State& state, const SecretInfo& secret) {
  std::set<int> tracked{secret.revision};
  for (const auto& reader : state.records<SecretReader>(group::readers_of(secret.id))) {
    if (may_read(state, reader->unit, secret)) tracked.insert(reader->revision);
  }
  std::vector<int> untracked;
  for (const auto& revision : state.records<SecretRevision>(group::revisions_of(secret.id))) {
    if (!tracked.contains(revision->number)) untracked.push_back(revision->number);
  }
  return untracked;
}

void prune_if_asked(Draft& draft, const std::string& id) {
  const SecretInfo& secret = draft->get<Secret>(id).info;
  if (!secret.prunes) return;
  for (const int number : untracked_revisions(draft.state(), secret)) {
    if (draft.has_room()) draft.erase<SecretRevision>(SecretRevision::key_of(id, number));
  }
}

void remove_secret(Draft& draft, const std::string& id) {
  draft.erase<Secret>(id);
  schedule_cleanup(draft, CleanupKind::secret, id);
}

bool is_latest_content(const State& state, const std::string& id, const wire::Bag& content,
                       const std::string& key) {
  try {
    return secret_content(state, id, 0, key) == content;
  } catch (const Error&) {
    return false;  // Content that can no longer be read can still be replaced.
  }
}

void add_revision(Draft& draft, Secret& secret, const wire::Bag& content, const std::string& key) {
  wire::check_secret_content(content);
  SecretInfo& info = secret.info;
  if (info.revision > 0 && is_latest_content(draft.state(), info.id, content, key)) return;
  SecretRevision revision{
      .secret = info.id, .number = ++secret.revisions_made, .created = draft.now()};
  revision.sealed = seal(encode(content), key, revision.key(), draft.random());
  draft.put(std::move(revision));
  info.updated = draft.now();
  info.rotates = next_rotation(info.rotation, draft.now());
  info.expires = 0;  // An expiry belongs to its revision.
}

void change_description(SecretInfo& info, const wire::SecretChange& change, Timestamp now) {
  info.label = change.label.value_or(info.label);
  info.description = change.description.value_or(info.description);
  if (change.expires) {
    // 0 is never, so a time before that becomes the first after it.
    info.expires = *change.expires < 0 ? 1 : std::min(*change.expires, wire::latest_time);
  }
  info.prunes = change.prunes.value_or(info.prunes);
  if (change.rotation.value_or(info.rotation) == info.rotation) return;
  info.rotation = change.rotation.value();
  info.rotates = next_rotation(info.rotation, now);
}

void change_grants(const State& state, SecretInfo& info, const wire::SecretChange& change) {
  std::erase_if(info.grants, [&](const wire::Grant& grant) {
    const auto takes_it_back = [&](const wire::Grant& revoked) { return revoked.covers(grant); };
    return std::ranges::any_of(change.revoked, takes_it_back) ||
           (grant.relation && !state.find<Relation>(std::to_string(*grant.relation)));
  });
  info.grants.insert(change.granted.begin(), change.granted.end());
}

/// Charms know a missing secret by the last two words, so no other error has them.
Error secret_not_found(const std::string& name) {
  return {ErrorKind::not_found, "secret '{}' not found", name};
}

std::string id_labelled(const State& state, const std::string& unit, const std::string& label) {
  const std::string application = wire::application_of(unit);
  for (const auto& secret : state.records<Secret>(group::secrets_for(application))) {
    if (secret->info.label == label && stands_for(secret->info.owner, unit)) return secret->info.id;
  }
  for (const auto& reader : state.records<SecretReader>(group::readings_by(unit))) {
    if (reader->label == label && state.find<Secret>(reader->secret)) return reader->secret;
  }
  return "";
}

void check_user_change(const State& state, const wire::SecretChange& change) {
  for (const auto& secret : state.records<Secret>(group::secrets_for(""))) {
    if (secret->info.label != change.label || secret->info.id == change.id) continue;
    throw Error(ErrorKind::already_exists, "a secret named '{}' already exists", secret->info.label)
        .with_hint("`drover update-secret` changes it");
  }
  for (const wire::Grant& grant : change.granted) state.get<Application>(grant.reader);
  for (const int number : change.removed_revisions) {
    if (state.find<SecretRevision>(SecretRevision::key_of(change.id, number))) continue;
    throw Error(ErrorKind::not_found, "secret {} has no revision {}", change.id, number);
  }
}

}  // namespace

void change_secret(Draft& draft, const wire::SecretChange& change, const std::string& key) {
  const Ref<Secret> known = draft->find<Secret>(change.id);
  if ((known != nullptr) == change.owner.has_value()) return;
  // A new secret with the id of a removed one would inherit the revisions that are still there.
  if (!known &&
      draft->find<Cleanup>(Cleanup{.kind = CleanupKind::secret, .target = change.id}.key()))
    return;
  Secret secret =
      known ? *known
            : Secret{{.id = change.id, .owner = change.owner.value(), .created = draft.now()}};
  if (change.content) add_revision(draft, secret, *change.content, key);
  change_description(secret.info, change, draft.now());
  change_grants(draft.state(), secret.info, change);
  for (const int number : change.removed_revisions) {
    draft.erase<SecretRevision>(SecretRevision::key_of(change.id, number));
  }

  const Keys& revisions = draft->keys(group::revisions_of(change.id));
  if (change.is_removed || revisions.empty()) return remove_secret(draft, change.id);
  secret.info.revision = draft->get<SecretRevision>(*revisions.rbegin()).number;
  draft.put(std::move(secret));
  prune_if_asked(draft, change.id);
}

std::string change_user_secret(Draft& draft, wire::SecretChange change, const std::string& key) {
  if (change.owner) {
    change.id = wire::secret_id_from(draft.random().bytes(wire::secret_id_size));
    change.owner = "";
    wire::check_secret_content(change.content.value_or(wire::Bag()));
  } else if (const std::string& owner = draft->get<Secret>(change.id).info.owner; !owner.empty()) {
    throw Error(ErrorKind::refused, "secret {} belongs to {}, whose charm manages it", change.id,
                owner);
  }
  check_user_change(draft.state(), change);
  change_secret(draft, change, key);
  return change.id;
}

bool manages(const State& state, const std::string& unit, const std::string& owner) {
  return owner == unit || (owner == wire::application_of(unit) && state.is_leader(unit));
}

void note_rotation(Draft& draft, const std::string& id) {
  draft.edit<Secret>(id, [&](Secret& secret) {
    secret.info.rotates = next_rotation(secret.info.rotation, draft.now());
  });
}

wire::Bag read_secret(Draft& draft, const wire::uniter::ReadSecret& request,
                      const std::string& key) {
  check_secret_label(request.label);
  const std::string labelled =
      request.label.empty() ? "" : id_labelled(draft.state(), request.unit, request.label);
  const std::string& id = request.id.empty() ? labelled : request.id;
  const Ref<Secret> secret = draft->find<Secret>(id);
  if (!secret) throw secret_not_found(id.empty() ? request.label : id);
  if (!may_read(draft.state(), request.unit, secret->info)) {
    throw Error(ErrorKind::denied, "cannot read secret {}: permission denied", id)
        .with_hint("its owner must grant it; for a user's, run `drover grant-secret {} {}`", id,
                   wire::application_of(request.unit));
  }
  if (!labelled.empty() && labelled != id) {
    throw Error(ErrorKind::already_exists, "another secret has the label '{}'", request.label);
  }

  const Ref<SecretReader> known = draft->find<SecretReader>(SecretReader::key_of(id, request.unit));
  SecretReader reader = known ? *known : SecretReader{id, request.unit, secret->info.owner, "", 0};
  if (labelled.empty() && !request.label.empty()) reader.label = request.label;
  if (request.refresh || !known) reader.revision = secret->info.revision;
  wire::Bag content = secret_content(draft.state(), id, request.peek ? 0 : reader.revision, key);
  draft.put(std::move(reader));
  prune_if_asked(draft, id);
  return content;
}

wire::Bag secret_content(const State& state, const std::string& id, int revision,
                         const std::string& key) {
  const int number = revision > 0 ? revision : state.get<Secret>(id).info.revision;
  const Ref<SecretRevision> record = state.find<SecretRevision>(SecretRevision::key_of(id, number));
  if (!record)
    throw Error(ErrorKind::not_found, "revision {} of secret '{}' not found", number, id);
  return decode<wire::Bag>(unseal(record->sealed, key, record->key()));
}

std::vector<wire::uniter::SecretEvent> secret_events_for(const State& state, const Unit& unit) {
  using enum wire::uniter::SecretEventKind;
  std::vector<wire::uniter::SecretEvent> events;
  for (const Ref<Secret>& secret : state.records<Secret>(group::secrets_for(unit.application))) {
    const SecretInfo& info = secret->info;
    const auto reader = state.find<SecretReader>(SecretReader::key_of(info.id, unit.name));
    if (reader && reader->revision != info.revision && may_read(state, unit.name, info)) {
      const bool is_own = reader->label.empty() && stands_for(info.owner, unit.name);
      events.push_back({changed, info.id, is_own ? info.label : reader->label, info.revision, 0});
    }
    if (!manages(state, unit.name, info.owner)) continue;
    if (info.rotates != 0) events.push_back({rotate, info.id, info.label, 0, info.rotates});
    if (info.expires != 0)
      events.push_back({expired, info.id, info.label, info.revision, info.expires});
    for (const int number : untracked_revisions(state, info)) {
      events.push_back({remove, info.id, info.label, number, 0});
    }
  }
  return events;
}

void disown_secret(Draft& draft, const std::string& id, const std::string& gone) {
  if (stands_for(gone, draft->get<Secret>(id).info.owner)) return remove_secret(draft, id);
  draft.edit<Secret>(id, [&](Secret& secret) {
    change_grants(draft.state(), secret.info, {.revoked = {{.reader = gone}}});
  });
}

}  // namespace drover::model
