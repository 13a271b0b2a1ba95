#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "api/source.hpp"

namespace drover::watch {

/// Who still owes work on the model. A party is a worker, of the controller or of an agent. It is
/// present while it has a watcher, and busy while one has an event pending or unacknowledged.
class Ledger {
  struct Party;

 public:
  /// A watcher's line in the ledger.
  class Duty {
   public:
    /// A duty with no party counts for nothing: that of a user's watcher, say.
    Duty(Ledger& ledger, const std::string& party, api::Source& source);
    Duty(const Duty&) = delete;
    Duty& operator=(const Duty&) = delete;
    ~Duty() { resign(); }

    void set_busy(bool busy);

    /// Also ends the party's activity.
    void acknowledge(bool still_busy);
    void resign();

   private:
    friend Ledger;

    Ledger& ledger_;
    api::Source& source_;
    Party* party_ = nullptr;
    bool busy_ = false;
  };

  enum class Standing { absent, busy, idle };

  Standing standing(const std::string& party) const;

  /// What a party says that it is doing. It is busy until it next acknowledges.
  void set_activity(const std::string& party, std::string activity);
  std::string activity(const std::string& party) const;

  std::size_t present() const { return parties_.size(); }
  bool anyone_busy() const { return busy_parties_ > 0; }

  /// Ends a party's watchers, because what it looked after is gone.
  void dismiss(const std::string& party, const Error& reason);

  /// Notified when a party comes, goes, or becomes busy or idle.
  async::Signal& changed() { return changed_; }

  /// Told the name of each such party.
  std::function<void(const std::string& party)> on_change;

  /// Told of a party whose activity changes, which may leave its standing as it is.
  std::function<void(const std::string& party)> on_activity;

 private:
  struct Party {
    std::string name;
    std::vector<Duty*> duties;
    std::size_t busy_duties = 0;
    std::string activity;
    Standing standing = Standing::absent;
  };

  void note_activity(Party& party, std::string activity) const;
  void review(Party& party);

  std::unordered_map<std::string, Party> parties_;
  std::size_t busy_parties_ = 0;
  async::Signal changed_;
};

}  // namespace drover::watch
