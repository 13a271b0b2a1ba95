#include "cli/calls/secrets.hpp"

namespace drover::cli {

Task<wire::SecretInfo> find_secret(Connection& model, std::string name) {
  std::vector<std::string> names;
  for (wire::SecretInfo& secret : co_await model.call(wire::client::secrets, {})) {
    const bool is_named = secret.owner.empty();
    if (secret.id == wire::secret_id_in(name) || (is_named && secret.label == name))
      co_return std::move(secret);
    if (is_named) names.push_back(secret.label);
  }
  throw Error(ErrorKind::not_found, "secret '{}' not found", name).with_nearest(name, names);
}

}  // namespace drover::cli
