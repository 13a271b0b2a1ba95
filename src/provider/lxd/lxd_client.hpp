#pragma once

#include <optional>

#include "base/codec.hpp"
#include "provider/lxd/lxd_settings.hpp"

namespace drover::provider {

/// LXD's REST API, in one project. Paths start with "/1.0". `doing` completes "LXD cannot ...".
///
/// Errors say what the user can do in their message, since a machine's status shows no hint. None
/// is `not_found`, which callers of a provider take to mean that the instance is gone.
class LxdClient {
 public:
  explicit LxdClient(LxdSettings settings);

  const LxdSettings& settings() const { return settings_; }

  Task<Json> get(std::string doing, std::string path);

  /// Nothing only if LXD itself says that there is no such thing.
  Task<std::optional<Json>> find(std::string doing, std::string path);

  /// Waits for the background operation, if the call starts one, and gives its metadata. LXD goes
  /// on with an operation whose caller is cancelled.
  Task<Json> change(std::string doing, std::string method, std::string path, Json body = nullptr);

  /// For bodies that are not JSON. The request's `url` is a path.
  Task<std::string> transfer(std::string doing, async::HttpRequest request);

  /// Waits until LXD is not making, starting, stopping or deleting an instance whose name starts
  /// with `prefix`, whoever asked it to and however that ends.
  Task<void> await_quiet(std::string prefix);

 private:
  struct Answer;
  struct Operation;

  Task<async::HttpResponse> send(async::HttpRequest request);
  Task<Answer> ask(async::HttpRequest request);
  Task<std::optional<Operation>> await_operation(std::string id);
  Answer read_answer(const async::HttpResponse& response) const;
  Error unreachable(const Error& cause) const;
  Error refusal(const std::string& doing, int code, const std::string& reason) const;

  LxdSettings settings_;
  async::HttpClient http_;
};

std::string lxd_instance_path(const std::string& name);

}  // namespace drover::provider
