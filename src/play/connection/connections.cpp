#include "play/connection/connections.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <set>

#include "async/worker.hpp"
#include "modules/catalog.hpp"
#include "play/connection/dialer.hpp"
#include "remote/cleanup.hpp"

namespace drover::play {
namespace {

using Exchange = HelperSession::Exchange;
using AnswerKind = modules::Answer::Kind;

/// Chunks of a download on their way at a time: enough to fill a slow link, and little memory.
constexpr std::size_t chunks_in_flight = 8;

/// Together they are more than ssh's own window of 2 MB, so ssh never waits for the next.
constexpr std::size_t upload_size = std::size_t{1024} * 1024;
constexpr std::size_t uploads_in_flight = 4;

bool call_needs_agent(const modules::Call& call) {
  const modules::Module* module = modules::find_module(call.module);
  if (module == nullptr || module->needs_agent == nullptr) return false;
  data::Dict arguments = call.arguments;
  arguments.erase("_async_dir");
  try {
    return module->needs_agent(modules::Arguments(call.module, module->spec, arguments));
  } catch (const Error&) {
    return false;  // The helper refuses these arguments just as well.
  }
}

/// The helper ends a call at its timeout. This is for a helper that does not.
Task<std::vector<data::Dict>> run_calls_in_time(async::Clock& clock,
                                                std::shared_ptr<HelperSession> session,
                                                const modules::Request& request,
                                                const CallListener* listener) {
  std::chrono::seconds limit = 10s;
  for (const modules::Call& call : request.calls) {
    if (call.timeout_seconds == 0) co_return co_await run_calls(session, request, listener);
    limit += std::chrono::seconds(call.timeout_seconds) + 1s;
  }
  auto results = co_await async::within(clock, limit, run_calls(session, request, listener));
  if (results) co_return std::move(*results);
  throw Error(ErrorKind::timed_out, "the host gave no answer in {} s, past the task's timeout",
              limit.count());
}

/// A helper or an agent, started when it is first needed and again after it was lost.
class LazySession {
 public:
  using Start = std::function<Task<std::shared_ptr<HelperSession>>()>;

  LazySession(async::Worker& tasks, Start start) : tasks_(tasks), start_(std::move(start)) {}

  Task<std::shared_ptr<HelperSession>> get() {
    open();
    const std::shared_ptr<Opening> opening = opening_;
    while (!opening->outcome) co_await opening->ended.wait();
    opening->is_told = true;
    co_return opening->outcome->value();
  }

  void open() {
    if (opening_ && !opening_->is_spent()) return;
    opening_ = std::make_shared<Opening>();
    tasks_.spawn(keep_open(opening_));
  }

  void close() {
    if (!opening_ || !opening_->outcome) return;
    if (opening_->outcome->ok()) opening_->outcome->value()->close();
    opening_.reset();
  }

 private:
  /// One try at starting it. Its failure is kept until some task has been told of it.
  struct Opening {
    std::optional<Outcome<std::shared_ptr<HelperSession>>> outcome;
    bool is_told = false;
    async::Signal ended;

    bool is_spent() { return outcome && (outcome->ok() ? outcome->value()->is_lost() : is_told); }
  };

  Task<void> keep_open(std::shared_ptr<Opening> opening) {
    opening->outcome = co_await async::attempt(start_());
    opening->ended.notify();
    if (opening->outcome->ok()) co_await opening->outcome->value()->run();
  }

  async::Worker& tasks_;
  Start start_;
  std::shared_ptr<Opening> opening_;
};

/// One user on one host: a helper, and behind it an agent for the calls that need one.
class HostLink final : public Remote {
 public:
  /// With `become`, `first` is the link through which this one starts.
  HostLink(Dialer& dialer, async::Worker& tasks, Route route, std::optional<Become> become,
           std::shared_ptr<HostLink> first)
      : dialer_(dialer),
        route_(std::move(route)),
        become_(std::move(become)),
        first_(std::move(first)),
        helper_(tasks, [this] { return start_helper(); }),
        agent_(tasks, [this] { return start_agent(); }) {}

  Task<std::vector<data::Dict>> run(modules::Request request,
                                    const CallListener* listener) override {
    const std::shared_ptr<HelperSession> helper = co_await helper_.get();
    // The agent has every module, so a loop stays one request.
    std::shared_ptr<HelperSession> runner = helper;
    if (!dialer_.helper_is_agent() && std::ranges::any_of(request.calls, call_needs_agent))
      runner = co_await agent_.get();
    std::vector<data::Dict> results =
        co_await run_calls_in_time(dialer_.clock(), runner, request, listener);
    discard_uploads_of(request, *helper);
    co_return results;
  }

  Task<std::string> upload(std::function<std::string()> content, std::string folder) override {
    const std::shared_ptr<HelperSession> helper = co_await helper_.get();
    const std::int64_t file = next_upload_++;
    std::list<Exchange> unanswered;
    std::string path;
    for (bool has_more = true; has_more || !unanswered.empty();) {
      if (has_more && unanswered.size() < uploads_in_flight) {
        std::string chunk;
        chunk.reserve(upload_size);
        while (has_more && chunk.size() < upload_size) {
          const std::string piece = content();
          chunk += piece;
          has_more = !piece.empty();
        }
        unanswered.emplace_back(helper, data::Dict{{"op", "append"},
                                                   {"file", file},
                                                   {"folder", folder},
                                                   {"last", !has_more},
                                                   {"data", std::move(chunk)}});
      } else {
        path = (co_await unanswered.front().next()).expect(AnswerKind::path).text;
        unanswered.pop_front();
      }
    }
    uploads_.insert(path);
    co_return path;
  }

  Task<void> download(std::string path, std::function<void(std::string_view)> sink) override {
    const std::shared_ptr<HelperSession> helper = co_await helper_.get();
    std::list<Exchange> unanswered;
    std::size_t received = 0;
    for (std::size_t ahead = 1;;) {
      while (unanswered.size() < ahead) {
        const std::size_t offset = received + unanswered.size() * modules::file_chunk_size;
        unanswered.emplace_back(helper,
                                data::Dict{{"op", "read"}, {"path", path}, {"offset", offset}});
      }
      const std::string chunk = (co_await unanswered.front().next()).expect(AnswerKind::data).text;
      unanswered.pop_front();
      if (chunk.empty()) co_return;
      sink(chunk);
      received += chunk.size();

      // A short chunk need not be the last, as in /proc, but it leaves later offsets wrong.
      const bool is_full = chunk.size() == modules::file_chunk_size;
      if (!is_full) unanswered.clear();
      ahead = is_full ? chunks_in_flight : 1;
    }
  }

  Task<int> run_raw(std::string command, async::Streams streams) override {
    return dialer_.run_raw(route_, become_, std::move(command), std::move(streams));
  }

  void open() { helper_.open(); }

  void close() {
    agent_.close();
    helper_.close();
  }

 private:
  /// An upload serves one call. Kept until the run's end, they could fill the host's disk.
  void discard_uploads_of(const modules::Request& request, HelperSession& helper) {
    if (uploads_.empty()) return;
    for (const modules::Call& call : request.calls) {
      const data::Value source = call.arguments.get("src");
      if (source.is_string() && uploads_.erase(source.as_string()) > 0) {
        helper.tell({{"op", "discard"}, {"path", source}});
      }
    }
  }

  Task<std::shared_ptr<HelperSession>> start_helper() {
    if (!become_) co_return co_await dialer_.start_helper(route_);
    co_return co_await dialer_.start_helper_as(*become_, route_, co_await first_->helper_.get());
  }

  Task<std::shared_ptr<HelperSession>> start_agent() {
    co_return co_await dialer_.start_agent(route_, co_await helper_.get());
  }

  Dialer& dialer_;
  Route route_;
  std::optional<Become> become_;
  std::shared_ptr<HostLink> first_;

  LazySession helper_;
  LazySession agent_;
  std::int64_t next_upload_ = 0;
  std::set<std::string> uploads_;
};

/// A connection takes five descriptors, and the usual limit is 1024.
void allow_many_connections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(65536, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct Connections::State {
  using Key = std::pair<Route, std::optional<Become>>;

  State(async::Clock& clock, const RunReach& given) : reach(given), dialer(clock, given) {}

  std::shared_ptr<HostLink> link(const Route& route, const std::optional<Become>& become) {
    const auto found = links.find({route, become});
    if (found != links.end()) return found->second;
    check_connection_type(route.type);
    if (become) as_other_user(*become, "", "");  // It throws for a method that is unknown.
    auto made = std::make_shared<HostLink>(dialer, tasks, route, become,
                                           become ? link(route, std::nullopt) : nullptr);
    return links[{route, become}] = made;
  }

  std::shared_ptr<WindowsRemote> windows_link(const Route& route) {
    if (!reach.winrm) {
      throw Error(ErrorKind::not_supported, "the connection type 'winrm' is not supported here");
    }
    const auto found = windows_links.find(route);
    if (found != windows_links.end()) return found->second;
    return windows_links[route] = reach.winrm(*route.winrm);
  }

  /// Those of one host, or all.
  Task<void> close_windows_links(std::optional<std::string> host) {
    std::vector<Task<void>> closings;
    for (const auto& [route, known] : windows_links)
      if (!host || route.host == *host) closings.push_back(known->close());
    if (!closings.empty()) co_await async::run_all(std::move(closings));
  }

  const RunReach& reach;
  Dialer dialer;
  async::Worker tasks;
  std::map<Key, std::shared_ptr<HostLink>> links;
  std::map<Route, std::shared_ptr<WindowsRemote>> windows_links;
};

Connections::Connections(async::Clock& clock, const RunReach& reach)
    : state_(std::make_unique<State>(clock, reach)) {
  allow_many_connections();
}

Connections::~Connections() = default;

Task<void> Connections::run(Task<void> body) {
  const auto close_shells = [this] { return state_->close_windows_links(std::nullopt); };
  co_await remote::cleaning_up_on_failure(state_->tasks.run(std::move(body)), close_shells);
  co_await close_shells();
}

std::shared_ptr<Remote> Connections::to(const Route& route, const std::optional<Become>& become) {
  if (state_->reach.is_confined && !is_local_route(route)) {
    throw Error(ErrorKind::not_supported,
                "cannot reach '{}' over {}: a role runs only on its own machine", route.host,
                route.type)
        .with_hint("pass what the other host needs through a relation");
  }
  if (route.winrm) return state_->windows_link(route);
  return state_->link(route, become);
}

void Connections::show_commands(std::function<Task<void>(std::string line)> show) {
  state_->dialer.show_commands(std::move(show));
}

void Connections::open_ahead(const Route& route) {
  if (state_->reach.is_confined) return;
  // A local helper starts in a millisecond, and many a local play never needs one.
  if (!is_local_route(route) && !route.winrm) state_->link(route, std::nullopt)->open();
}

Task<void> Connections::reset(std::string host) {
  auto link = state_->links.lower_bound({Route{.host = host, .type = ""}, std::nullopt});
  for (; link != state_->links.end() && link->first.first.host == host; ++link) {
    link->second->close();
  }
  co_await state_->close_windows_links(host);
}

}  // namespace drover::play
