#include "api/roster.hpp"

#include <algorithm>

namespace drover::api {
namespace {

constexpr Duration time_to_reach_one_of_several = 4s;
constexpr Duration time_to_enter_one_of_several = 15s;  // It may be waiting for a lease to end.
constexpr Duration shortest_pause_between_questions = 2s;
constexpr int most_seconds_of_silence = 5;

}  // namespace

Roster::Roster(async::Clock& clock, const std::vector<std::string>& addresses, Ways ways)
    : clock_(clock), ways_(std::move(ways)) {
  for (const std::string& address : addresses) {
    if (std::ranges::count(addresses_, address) == 0) addresses_.push_back(address);
  }
}

Roster::Roster(async::Clock& clock, Dialer dialer)
    : clock_(clock),
      addresses_{"the controller"},
      ways_{.dialer_for = [dialer = std::move(dialer)](const std::string&) { return dialer; }} {}

Task<std::unique_ptr<Channel>> Roster::dial() {
  if (!has_several()) co_return co_await dial_current();
  std::vector<std::string> failures;
  while (failures.size() < addresses_.size()) {
    auto channel = co_await async::attempt(
        async::within(clock_, time_to_reach_one_of_several, dial_current()));
    if (channel.ok() && channel.value()) co_return std::move(*channel.value());
    failures.push_back(channel.ok() ? current() + " does not answer" : channel.error().message());
    pass_over_current();
  }
  throw Error(ErrorKind::disconnected, "no controller answers:\n  {}", join(failures, "\n  "));
}

Task<std::unique_ptr<Channel>> Roster::dial_current() const {
  const Dialer dialer = ways_.dialer_for(current());
  co_return co_await dialer();
}

Task<void> Roster::log_in(Caller& controller, wire::Login login) {
  const auto enter = [&]() -> Task<wire::Welcome> {
    if (!has_several()) co_return co_await controller.call(wire::login, login);
    const auto answer = co_await async::within(clock_, time_to_enter_one_of_several,
                                               controller.call(wire::login, login));
    if (answer) co_return *answer;
    throw Error(ErrorKind::disconnected, "the controller at {} does not answer the login",
                current());
  };
  auto outcome = co_await async::attempt(enter());
  if (!outcome.ok()) pass_over_current();
  const wire::Welcome& welcome = outcome.value();

  may_have_peers_ = welcome.peers.has_value();
  if (welcome.peers) learn(*welcome.peers);
  if (welcome.redirect.empty()) co_return;
  const std::string owner = as_reached(welcome.redirect);
  std::erase(addresses_, owner);
  addresses_.insert(addresses_.begin(), owner);
  throw Error(ErrorKind::disconnected, "the model is with the controller at {}", owner);
}

Task<void> Roster::stay_in_touch(Caller& controller) {
  if (!may_have_peers_) co_await async::forever();
  Duration pause = shortest_pause_between_questions;
  const auto ask = [&]() -> Task<void> {
    const wire::Peers peers = co_await controller.call(wire::peers, {});
    learn(peers.addresses);
    pause = std::max(Duration(peers.pause_ms), shortest_pause_between_questions);
  };
  for (;;) {
    co_await clock_.sleep(pause);
    co_await async::race(ask(), has_several() ? until_silence_is_too_long() : async::forever());
  }
}

Task<void> Roster::until_silence_is_too_long() {
  // A second at a time, so that a pause of this process itself, as at a prompt, counts as one.
  for (int second = 0; second < most_seconds_of_silence; ++second) co_await clock_.sleep(1s);
  const std::string silent = current();
  pass_over_current();
  throw Error(ErrorKind::disconnected, "the controller at {} has fallen silent", silent);
}

/// One that is not named is kept, since it may be the only one to come back.
void Roster::learn(const std::vector<std::string>& addresses) {
  bool is_news = false;
  for (const std::string& given : addresses) {
    const std::string address = as_reached(given);
    if (address == current()) continue;
    if (std::erase(addresses_, address) == 0) is_news = true;
    addresses_.insert(addresses_.begin() + 1, address);
    if (addresses_.size() > most_addresses) addresses_.pop_back();
  }
  if (is_news && ways_.keep) ways_.keep(addresses_);
}

void Roster::pass_over_current() {
  std::ranges::rotate(addresses_, addresses_.begin() + 1);
}

std::string Roster::as_reached(const std::string& address) const {
  return ways_.as_reached ? ways_.as_reached(address) : address;
}

}  // namespace drover::api
