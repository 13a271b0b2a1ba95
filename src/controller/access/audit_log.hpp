#pragma once

#include "async/semaphore.hpp"
#include "controller/surroundings.hpp"
#include "wire/users_facade.hpp"

namespace drover::controller {

/// Who changed what. It is in the store, under `audit/USER/TIME-ID`, so that it outlasts a
/// controller's host and is in backups. It is sealed, as a command's text may hold a password. Each
/// user's records have their own bound, so nobody can push out another's.
class AuditLog {
 public:
  using Record = wire::users::AuditRecord;

  static constexpr std::size_t most_records_of_a_user = 10'000;
  static constexpr Duration least_time_kept = 24h;

  explicit AuditLog(const Surroundings& surroundings,
                    std::size_t most_records = most_records_of_a_user)
      : world_(surroundings), most_records_(most_records) {}

  /// Gives the record's key, once it is durable. Throws `limit` while the user has so many records
  /// that one would have to go before its time. For `admin`, it goes all the same.
  Task<std::string> add(Record record);

  Task<void> rewrite(std::string key, Record record);

  /// The newest records that `may_see` and the request allow, the oldest of them first.
  Task<std::vector<Record>> read(wire::users::ReadAudit request,
                                 std::function<bool(const Record&)> may_see);

 private:
  /// Of one user. Other controllers add records too, so the store is counted again every so often.
  struct Allowance {
    std::size_t records = 0;  ///< May be added before that.
    Timestamp refused_until = 0;
  };

  Task<void> use_allowance(std::string user);
  Task<Allowance> make_room(std::string user);

  const Surroundings& world_;
  std::size_t most_records_;
  std::map<std::string, Allowance> allowances_;
  async::Semaphore counting_{1};
  std::uint64_t added_ = 0;
};

}  // namespace drover::controller
