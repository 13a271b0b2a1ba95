#pragma once

#include "play/events/events.hpp"

namespace drover::cli {

/// Hosts that failed in the same task, and in the same way.
struct FailureCause {
  std::shared_ptr<const play::TaskLabel> task;
  bool is_unreachable = false;
  std::vector<std::string> hosts;  ///< In natural order.
  std::string message;             ///< The first host's.
  bool message_varies = false;     ///< The others have their own names, addresses or such in it.
};

/// Groups a run's failures. It learns only from events, so it knows nothing that is hidden.
class FailureCauses {
 public:
  void note(const play::TaskEnded& ended);

  /// The cause with the most hosts comes first.
  std::vector<FailureCause> of(const play::Recap& recap) const;

 private:
  struct Account {
    bool is_unreachable = false;
    std::string message;
    std::string general;   ///< The message without addresses, times and the like.
    std::string nameless;  ///< That, also without the host's names.
  };

  std::map<std::pair<std::shared_ptr<const play::TaskLabel>, std::string>, Account> accounts_;
};

/// Why a task failed, in a line or a few.
std::string failure_message(const data::Dict& result);

}  // namespace drover::cli
