#pragma once

#include <functional>

#include "playbook/keywords.hpp"
#include "playbook/play.hpp"

namespace drover::playbook {

/// Whether `--tags` and `--skip-tags` let a task with these tags run. No `wanted` tags means "all".
bool is_selected(const Names& tags, const Names& wanted, const Names& skipped);

/// Adds the tags in an evaluated `tags` keyword: a list, or names with commas between them.
void add_tags(const data::Value& value, Names& tags);

/// The block from the first task whose name matches the glob, for `--start-at-task`. Null if none
/// does. Rescues and dynamic includes are not searched.
std::shared_ptr<const Block> starting_at(const Block& block, const std::string& pattern);

/// Visits the tasks that would run if none failed, in order.
void for_each_task(const Block& block, const std::function<void(const TaskSpec&)>& visit);

/// "web : Copy the page", if the task is in a role.
std::string with_role_name(const TaskSpec& task, const std::string& name);

}  // namespace drover::playbook
