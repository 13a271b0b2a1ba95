#include "model/rules/allowances.hpp"

#include "wire/allowances.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

// Counting each as larger than its bytes also bounds the number of small ones.
constexpr std::size_t bytes_a_secret_record = 1024;
constexpr std::size_t bytes_a_grant = 128;

std::size_t secret_bytes_of(const State& state, const std::string& owner) {
  std::size_t bytes = 0;
  for (const auto& secret :
       state.records<Secret>(group::secrets_for(wire::application_of(owner)))) {
    const wire::SecretInfo& info = secret->info;
    if (info.owner != owner) continue;
    bytes += bytes_a_secret_record + info.label.size() + info.description.size() +
             (info.grants.size() * bytes_a_grant);
    for (const auto& revision : state.records<SecretRevision>(group::revisions_of(info.id))) {
      bytes += bytes_a_secret_record + revision->sealed.size();
    }
  }
  return bytes;
}

std::size_t bytes_added_by(const wire::SecretChange& change) {
  std::size_t bytes = change.label.value_or("").size() + change.description.value_or("").size() +
                      (change.granted.size() * bytes_a_grant);
  if (change.owner) bytes += bytes_a_secret_record;
  // It grows by a third when it is sealed.
  if (change.content) bytes += bytes_a_secret_record + (encode(*change.content).size() * 4 / 3);
  return bytes;
}

}  // namespace

void check_secret_label(const std::string& label) {
  if (label.size() <= longest_secret_label) return;
  throw Error(ErrorKind::limit, "a secret's label may have at most {} bytes", longest_secret_label);
}

void check_secrets_fit(const State& state, const wire::uniter::Commit& commit) {
  constexpr std::size_t longest_description = 16 * 1024;
  std::map<std::string, std::size_t> added;
  for (const auto& [id, change] : commit.secrets) {
    check_secret_label(change.label.value_or(""));
    if (change.description.value_or("").size() > longest_description) {
      throw Error(ErrorKind::limit, "a secret's description may have at most {} KB",
                  longest_description / 1024);
    }
    const Ref<Secret> known = state.find<Secret>(change.id);
    added[known ? known->info.owner : change.owner.value_or("")] += bytes_added_by(change);
  }

  // Changes to any other's are never made, and how much that one has is not the unit's to learn.
  for (const std::string& owner : {commit.unit, wire::application_of(commit.unit)}) {
    const std::size_t more = added[owner];
    if (more == 0 || secret_bytes_of(state, owner) + more <= most_secret_bytes) continue;
    throw Error(ErrorKind::limit, "the secrets of {} may take at most {} MB, with their revisions",
                owner, most_secret_bytes >> 20U)
        .with_hint("`secret-remove ID --revision N` removes an old one");
  }
}

std::vector<std::string> leave_out_excess(const State& state, wire::uniter::Commit& commit) {
  std::vector<std::string> reasons;
  if (state.get<Report>(commit.unit).last_commit == commit.id) return reasons;
  try {
    if (commit.openings) {
      wire::uniter::check_openings(*commit.openings, state.get<Unit>(commit.unit).openings);
    }
  } catch (const Error& error) {
    reasons.push_back("its changes to ports are lost: " + error.message());
    commit.openings.reset();
  }
  try {
    check_secrets_fit(state, commit);
  } catch (const Error& error) {
    reasons.push_back("its changes to secrets are lost: " + error.message());
    commit.secrets.clear();
  }
  return reasons;
}

}  // namespace drover::model
