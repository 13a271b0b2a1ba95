#include "provider/ec2/ownership.hpp"

#include "base/digest.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr const char* model_key = "drover-model";
constexpr const char* machine_key = "drover-machine";
constexpr const char* nonce_key = "drover-nonce";

}  // namespace

Owner owner_of(pugi::xml_node resource) {
  Tags tags = tags_of(resource);
  return {.model = tags[model_key],
          .tag = {.machine = tags[machine_key], .nonce = tags[nonce_key]}};
}

Tags tags_for(const Owner& owner) {
  Tags tags{{model_key, owner.model}, {"Name", resource_name(owner)}};
  if (owner.tag == Tag{}) return tags;
  tags[machine_key] = owner.tag.machine;
  tags[nonce_key] = owner.tag.nonce;
  return tags;
}

Filters filters_for(const Owner& owner) {
  Filters filters{{fmt::format("tag:{}", model_key), {owner.model}}};
  if (owner.tag != Tag{}) filters[fmt::format("tag:{}", machine_key)] = {owner.tag.machine};
  return filters;
}

bool covers(const Owner& wanted, const Owner& found) {
  return found.model == wanted.model && (wanted.tag == Tag{} || found.tag == wanted.tag);
}

std::string short_name(const Tag& tag) {
  return fmt::format("{}-{}", tag.machine, sha256(tag.nonce).substr(0, 8));
}

std::string resource_name(const Owner& owner) {
  if (owner.tag == Tag{}) return "drover-" + owner.model;
  return fmt::format("drover-{}-{}", owner.model, short_name(owner.tag));
}

}  // namespace drover::provider::ec2
