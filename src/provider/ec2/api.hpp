#pragma once

#include <functional>
#include <set>

#include "async/http.hpp"
#include "async/semaphore.hpp"
#include "provider/ec2/account.hpp"
#include "provider/ec2/query.hpp"

namespace drover::provider::ec2 {

/// How long AWS says that a change may take to show in every answer.
constexpr Duration longest_lag = 5min;

/// Signed requests to EC2, which may run side by side. Throttling and passing faults are met by
/// sending a request again, so each must be safe to repeat.
class Api {
 public:
  /// `find_account` is called for each request, so that rotated keys are taken.
  Api(async::Clock& clock, std::function<Account()> find_account)
      : clock_(clock), find_account_(std::move(find_account)) {}

  /// Throws for any refusal but those with an `expected` code.
  Task<Answer> call(std::string action, Parameters parameters, std::set<std::string> expected = {});

  /// Gives `take` each item of the answer's element `list_name`, over all pages.
  Task<void> list(std::string action, Parameters parameters, std::string list_name,
                  std::function<void(pugi::xml_node)> take);

  /// Asks again and again, ever less often. Says whether it came true within the limit.
  Task<bool> poll(Duration limit, std::function<Task<bool>()> is_done);

 private:
  Task<Account> account_with_keys();
  Task<Answer> send(const Account& account, const std::string& action, const std::string& form);

  async::Clock& clock_;
  std::function<Account()> find_account_;
  async::Semaphore in_flight_{8};

  Account signer_;  ///< The one that `http_` is set up for.
  std::shared_ptr<async::HttpClient> http_;

  struct FetchedKeys {
    std::string command;
    Keys keys;
    Duration time;
  };
  std::optional<FetchedKeys> fetched_;
  async::Semaphore fetching_{1};
};

}  // namespace drover::provider::ec2
