#pragma once

#include "async/semaphore.hpp"
#include "base/random.hpp"
#include "play/connection/greeting.hpp"
#include "play/connection/helper_program.hpp"
#include "play/connection/helper_session.hpp"

namespace drover::play {

/// Throws `not_supported`, listing the known ones, for another type of connection.
void check_connection_type(std::string_view name);

/// By any of its names. Another collection's `local` is another plugin.
bool is_local_connection(const data::Value& name);

/// Checks the route's type first.
bool is_local_route(const Route& route);

/// Starts helpers and raw commands on hosts, with Ansible's timeouts and retries.
class Dialer {
 public:
  Dialer(async::Clock& clock, const RunReach& reach);

  async::Clock& clock() const { return clock_; }

  /// If so, a helper has every module, and `start_agent` is not needed.
  bool helper_is_agent() const { return reach_.is_confined; }

  /// Throws an error that `lacks_helper` for a host on which none can run.
  Task<std::shared_ptr<HelperSession>> start_helper(Route route);

  /// One more helper, through the first.
  Task<std::shared_ptr<HelperSession>> start_helper_as(Become become, Route route,
                                                       std::shared_ptr<HelperSession> first);

  /// `drover-agent` as a helper that can also download and unpack, through this one and as its
  /// user.
  Task<std::shared_ptr<HelperSession>> start_agent(Route route,
                                                   std::shared_ptr<HelperSession> helper);

  Task<int> run_raw(Route route, std::optional<Become> become, std::string command,
                    async::Streams streams);

  void show_commands(std::function<Task<void>(std::string)> show) { show_ = std::move(show); }

 private:
  /// A shell that has printed its first marked line.
  struct Opened {
    std::unique_ptr<remote::Conversation> shell;
    std::unique_ptr<Greeting> greeting;
    std::string line;
  };

  using Dial = std::function<std::unique_ptr<remote::Conversation>()>;

  /// The way to start shell text on the host. A helper may clean up after its conversation.
  Dial dial_for(const Route& route, const std::string& script, bool is_helper);
  Dial dial_for_local_helper(const Route& route);
  Task<Opened> open(const Route& route, Dial dial, std::optional<Become> become);
  Task<Opened> greet(const Route& route, std::unique_ptr<remote::Conversation> shell,
                     std::optional<Become> become);
  Task<std::shared_ptr<HelperSession>> finish_bootstrap(HelperProgram& program, Opened opened);
  Task<std::shared_ptr<HelperSession>> bootstrap_agent(const Route& route,
                                                       std::shared_ptr<HelperSession> helper);
  Task<void> announce(const Route& route, std::vector<std::string> words);
  Command command_on(const Route& route, const std::string& script) const;

  async::Clock& clock_;
  const RunReach& reach_;
  std::function<Task<void>(std::string)> show_;
  std::string mark_;
  HelperProgram helper_;
  HelperProgram agent_;
  remote::Farewells farewells_;
  std::map<Route, Error> without_helper_;  ///< So that no task logs in only to learn it again.

  // A handshake takes this host's CPU, so too many at once would only run into their timeouts.
  // A jump host turns connections away once ten are starting, unless it was told otherwise.
  async::Semaphore handshakes_{100};
  async::Semaphore handshakes_through_jump_{8};

  // The agent goes through the helper, so each sending holds its own copy until the host has it.
  async::Semaphore agent_sendings_{16};
};

}  // namespace drover::play
