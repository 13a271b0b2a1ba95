#pragma once

// A model's security groups: one that all its machines share, and one for each machine.

#include "provider/ec2/api.hpp"
#include "provider/ec2/ownership.hpp"
#include "provider/ec2/rules.hpp"

namespace drover::provider::ec2 {

struct Group {
  std::string id;
  Owner owner;
  Rules rules;
};

/// One machine's; or, for an owner with no tag, all of the model's.
Task<std::vector<Group>> list_groups(Api& api, Owner owner);

/// Makes it unless it is there, and returns once EC2 lists it.
Task<Group> ensure_group(Api& api, Owner owner, std::string vpc);

/// Changes what differs, and returns once EC2 shows the wanted rules. Rules that are to go do so
/// even if the new ones are refused.
Task<void> correct_rules(Api& api, Group group, Rules wanted);

/// False while something still uses it.
Task<bool> delete_group(Api& api, std::string id);

}  // namespace drover::provider::ec2
