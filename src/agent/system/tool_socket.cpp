#include "agent/system/tool_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "async/descriptors.hpp"
#include "async/semaphore.hpp"
#include "async/worker.hpp"
#include "base/digest.hpp"
#include "wire/envelope.hpp"

namespace drover::agent {
namespace {

constexpr const char* address_variable = "JUJU_AGENT_SOCKET_ADDRESS";
constexpr std::size_t largest_tool_call = std::size_t{8} * 1024 * 1024;

struct ToolRequest {
  std::string secret;
  ToolCall call;
};
DROVER_FIELDS(ToolRequest, secret, call)

/// Binds or connects a new socket. The name's "@" stands for the NUL that makes it abstract.
Descriptor abstract_socket(const std::string& name, int flags,
                           int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(address.sun_path, sizeof address.sun_path);
  address.sun_path[0] = '\0';
  Descriptor descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!descriptor || attach(descriptor.get(), reinterpret_cast<const sockaddr*>(&address),
                            offsetof(sockaddr_un, sun_path) + length) != 0) {
    throw errno_error("use the hook's socket, which closes when the hook ends");
  }
  return descriptor;
}

Task<std::string> read_tool_request(int connection) {
  std::string bytes;
  while (bytes.size() <= largest_tool_call) {
    co_await async::readable(connection);
    const std::string more = read_some(connection);
    if (more.empty()) co_return bytes;
    bytes += more;
  }
  throw Error(ErrorKind::limit, "the call is too large");
}

}  // namespace

ToolSocket::ToolSocket(Random& random)
    : name_("@drover-" + random.token()),
      secret_(random.token()),
      socket_(abstract_socket(name_, SOCK_NONBLOCK, bind)) {
  if (listen(socket_.get(), SOMAXCONN) != 0) throw errno_error("listen for hook tools");
}

Environment ToolSocket::variables() const {
  return {{context_variable, secret_},
          {address_variable, name_},
          {"JUJU_AGENT_SOCKET_NETWORK", "unix"}};
}

Task<void> ToolSocket::serve(ToolHandler handler) {
  async::Semaphore one_at_a_time(1);
  const auto result_for = [&](int connection) -> Task<Json> {
    auto request = decode<ToolRequest>(co_await read_tool_request(connection));
    if (!secrets_equal(request.secret, secret_)) {
      throw Error(ErrorKind::denied, "{} is not that of the running hook", context_variable);
    }
    const async::Semaphore::Permit turn = co_await one_at_a_time.acquire();
    co_return co_await handler(std::move(request.call));
  };
  const auto answer = [&](Descriptor connection) -> Task<void> {
    auto result = co_await async::attempt(result_for(connection.get()));
    const auto reply = result.ok() ? wire::ItemResult{.result = std::move(result.value())}
                                   : wire::ItemResult{.error = wire::Fault::of(result.error())};
    co_await async::attempt(async::send_all(connection.get(), encode(reply)));  // It may have gone.
  };

  async::Worker calls;
  const auto accept_calls = [&]() -> Task<void> {
    for (;;) {
      co_await async::readable(socket_.get());
      Descriptor connection(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection && errno != EAGAIN) throw errno_error("accept a hook tool's call");
      if (connection) calls.spawn(answer(std::move(connection)));
    }
  };
  co_await calls.run(accept_calls());
}

Json call_agent(const ToolCall& call) {
  Environment environment = current_environment();
  if (environment[address_variable].empty()) {
    throw Error(ErrorKind::refused, "{} works only inside a hook", call.tool)
        .with_hint("`drover exec --unit UNIT -- {} ...` runs it as in one", call.tool);
  }
  const std::string request = encode(ToolRequest{environment[context_variable], call});
  if (request.size() > largest_tool_call) {
    throw Error(ErrorKind::limit, "a hook tool takes at most {} MB",
                largest_tool_call / 1024 / 1024);
  }
  if (valid_utf8(request) != request) {
    throw Error(ErrorKind::invalid, "{} takes only text in UTF-8", call.tool)
        .with_hint("encode other data, with base64 for instance");
  }
  const Descriptor connection = abstract_socket(environment[address_variable], 0, connect);
  write_all(connection.get(), request);
  shutdown(connection.get(), SHUT_WR);
  const std::string answer = read_to_end(connection.get());
  if (answer.empty()) throw Error(ErrorKind::disconnected, "the hook has ended");
  auto reply = decode<wire::ItemResult>(answer);
  if (reply.error) throw reply.error->error();
  return std::move(reply.result);
}

}  // namespace drover::agent
