#include "agent/system/tool_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "api/porch.hpp"
#include "async/descriptors.hpp"
#include "async/semaphore.hpp"
#include "async/worker.hpp"
#include "base/digest.hpp"
#include "wire/envelope.hpp"

namespace drover::agent {
namespace {

constexpr const char* address_variable = "JUJU_AGENT_SOCKET_ADDRESS";
constexpr std::size_t largest_tool_call = std::size_t{8} * 1024 * 1024;

/// Any process of the machine can connect, so one that has not shown the secret gets no memory.
constexpr std::size_t most_tool_strangers = 256;

/// Further ones wait in the socket's backlog.
constexpr std::size_t most_tool_calls = 128;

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

/// Up to the end, or until there are more than `enough`.
Task<std::string> read_from_tool(int connection, std::string bytes, std::size_t enough) {
  while (bytes.size() <= enough) {
    co_await async::readable(connection);
    const std::string more = read_some(connection);
    if (more.empty()) break;
    bytes += more;
  }
  co_return bytes;
}

/// Closing with bytes unread would reset the connection, and the tool would not learn why.
Task<void> pass_over_rest(int connection) {
  do {
    co_await async::readable(connection);
  } while (!read_some(connection).empty());
}

Error tool_call_too_large() {
  return {ErrorKind::limit, "a hook tool takes at most {} MB", largest_tool_call / 1024 / 1024};
}

/// A request is the secret, a newline, and the call as JSON.
class ToolServer {
 public:
  ToolServer(const std::string& secret, ToolHandler handler)
      : first_line_(secret + '\n'), handler_(std::move(handler)) {}

  Task<void> run(int socket) { return connections_.run(accept_calls(socket)); }

 private:
  Task<void> accept_calls(int socket) {
    for (;;) {
      while (calls_ >= most_tool_calls) co_await call_ended_.wait();
      co_await async::readable(socket);
      Descriptor connection(accept4(socket, nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection && errno != EAGAIN) throw errno_error("accept a hook tool's call");
      if (connection) connections_.spawn(attend(std::move(connection)));
    }
  }

  Task<void> attend(Descriptor connection) {
    async::Worker work;
    api::Porch::Place place = porch_.enter([&work] { work.stop(); });
    co_await async::attempt(work.run(answer(connection.get(), place)));  // The tool may have gone.
  }

  Task<void> answer(int connection, api::Porch::Place& place) {
    auto result = co_await async::attempt(result_for(connection, place));
    const auto reply = result.ok() ? wire::ItemResult{.result = std::move(result.value())}
                                   : wire::ItemResult{.error = wire::Fault::of(result.error())};
    if (!result.ok()) co_await pass_over_rest(connection);
    co_await async::send_all(connection, encode(reply));
  }

  Task<Json> result_for(int connection, api::Porch::Place& place) {
    std::string bytes = co_await read_from_tool(connection, "", first_line_.size() - 1);
    if (!secrets_equal(bytes.substr(0, first_line_.size()), first_line_)) {
      throw Error(ErrorKind::denied, "{} is not that of the running hook", context_variable);
    }
    place.reset();
    ++calls_;
    const std::shared_ptr<void> ending(nullptr, [this](void*) {
      --calls_;
      call_ended_.notify();
    });

    bytes.erase(0, first_line_.size());
    bytes = co_await read_from_tool(connection, std::move(bytes), largest_tool_call);
    if (bytes.size() > largest_tool_call) throw tool_call_too_large();
    const async::Semaphore::Permit turn = co_await one_at_a_time_.acquire();
    co_return co_await handler_(decode<ToolCall>(bytes));
  }

  std::string first_line_;
  ToolHandler handler_;
  api::Porch porch_{most_tool_strangers};
  std::size_t calls_ = 0;
  async::Signal call_ended_;
  async::Semaphore one_at_a_time_{1};
  async::Worker connections_;
};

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
  ToolServer server(secret_, std::move(handler));
  co_await server.run(socket_.get());
}

Json call_agent(const ToolCall& call) {
  Environment environment = current_environment();
  if (environment[address_variable].empty()) {
    throw Error(ErrorKind::refused, "{} works only inside a hook", call.tool)
        .with_hint("`drover exec --unit UNIT -- {} ...` runs it as in one", call.tool);
  }
  const std::string request = encode(call);
  if (request.size() > largest_tool_call) throw tool_call_too_large();
  if (valid_utf8(request) != request) {
    throw Error(ErrorKind::invalid, "{} takes only text in UTF-8", call.tool)
        .with_hint("encode other data, with base64 for instance");
  }
  const Descriptor connection = abstract_socket(environment[address_variable], 0, connect);
  write_all(connection.get(), environment[context_variable] + '\n' + request);
  shutdown(connection.get(), SHUT_WR);
  const std::string answer = read_to_end(connection.get());
  if (answer.empty()) throw Error(ErrorKind::disconnected, "the hook has ended");
  auto reply = decode<wire::ItemResult>(answer);
  if (reply.error) throw reply.error->error();
  return std::move(reply.result);
}

}  // namespace drover::agent
