#pragma once

#include "provider/ec2/groups.hpp"
#include "provider/ec2/model_folder.hpp"
#include "provider/ec2/servers.hpp"
#include "provider/shared_folder.hpp"

namespace drover::provider::ec2 {

/// One model's instances and groups in EC2, whose answers may lag behind what it has done.
///
/// A machine's group is made before its instance and deleted after it. So the group stands for a
/// machine that is half made, and EC2's refusal to delete it tells of an instance that no list
/// shows.
class Estate {
 public:
  Estate(async::Clock& clock, Settings settings, ModelFolder folder, SharedFolder& shared,
         std::string model_uuid);

  /// The machine's one instance, running and with the address that SSH needs.
  Task<Server> launch(Tag tag, wire::Constraints constraints);

  /// Starts it if it is stopped, and then gives it as `launch` does.
  Task<Server> awaken(std::string id);

  /// Throws `not_found` unless it is this model's, and is not terminated or on its way there.
  Task<Server> living(std::string id);

  Task<bool> has_ended(std::string id);
  Task<std::vector<Instance>> instances();
  Task<void> admit(std::string id, Firewall firewall);

  /// Terminates the instance, and deletes its machine's group.
  Task<void> remove(std::string id);
  Task<void> remove_all();

  /// Asks EC2 once, and from then on `known_types` has them.
  Task<void> learn_types();
  const std::vector<InstanceType>& known_types() const { return types_; }

  /// Empty if it has none now.
  std::string ssh_address(const Server& server) const;

 private:
  Account account() const;
  Task<ModelPlace> settle();
  Task<void> confirm_place();
  Task<std::string> ensure_model_group(std::string vpc);
  Task<Order> prepare_order(Owner owner, wire::Constraints constraints, std::string vpc);
  Task<std::string> place_order(Order order, std::vector<Server> earlier);
  Task<Server> await_running(std::string id);
  Task<std::optional<Server>> look_up(std::string id);
  bool is_recent(const std::optional<Launch>& launch) const;
  Task<std::optional<Tag>> tag_of(std::string id);
  Task<void> terminate_all(Owner owner);
  Task<void> clear_away(Owner owner);
  Task<async::Semaphore::Permit> turn_for(const Tag& tag);

  async::Clock& clock_;
  Settings settings_;
  ModelFolder folder_;
  SharedFolder& shared_;  ///< The same folder.
  Owner model_;
  Api api_;
  std::vector<InstanceType> types_;

  /// By machine. The empty tag's is for what they all share.
  std::map<std::string, async::Semaphore> turns_;
};

}  // namespace drover::provider::ec2
