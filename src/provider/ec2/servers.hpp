#pragma once

// EC2's instances. They are servers here, since `Instance` is what every provider gives.

#include "provider/ec2/api.hpp"
#include "provider/ec2/offers.hpp"
#include "provider/ec2/ownership.hpp"

namespace drover::provider::ec2 {

struct Server {
  std::string id;
  Owner owner;
  std::string state;   ///< pending, running, stopping, stopped, shutting-down or terminated.
  std::string reason;  ///< For that state, if EC2 gives one.
  std::string client_token;
  wire::Addresses addresses;  ///< Either may be empty.

  bool has_ended() const { return state == "terminated"; }
  bool is_doomed() const { return has_ended() || state == "shutting-down"; }
};

/// One machine's; or, for an owner with no tag, all of the model's. EC2 lists terminated ones for
/// up to an hour.
Task<std::vector<Server>> list_servers(Api& api, Owner owner);

/// Whoever owns it.
Task<std::optional<Server>> find_server(Api& api, std::string id);

struct Order {
  Owner owner;
  std::string client_token;
  Image image;
  std::string type;
  std::int64_t root_size = 0;  ///< In GiB.
  std::vector<std::string> groups;
  std::string public_key;
};

/// Gives the instance that has the order's client token, new or not. Throws `already_exists` if
/// the token went with another order. Of one that is long gone, only the state is known.
Task<Server> run_server(Api& api, const Settings& settings, Order order);

// For these, an instance that EC2 does not know yet, or no longer, is no error.
Task<void> start_server(Api& api, std::string id);
Task<void> terminate_server(Api& api, std::string id);

}  // namespace drover::provider::ec2
