#pragma once

// The tags that mark an instance or a security group as a model's.

#include "provider/ec2/query.hpp"
#include "provider/provider.hpp"

namespace drover::provider::ec2 {

struct Owner {
  std::string model;  ///< Its UUID. Empty for what is not drover's.
  Tag tag;            ///< Empty for what all of the model's machines share.

  bool operator==(const Owner&) const = default;
};

Owner owner_of(pugi::xml_node resource);
Tags tags_for(const Owner& owner);

/// They find one machine's resources; or, for an owner with no tag, all of the model's.
Filters filters_for(const Owner& owner);

/// What those filters mean. Nothing is touched on their word alone, since they take wildcards.
bool covers(const Owner& wanted, const Owner& found);

/// "3-1a2b3c4d": the machine's number, and enough to tell two that had the same.
std::string short_name(const Tag& tag);

/// The name of the owner's security group.
std::string resource_name(const Owner& owner);

}  // namespace drover::provider::ec2
