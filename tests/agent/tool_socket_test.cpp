#include "agent/system/tool_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "async/descriptors.hpp"
#include "async/loop.hpp"
#include "async/worker.hpp"
#include "support/expect.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;

class HooksSocket : public testing::Test {
 protected:
  HooksSocket() {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  }

  void TearDown() override {
    for (const auto& [name, value] : variables) unsetenv(name.c_str());
  }

  /// The socket answers each call with its tool's name.
  void serve_while(const std::function<void()>& tools) {
    const auto answer = [this](ToolCall call) -> Task<Json> {
      ++answered;
      co_return Json(call.tool);
    };
    loop.run(async::race(listening->serve(answer), async::off_loop(tools)));
  }

  /// A connection on which `bytes` have been sent.
  Descriptor connection_with(const std::string& bytes) const {
    const std::string& name = variables.at("JUJU_AGENT_SOCKET_ADDRESS");
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(&address.sun_path[1], name.size() - 1, 1);
    Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(connect(made.get(), reinterpret_cast<const sockaddr*>(&address),
                      offsetof(sockaddr_un, sun_path) + name.size()),
              0);
    write_all(made.get(), bytes);
    return made;
  }

  static std::string answer_on(const Descriptor& connection) {
    shutdown(connection.get(), SHUT_WR);
    return read_to_end(connection.get());
  }

  async::Loop loop;
  SecureRandom random;
  std::optional<ToolSocket> listening{random};
  Environment variables = listening->variables();
  std::string first_line = listening->secret() + "\n";
  int answered = 0;
};

TEST_F(HooksSocket, AnswersOnlyItsOwnTokenAndOnlyUntilTheHookEnds) {
  const std::string own = listening->secret();
  const std::string of_another_hook = ToolSocket(random).secret();
  serve_while([&] {
    EXPECT_EQ(call_agent({.tool = "is-leader"}), "is-leader");
    for (const std::string& wrong : {of_another_hook, own.substr(1), own + "0", std::string()}) {
      setenv(context_variable, wrong.c_str(), 1);
      const ToolCall large{.tool = "juju-log", .operands = {std::string(500'000, 'x')}};
      EXPECT_EQ(test::error_of([&] { call_agent(large); }).kind(), ErrorKind::denied);
    }
  });
  EXPECT_EQ(answered, 1);
  EXPECT_THAT(own, testing::SizeIs(32));

  setenv(context_variable, own.c_str(), 1);
  listening.reset();
  EXPECT_THAT(test::error_of([] { call_agent({.tool = "is-leader"}); }).message(),
              HasSubstr("closes when the hook ends"));
}

TEST_F(HooksSocket, RefusesACallThatIsTooLarge) {
  serve_while([&] {
    EXPECT_THAT(answer_on(connection_with(first_line + std::string(9 << 20, ' '))),
                HasSubstr("at most 8 MB"));
  });
}

TEST_F(HooksSocket, TurnsTheOldestStrangersAwayAndServesTheHook) {
  serve_while([&] {
    const Descriptor slow_tool = connection_with(first_line);
    call_agent({.tool = "is-leader"});
    std::vector<Descriptor> strangers;
    while (strangers.size() < 260) strangers.push_back(connection_with(""));
    EXPECT_EQ(read_to_end(strangers.front().get()), "");
    EXPECT_EQ(call_agent({.tool = "is-leader"}), "is-leader");
    write_all(slow_tool.get(), R"({"tool": "config-get"})");
    EXPECT_THAT(answer_on(slow_tool), HasSubstr("config-get"));
  });
}

TEST_F(HooksSocket, LetsMoreToolsThanItTakesAtOnceWaitTheirTurn) {
  std::vector<Descriptor> tools;
  while (tools.size() < 300) tools.push_back(connection_with(first_line + "{}"));
  const auto open_files = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  serve_while([&] {
    for (const Descriptor& tool : tools) {
      EXPECT_LT(open_files(), 500);
      answer_on(tool);
    }
  });
  EXPECT_EQ(answered, 300);
}

}  // namespace
}  // namespace drover::agent
