#include "controller/access/audit_log.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/sealing.hpp"

namespace drover::controller {
namespace {

constexpr std::size_t most_records_in_an_answer = 10'000;

std::string audit_prefix_of(const std::string& user) {
  return user.empty() ? "audit/" : fmt::format("audit/{}/", user);
}

/// "TIME-ID", which sorts by time.
std::string_view stamp_in(const store::Entry& entry) {
  return std::string_view(entry.key).substr(entry.key.rfind('/') + 1);
}

Timestamp time_in(const store::Entry& entry) {
  const std::string_view stamp = stamp_in(entry);
  return parse_integer(stamp.substr(0, stamp.find('-'))).value_or(0);
}

}  // namespace

Task<std::string> AuditLog::add(Record record) {
  co_await use_allowance(record.user);
  // The count orders those of one millisecond, and the random part tells controllers apart.
  const std::string key = fmt::format("{}{:015}-{:09}{}", audit_prefix_of(record.user), record.time,
                                      ++added_, to_hex(world_.random.bytes(4)));
  co_await rewrite(key, std::move(record));
  co_return key;
}

Task<void> AuditLog::rewrite(std::string key, Record record) {
  std::string sealed = seal(encode(record), world_.secrets_key, key, world_.random);
  co_await world_.store.commit({.writes = {{std::move(key), std::move(sealed)}}});
}

Task<void> AuditLog::use_allowance(std::string user) {
  const async::Semaphore::Permit turn = co_await counting_.acquire();
  Allowance& allowance = allowances_[user];
  if (allowance.records == 0 && world_.clock.now() >= allowance.refused_until) {
    allowance = co_await make_room(user);
  }
  if (allowance.records == 0) {
    throw Error(ErrorKind::limit, "user '{}' has made the {} audited calls that {} allow", user,
                most_records_, format_duration(least_time_kept))
        .with_hint("more are taken from {}", format_timestamp(allowance.refused_until));
  }
  --allowance.records;
}

Task<AuditLog::Allowance> AuditLog::make_room(std::string user) {
  const std::vector<store::Entry> entries =
      (co_await world_.store.list(audit_prefix_of(user), store::Detail::keys_only)).entries;
  const std::size_t wanted = std::clamp<std::size_t>(most_records_ / 10, 1, store::most_operations);
  const auto goes_from = [&](const store::Entry& entry) {
    return user == wire::users::admin ? 0 : time_in(entry) + least_time_kept.count();
  };

  std::size_t kept = entries.size();
  store::Transaction deletion;
  Timestamp next_goes_from = 0;
  for (const store::Entry& oldest : entries) {
    next_goes_from = goes_from(oldest);
    if (kept + wanted <= most_records_ || next_goes_from > world_.clock.now()) break;
    deletion.writes.push_back({oldest.key, std::nullopt});
    --kept;
    if (deletion.writes.size() == store::most_operations) {
      co_await world_.store.commit(std::exchange(deletion, {}));
    }
  }
  if (!deletion.writes.empty()) co_await world_.store.commit(std::move(deletion));
  if (kept >= most_records_) co_return Allowance{.refused_until = next_goes_from};
  co_return Allowance{.records = std::min(wanted, most_records_ - kept)};
}

Task<std::vector<AuditLog::Record>> AuditLog::read(wire::users::ReadAudit request,
                                                   std::function<bool(const Record&)> may_see) {
  store::Listing listing =
      co_await world_.store.list(audit_prefix_of(request.user), store::Detail::with_values);
  std::ranges::sort(listing.entries, std::ranges::greater(), stamp_in);
  const std::size_t wanted = request.last == 0 ? most_records_in_an_answer
                                               : std::min(request.last, most_records_in_an_answer);
  std::vector<Record> records;
  for (const store::Entry& entry : listing.entries) {
    if (records.size() == wanted) break;
    auto record = decode<Record>(unseal(entry.value, world_.secrets_key, entry.key));
    if ((request.model.empty() || record.model == request.model) && may_see(record)) {
      records.push_back(std::move(record));
    }
  }
  std::ranges::reverse(records);
  co_return records;
}

}  // namespace drover::controller
