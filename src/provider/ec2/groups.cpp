#include "provider/ec2/groups.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr const char* no_such_group = "InvalidGroup.NotFound";

Task<std::vector<Group>> groups_matching(Api& api, Owner owner, Filters filters) {
  std::vector<Group> groups;
  co_await api.list("DescribeSecurityGroups", with_filters({{"MaxResults", "1000"}}, filters),
                    "securityGroupInfo", [&](pugi::xml_node item) {
                      Group group{item.child_value("groupId"), owner_of(item), rules_in(item)};
                      if (covers(owner, group.owner)) groups.push_back(std::move(group));
                    });
  co_return groups;
}

Task<std::optional<Group>> find_group(Api& api, Owner owner) {
  Filters filters = filters_for(owner);
  filters["group-name"] = {resource_name(owner)};
  const std::vector<Group> groups = co_await groups_matching(api, owner, filters);
  if (groups.empty()) co_return std::nullopt;
  co_return groups.front();
}

// The refusals that these two pass over say that what was read is stale, so it is read again.

Task<void> authorize(Api& api, std::string group_id, Rules rules) {
  if (rules.empty()) co_return;
  check_rule_count(rules);
  co_await api.call("AuthorizeSecurityGroupIngress", parameters_for(group_id, rules),
                    {no_such_group, "InvalidPermission.Duplicate"});
}

Task<void> revoke(Api& api, std::string group_id, Rules rules) {
  if (rules.empty()) co_return;
  co_await api.call("RevokeSecurityGroupIngress", parameters_for(group_id, rules),
                    {no_such_group, "InvalidPermission.NotFound"});
}

Task<void> change_rules(Api& api, Group group, Rules wanted) {
  const Rules missing = without(wanted, group.rules);
  const Rules surplus = without(group.rules, wanted);
  // Adding comes first, so that whoever is admitted before and after is never shut out between.
  auto addition = co_await async::attempt(authorize(api, group.id, missing));
  co_await revoke(api, group.id, surplus);
  if (addition.failed_with(ErrorKind::limit) && !surplus.empty()) {
    co_await authorize(api, group.id, missing);
  } else {
    addition.value();
  }
}

}  // namespace

Task<std::vector<Group>> list_groups(Api& api, Owner owner) {
  return groups_matching(api, owner, filters_for(owner));
}

Task<Group> ensure_group(Api& api, Owner owner, std::string vpc) {
  std::optional<Group> group = co_await find_group(api, owner);
  if (group) co_return *group;

  // EC2 gives a name out once, so a repeat makes no second group.
  const Parameters parameters{{"GroupName", resource_name(owner)},
                              {"GroupDescription", "Kept by drover, which undoes other changes"},
                              {"VpcId", vpc}};
  co_await api.call("CreateSecurityGroup",
                    with_tags(parameters, {"security-group"}, tags_for(owner)),
                    {"InvalidGroup.Duplicate"});
  const auto is_listed = [&]() -> Task<bool> {
    group = co_await find_group(api, owner);
    co_return group.has_value();
  };
  if (co_await api.poll(longest_lag, is_listed)) co_return *group;
  throw Error(ErrorKind::timed_out,
              "EC2 does not list the security group {} with this model's tags: put them back, or "
              "delete it",
              resource_name(owner));
}

Task<void> correct_rules(Api& api, Group group, Rules wanted) {
  // Without seeing the change, the next one could start from the old rules, and miss these.
  const auto is_correct = [&]() -> Task<bool> {
    if (group.rules == wanted) co_return true;
    co_await change_rules(api, group, wanted);
    group = (co_await find_group(api, group.owner)).value_or(group);
    co_return group.rules == wanted;
  };
  if (co_await api.poll(1min, is_correct)) co_return;
  throw Error(ErrorKind::timed_out,
              "the security group {} does not show the rules that it was given: see whether "
              "something else changes them",
              group.id);
}

Task<bool> delete_group(Api& api, std::string id) {
  constexpr const char* in_use = "DependencyViolation";
  const Answer answer =
      co_await api.call("DeleteSecurityGroup", {{"GroupId", id}}, {no_such_group, in_use});
  co_return answer.refusal != in_use;
}

}  // namespace drover::provider::ec2
