#include "provider/local/forwards.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

struct Forward {
  int id = 0;
  wire::Protocol proto = wire::Protocol::tcp;
  int host_port = 0;
};
DROVER_FIELDS(Forward, id, proto, host_port)

Descriptor connect_to_slirp(const MachineFolder& machine) {
  // A socket's path may have only 107 bytes, and the folder's may have more.
  const Descriptor folder = open_file(machine.path(), O_PATH);
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), slirp_socket_file)
      .copy(name.sun_path, sizeof name.sun_path - 1);

  Descriptor connection(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
  const timeval patience{.tv_sec = 30};
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (connect(connection.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) == 0) {
    return connection;
  }
  if (errno != ENOENT && errno != ECONNREFUSED) throw errno_error("reach slirp4netns");
  throw Error(ErrorKind::disconnected, "slirp4netns does not run");
}

JsonObject ask_slirp(const MachineFolder& machine, const char* command, JsonObject arguments) {
  const Descriptor connection = connect_to_slirp(machine);
  write_all(connection.get(), dump_json({{"execute", command}, {"arguments", arguments}}));
  shutdown(connection.get(), SHUT_WR);
  return decode<JsonObject>(read_to_end(connection.get()));
}

std::vector<Forward> list_forwards(const MachineFolder& machine) {
  const JsonObject answer = ask_slirp(machine, "list_hostfwd", {});
  // The manual puts the list under "return"; release 1.2 gives it bare.
  const JsonObject& list = answer.contains("return") ? answer.at("return").as_object() : answer;
  return from_json<std::vector<Forward>>(list.at("entries"));
}

void add_forward(const MachineFolder& machine, const wire::Addresses& addresses,
                 const wire::PortRange& port) {
  const JsonObject answer = ask_slirp(machine, "add_hostfwd",
                                      {{"proto", name_of(port.protocol)},
                                       {"host_addr", addresses.public_address},
                                       {"host_port", port.from},
                                       {"guest_addr", addresses.private_address},
                                       {"guest_port", port.from}});
  if (answer.contains("error")) {
    throw Error(ErrorKind::failed, "cannot listen on port {} of {}", wire::to_string(port),
                addresses.public_address)
        .with_hint("a program on this host may hold that port on every address; see `ss -lntup`");
  }
}

void remove_forward(const MachineFolder& machine, const Forward& forward) {
  const JsonObject answer = ask_slirp(machine, "remove_hostfwd", {{"id", forward.id}});
  if (answer.contains("error")) {
    throw Error(ErrorKind::failed, "cannot close port {}: slirp4netns says {}", forward.host_port,
                dump_json(answer));
  }
}

}  // namespace

wire::Ports single_ports(const wire::Ports& ranges) {
  wire::Ports ports;
  for (const wire::PortRange& range : ranges) {
    if (range.protocol == wire::Protocol::icmp) continue;
    for (int port = range.from; port <= range.to; ++port) {
      ports.insert({port, port, range.protocol});
      if (ports.size() <= most_forwards) continue;
      throw Error(ErrorKind::limit, "cannot expose {}: a local machine can expose {} ports",
                  wire::to_string(range), most_forwards);
    }
  }
  return ports;
}

void forward_exactly(const MachineFolder& machine, const wire::Ports& ranges) {
  wire::Ports missing = single_ports(ranges);
  const wire::Addresses addresses = machine.instance().addresses;
  try {
    for (const Forward& forward : list_forwards(machine)) {
      const bool wanted = missing.erase({forward.host_port, forward.host_port, forward.proto}) > 0;
      if (!wanted) remove_forward(machine, forward);
    }
    for (const wire::PortRange& port : missing) add_forward(machine, addresses, port);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::disconnected) throw;
  }
}

}  // namespace drover::provider
