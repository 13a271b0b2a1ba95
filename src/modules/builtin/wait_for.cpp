#include <algorithm>
#include <thread>

#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/system/host_names.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/sockets.hpp"

namespace drover::modules {
namespace {

/// What `wait_for` waits for.
class AwaitedCondition {
 public:
  AwaitedCondition(Context& context, Deadline deadline)
      : context_(context), args_(context.args), deadline_(deadline) {
    if (!args_.text("search_regex").empty()) {
      regex_.emplace(args_.text("search_regex"), data::RegexFlags{.multiline = true});
    }
  }

  bool holds() {
    if (args_.text("state") == "drained") {
      return !has_connections(addresses(args_.text("host")), port(),
                              args_.texts("active_connection_states"), excluded_addresses());
    }
    const bool is_there = args_.has("path") ? file_is_there() : port_is_there();
    return is_there == awaits_presence();
  }

  std::string timeout_message() const {
    if (args_.has("msg")) return args_.text("msg");
    const bool is_file = args_.has("path");
    std::string subject =
        is_file ? args_.text("path") : fmt::format("{}:{}", args_.text("host"), port());
    if (args_.text("state") == "drained") {
      subject += " to drain";
    } else if (!awaits_presence()) {
      subject += is_file ? " to be absent." : " to stop.";
    } else if (regex_) {
      subject = fmt::format("search string {} in {}", args_.text("search_regex"), subject);
    } else if (is_file) {
      subject = "file " + subject;
    }
    return "Timeout when waiting for " + subject;
  }

 private:
  int port() const { return static_cast<int>(args_.integer("port")); }

  bool awaits_presence() const {
    return args_.text("state") == "started" || args_.text("state") == "present";
  }

  std::vector<std::string> addresses(const std::string& host) const {
    return addresses_of(host, static_cast<int>(args_.integer("connect_timeout")));
  }

  std::vector<std::string> excluded_addresses() const {
    std::vector<std::string> all;
    for (const std::string& host : args_.texts("exclude_hosts")) {
      std::ranges::copy(addresses(host), std::back_inserter(all));
    }
    return all;
  }

  bool matches(std::string_view text) {
    const std::optional<data::RegexMatch> match = regex_ ? regex_->search(text) : std::nullopt;
    if (!match) return false;
    data::List groups;
    for (const auto& group : match->groups) groups.push_back(group ? *group : data::Value());
    data::Dict named;
    for (const auto& [name, index] : regex_->group_names()) named.set(name, groups.at(index));
    groups.erase(groups.begin());
    context_.result.update({{"match_groups", groups}, {"match_groupdict", named}});
    return true;
  }

  bool file_is_there() {
    const std::string& path = args_.text("path");
    if (!path_exists(path)) {
      if (errno == ENOENT || !awaits_presence()) return false;
      throw errno_error("look at " + path);
    }
    return !regex_ || matches(read_if_possible(path));
  }

  bool port_is_there() {
    for (const std::string& address : addresses(args_.text("host"))) {
      // The last look before the deadline still needs time for an answer.
      const Deadline patience = std::min(deadline_in(args_.integer("connect_timeout")),
                                         std::max(deadline_, deadline_in(1)));
      const Descriptor socket = connect_to_port(address, port(), patience);
      if (!socket) continue;
      if (!regex_ || !awaits_presence()) return true;
      std::string heard;
      while (receive_more(socket, heard, deadline_)) {
        if (matches(heard)) return true;
      }
      return false;
    }
    return false;
  }

  Context& context_;
  const Arguments& args_;
  Deadline deadline_;
  std::optional<data::Regex> regex_;
};

void check_wait_arguments(const Arguments& args) {
  constexpr int highest_port = 65535;
  const std::string& state = args.text("state");
  if (args.has("path") && (state == "stopped" || state == "drained")) {
    throw Error(ErrorKind::invalid, "state={} is for a port, not for a path", state);
  }
  if (state == "drained" && !args.has("port")) {
    throw Error(ErrorKind::invalid, "state=drained needs a port");
  }
  if (args.has("exclude_hosts") && state != "drained") {
    throw Error(ErrorKind::invalid, "exclude_hosts should only be with state=drained");
  }
  if (args.integer("port") < 0 || args.integer("port") > highest_port) {
    throw Error(ErrorKind::invalid, "there is no port {}", args.integer("port"));
  }
}

void run_wait_for(Context& context) {
  const Arguments& args = context.args;
  check_wait_arguments(args);
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1);
  };
  const Deadline deadline = deadline_in(args.integer("timeout"));
  AwaitedCondition condition(context, deadline);
  context.result = {{"match_groups", data::List()}, {"match_groupdict", data::Dict()}};

  std::this_thread::sleep_until(deadline_in(args.integer("delay")));
  if (!args.has("path") && args.integer("port") == 0) {
    std::this_thread::sleep_until(deadline_in(args.integer("timeout")));
  } else {
    while (!condition.holds()) {
      if (milliseconds_until(deadline) == 0) {
        context.result = {{"elapsed", elapsed()}};
        throw Error(ErrorKind::timed_out, "{}", condition.timeout_message());
      }
      std::this_thread::sleep_until(std::min(deadline, deadline_in(args.integer("sleep"))));
    }
  }
  for (const char* name : {"state", "port", "search_regex", "path"}) {
    context.result.set(name, args.value(name));
  }
  context.result.set("elapsed", elapsed());
}

}  // namespace

Module wait_for_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "host", .fallback = "127.0.0.1"},
      {.name = "port", .type = integer},
      {.name = "path", .type = path},
      {.name = "search_regex"},
      {.name = "state",
       .fallback = "started",
       .choices = {"absent", "drained", "present", "started", "stopped"}},
      {.name = "timeout", .type = integer, .fallback = 300},
      {.name = "connect_timeout", .type = integer, .fallback = 5},
      {.name = "delay", .type = integer},
      {.name = "sleep", .type = integer, .fallback = 1},
      {.name = "active_connection_states",
       .type = list,
       .fallback = "ESTABLISHED,FIN_WAIT1,FIN_WAIT2,SYN_RECV,SYN_SENT,TIME_WAIT",
       .choices = tcp_state_names(),
       .elements = string},
      {.name = "exclude_hosts", .type = list, .elements = string},
      {.name = "msg"}};
  return {.spec = {.options = std::move(options), .exclusive = {{"path", "port"}}},
          .run = run_wait_for,
          .supports_check_mode = false};
}

}  // namespace drover::modules
