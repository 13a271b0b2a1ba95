#include "provider/lxd/lxd_client.hpp"

#include <unistd.h>

#include <array>
#include <set>

namespace drover::provider {

/// Newer LXDs send some errors under the HTTP status 200, so only the body counts.
struct LxdClient::Answer {
  std::string type;  ///< "sync", "async" or "error".
  std::string error;
  int error_code = 0;
  Json metadata;

  BOOST_DESCRIBE_CLASS(Answer, (), (type, error, error_code, metadata), (), ())
};

struct LxdClient::Operation {
  std::string id;
  std::string description;
  int status_code = 0;
  std::string err;
  JsonObject metadata;
  std::map<std::string, std::vector<std::string>> resources;

  bool has_ended() const { return status_code >= 200; }
  bool has_succeeded() const { return status_code == 200; }

  /// The path of the instance that it works on. Newer LXDs have moved that into the metadata.
  std::string subject() const {
    if (const Json* url = metadata.if_contains("entity_url")) return from_json<std::string>(*url);
    const auto paths = resources.find("instances");
    return paths == resources.end() || paths->second.empty() ? "" : paths->second.front();
  }

  BOOST_DESCRIBE_CLASS(Operation, (), (id, description, status_code, err, metadata, resources), (),
                       ())
};

namespace {

/// Go writes an empty list or map as null.
Json without_go_nulls(const Json& value) {
  if (value.is_array()) {
    JsonArray items;
    for (const Json& item : value.get_array()) items.push_back(without_go_nulls(item));
    return items;
  }
  if (!value.is_object()) return value;
  JsonObject fields;
  for (const auto& field : value.get_object()) {
    if (!field.value().is_null()) fields[field.key()] = without_go_nulls(field.value());
  }
  return fields;
}

/// LXD has no codes for these, only its words.
struct KnownLxdRefusal {
  const char* words;
  ErrorKind kind;
  const char* advice;
};

constexpr const char* lxd_space_advice = "make room in LXD's storage pool (`lxc storage list`)";

constexpr std::array<KnownLxdRefusal, 6> known_lxd_refusals{{
    {"reached maximum", ErrorKind::limit,
     "raise the project's limit (`lxc project edit`), or remove other instances"},
    {"either directly or via a profile", ErrorKind::limit,
     "the project has a limit on that, so give the machine a constraint for it"},
    {"out of disk space", ErrorKind::limit, lxd_space_advice},
    {"no space left", ErrorKind::limit, lxd_space_advice},
    {"quota exceeded", ErrorKind::limit, lxd_space_advice},
    {"proxy devices are forbidden", ErrorKind::refused,
     "set restricted.devices.proxy=allow on the project, or bootstrap with `--listen IP:PORT` at "
     "an address that containers reach"},
}};

}  // namespace

LxdClient::LxdClient(LxdSettings settings)
    : settings_(std::move(settings)), http_(settings_.http) {}

Task<Json> LxdClient::get(std::string doing, std::string path) {
  const Answer answer = co_await ask({.url = path});
  if (answer.type == "error") throw refusal(doing, answer.error_code, answer.error);
  co_return answer.metadata;
}

Task<std::optional<Json>> LxdClient::find(std::string doing, std::string path) {
  const Answer answer = co_await ask({.url = path});
  if (answer.error_code == 404) co_return std::nullopt;
  if (answer.type == "error") throw refusal(doing, answer.error_code, answer.error);
  co_return std::make_optional(answer.metadata);
}

Task<Json> LxdClient::change(std::string doing, std::string method, std::string path, Json body) {
  const Answer answer = co_await ask({.method = method,
                                      .url = path,
                                      .headers = {{"Content-Type", "application/json"}},
                                      .body = body.is_null() ? "" : dump_json(body),
                                      .may_repeat = false});
  if (answer.type == "error") throw refusal(doing, answer.error_code, answer.error);
  if (answer.type != "async") co_return answer.metadata;

  const auto operation = co_await await_operation(from_json<Operation>(answer.metadata).id);
  if (!operation) {
    throw Error(ErrorKind::disconnected, "LXD lost track of the request to {}", doing);
  }
  if (!operation->has_succeeded()) throw refusal(doing, operation->status_code, operation->err);
  co_return operation->metadata;
}

Task<std::string> LxdClient::transfer(std::string doing, async::HttpRequest request) {
  request.timeout = 5min;
  request.may_repeat = request.method == "GET";
  async::HttpResponse response = co_await send(std::move(request));
  if (response.status != 200) throw refusal(doing, response.status, read_answer(response).error);
  co_return std::move(response.body);
}

Task<void> LxdClient::await_quiet(std::string prefix) {
  static const std::set<std::string> awaited{"Creating instance", "Starting instance",
                                             "Restarting instance", "Stopping instance",
                                             "Deleting instance"};
  const auto by_status = from_json<std::map<std::string, std::vector<Operation>>>(
      co_await get("list its operations", "/1.0/operations?recursion=1"));
  for (const auto& [status, operations] : by_status) {
    for (const Operation& operation : operations) {
      if (operation.has_ended() || !awaited.contains(operation.description)) continue;
      if (!operation.subject().starts_with(lxd_instance_path(prefix))) continue;
      co_await await_operation(operation.id);
    }
  }
}

/// Gives nothing for an operation that LXD has forgotten: at a restart, or seconds after its end.
Task<std::optional<LxdClient::Operation>> LxdClient::await_operation(std::string id) {
  const std::string path = "/1.0/operations/" + async::percent_encoded(id);
  for (;;) {
    // A download may take any time. Short waits show a server that has gone silent.
    const Answer waited = co_await ask({.url = path + "/wait?timeout=30"});
    // Newer LXDs answer with an error both when the time is up and when the operation has failed.
    std::optional<Json> found = std::make_optional(waited.metadata);
    if (waited.type == "error") found = co_await find("follow an operation", path);
    if (!found) co_return std::nullopt;
    const auto operation = from_json<Operation>(*found);
    if (operation.has_ended()) co_return operation;
  }
}

Task<async::HttpResponse> LxdClient::send(async::HttpRequest request) {
  const char separator = request.url.find('?') == std::string::npos ? '?' : '&';
  request.url = fmt::format("{}{}{}project={}", settings_.url, request.url, separator,
                            async::percent_encoded(settings_.project));
  auto outcome = co_await async::attempt(http_.send(std::move(request)));
  if (!outcome.ok()) throw unreachable(outcome.error());
  co_return std::move(outcome.value());
}

Task<LxdClient::Answer> LxdClient::ask(async::HttpRequest request) {
  co_return read_answer(co_await send(std::move(request)));
}

LxdClient::Answer LxdClient::read_answer(const async::HttpResponse& response) const {
  const Error foreign(ErrorKind::failed, "what answers at {} is not LXD (HTTP status {})",
                      settings_.is_on_this_host() ? settings_.http.unix_socket : settings_.url,
                      response.status);
  Answer answer;
  try {
    answer = from_json<Answer>(without_go_nulls(parse_json(response.body)));
  } catch (const Error&) {
    throw Error(foreign);
  }
  if (answer.type != "sync" && answer.type != "async" && answer.type != "error") {
    throw Error(foreign);
  }
  return answer;
}

Error LxdClient::unreachable(const Error& cause) const {
  if (cause.kind() == ErrorKind::denied) {
    return {cause.kind(),
            "{}; give that LXD's server.crt as the provider option 'server-cert', or its "
            "authority's certificate as 'ca-cert'",
            cause.message()};
  }
  if (!settings_.is_on_this_host() || cause.kind() != ErrorKind::disconnected) return cause;

  // libcurl does not tell why a socket cannot be used.
  const std::string& socket = settings_.http.unix_socket;
  if (access(socket.c_str(), W_OK) != 0 && errno == EACCES) {
    return {
        ErrorKind::denied,
        "this user may not use LXD's socket {}; add the user to the group lxd, and log in again",
        socket};
  }
  return {cause.kind(), "LXD does not answer at {}; see that it is running", socket};
}

Error LxdClient::refusal(const std::string& doing, int code, const std::string& reason) const {
  const std::string said = fmt::format("LXD cannot {}: {}", doing, trim(reason));
  const std::string lowered = to_lower(reason);
  for (const auto& [words, kind, advice] : known_lxd_refusals) {
    if (lowered.find(words) != std::string::npos) return {kind, "{}; {}", said, advice};
  }
  if (code != 403 || settings_.is_on_this_host()) return {ErrorKind::failed, "{}", said};
  return {ErrorKind::denied,
          "{}; on LXD's host, `lxc config trust add` must have been given {} for the project {}",
          said, settings_.http.client_certificate_file, settings_.project};
}

std::string lxd_instance_path(const std::string& name) {
  return "/1.0/instances/" + async::percent_encoded(name);
}

}  // namespace drover::provider
