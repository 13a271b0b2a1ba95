#include "provider/ec2/api.hpp"

#include "async/retry.hpp"
#include "base/random.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr async::Backoff request_backoff{.first = 250ms, .longest = 16s};

// Whoever called tries again later too, and shows the error meanwhile.
constexpr int most_attempts = 9;
constexpr int most_attempts_without_answer = 3;

constexpr Duration life_of_fetched_keys = 5min;

/// From half of it to all, so that requests that were throttled together come back apart.
Duration jittered(Duration delay) {
  const auto share = static_cast<unsigned char>(SecureRandom().bytes(1).front());
  return delay / 2 + delay * share / 510;
}

}  // namespace

Task<Answer> Api::call(std::string action, Parameters parameters, std::set<std::string> expected) {
  const std::string form = form_of(action, parameters);
  int unanswered = 0;
  for (int attempt = 1;; ++attempt) {
    const Account account = co_await account_with_keys();
    auto outcome = co_await async::attempt(send(account, action, form));
    if (outcome.failed_with(ErrorKind::disconnected) || outcome.failed_with(ErrorKind::timed_out)) {
      if (++unanswered == most_attempts_without_answer) throw Error(outcome.error());
    } else {
      const Answer& answer = outcome.value();
      if (answer.refusal.empty() || expected.contains(answer.refusal)) co_return answer;

      // Keys from a command may have run out since it gave them.
      const bool has_stale_keys =
          blames_the_keys(answer) && !account.key_command.empty() && attempt == 1;
      if (has_stale_keys) fetched_.reset();
      if (!has_stale_keys && (!is_passing(answer) || attempt >= most_attempts)) {
        throw error_of_refusal(action, answer, account.key_origin);
      }
    }
    co_await clock_.sleep(jittered(request_backoff.after(attempt)));
  }
}

Task<void> Api::list(std::string action, Parameters parameters, std::string list_name,
                     std::function<void(pugi::xml_node)> take) {
  std::set<std::string> tokens;
  for (;;) {
    const Answer page = co_await call(action, parameters);
    for (const pugi::xml_node item : page.root().child(list_name.c_str()).children("item")) {
      take(item);
    }
    // A page may be empty and still not be the last.
    const std::string next = page.root().child_value("nextToken");
    if (next.empty()) co_return;
    if (!tokens.insert(next).second) {
      throw Error(ErrorKind::failed, "the pages of EC2's answer to {} go in a circle", action);
    }
    parameters["NextToken"] = next;
  }
}

Task<bool> Api::poll(Duration limit, std::function<Task<bool>()> is_done) {
  const Duration deadline = clock_.elapsed() + limit;
  for (int attempt = 1;; ++attempt) {
    if (co_await is_done()) co_return true;
    if (clock_.elapsed() >= deadline) co_return false;
    co_await clock_.sleep(async::Backoff{.first = 100ms, .longest = 5s}.after(attempt));
  }
}

Task<Account> Api::account_with_keys() {
  Account account = find_account_();
  if (account.key_command.empty()) co_return account;

  const auto turn = co_await fetching_.acquire();
  if (!fetched_ || fetched_->command != account.key_command ||
      clock_.elapsed() > fetched_->time + life_of_fetched_keys) {
    const Keys keys = co_await fetch_keys(clock_, account);
    fetched_ = FetchedKeys{account.key_command, keys, clock_.elapsed()};
  }
  account.keys = fetched_->keys;
  co_return account;
}

Task<Answer> Api::send(const Account& account, const std::string& action, const std::string& form) {
  const auto turn = co_await in_flight_.acquire();
  if (!http_ || signer_ != account) {
    signer_ = account;
    http_ = std::make_shared<async::HttpClient>(
        async::HttpSettings{.ca_file = account.ca_file,
                            .login = async::HttpLogin::aws,
                            .user = account.keys.id,
                            .password = account.keys.secret,
                            .aws_scope = fmt::format("aws:amz:{}:ec2", account.region),
                            .connect_timeout = 10s});
  }
  const std::shared_ptr<async::HttpClient> http = http_;  // Another request may replace it.

  async::HttpRequest request{
      .method = "POST",
      .url = account.endpoint + (account.endpoint.ends_with('/') ? "" : "/"),
      .headers = {{"Content-Type", "application/x-www-form-urlencoded; charset=utf-8"}},
      .body = form};
  const std::string& token = account.keys.session_token;
  if (!token.empty()) request.headers["X-Amz-Security-Token"] = token;

  const async::HttpResponse response = co_await http->send(std::move(request));
  Answer answer = read_answer(action, response.status, response.body);
  // A complaint about a signature may quote the request.
  if (!token.empty()) answer.reason = answer.reason.substr(0, answer.reason.find(token));
  co_return answer;
}

}  // namespace drover::provider::ec2
