#include "playbook/selection.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::playbook {
namespace {

bool share_any(const Names& tags, const Names& others) {
  return std::ranges::find_first_of(tags, others) != tags.end();
}

bool is_named(const TaskSpec& task, const std::string& pattern) {
  if (task.is_implicit) return false;
  return std::ranges::any_of(Names{task.title(), with_role_name(task, task.title())},
                             [&](const std::string& name) {
                               return name == pattern || data::matches_glob(name, pattern);
                             });
}

/// Drops what comes before the named task, and tells whether that was found.
bool cut_before(Steps& steps, const std::string& pattern) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (const auto* block = std::get_if<std::shared_ptr<const Block>>(&*step)) {
      auto rest = starting_at(**block, pattern);
      if (!rest) continue;
      *step = std::move(rest);
    } else if (!is_named(*std::get<std::shared_ptr<const TaskSpec>>(*step), pattern)) {
      continue;
    }
    steps.erase(steps.begin(), step);
    return true;
  }
  steps.clear();
  return false;
}

}  // namespace

bool is_selected(const Names& tags, const Names& wanted, const Names& skipped) {
  static const Names untagged{"untagged"};
  const Names& own = tags.empty() ? untagged : tags;
  const bool is_tagged = own != untagged;
  const bool is_always = is_among("always", own);

  if (is_among("all", skipped)) return is_always && !is_among("always", skipped);
  if (share_any(own, skipped) || (is_tagged && is_among("tagged", skipped))) return false;
  if (is_always || share_any(own, wanted)) return true;
  if (is_among("never", own)) return false;
  return wanted.empty() || is_among("all", wanted) || (is_tagged && is_among("tagged", wanted));
}

void add_tags(const data::Value& value, Names& tags) {
  if (value.is_list()) {
    for (const data::Value& item : value.as_list()) {
      if (item.is_list()) {
        add_tags(item, tags);
      } else {
        tags.push_back(data::to_str(item));
      }
    }
  } else if (value.is_dict()) {
    throw placed(Error(ErrorKind::invalid, "'tags' must be a list or a string"), value);
  } else if (!value.is_none()) {
    for (const std::string& tag : split(data::to_str(value), ',')) tags.push_back(trim(tag));
  }
  std::ranges::sort(tags);
  tags.erase(std::ranges::unique(tags).begin(), tags.end());
}

std::shared_ptr<const Block> starting_at(const Block& block, const std::string& pattern) {
  Block rest = block;
  if (!cut_before(rest.body, pattern) && !cut_before(rest.always, pattern)) return nullptr;
  return std::make_shared<const Block>(std::move(rest));
}

void for_each_task(const Block& block, const std::function<void(const TaskSpec&)>& visit) {
  for (const Steps* steps : {&block.body, &block.always}) {
    for (const Step& step : *steps) {
      if (const auto* inner = std::get_if<std::shared_ptr<const Block>>(&step)) {
        for_each_task(**inner, visit);
      } else {
        visit(*std::get<std::shared_ptr<const TaskSpec>>(step));
      }
    }
  }
}

std::string with_role_name(const TaskSpec& task, const std::string& name) {
  return task.role ? task.role->role->full_name() + " : " + name : name;
}

}  // namespace drover::playbook
