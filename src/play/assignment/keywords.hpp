#pragma once

#include "jinja/templar.hpp"
#include "modules/arguments.hpp"
#include "playbook/task.hpp"

namespace drover::play::tasks {

/// A task's keywords, evaluated for one host and item.
class Keywords {
 public:
  Keywords(const playbook::TaskSpec& task, const jinja::Templar& templar)
      : task_(task), templar_(templar) {}

  /// The nearest scope's that is not `omit`. None if there is none.
  data::Value value(std::string_view name, modules::OptionType type) const;

  bool flag(std::string_view name, bool fallback) const;
  std::string text(std::string_view name, const std::string& fallback = "") const;
  std::optional<int> integer(std::string_view name) const;

  /// The host of `delegate_to`, or nothing.
  std::string delegate() const;

  /// For `until` and its like. They are not evaluated.
  data::List conditions(std::string_view name) const;

  /// One of `loop_control`'s. None if it is not given.
  data::Value loop_control(std::string_view name, modules::OptionType type) const;

  std::vector<std::string> handlers_to_notify() const;
  data::Dict environment() const;

  using Means = std::function<bool(const std::string& key)>;
  /// What `module_defaults` holds for the action, over what it holds for other keys that mean it,
  /// such as a group's.
  data::Dict defaults_for(const std::string& action, const Means& means_it_too = {}) const;

 private:
  const playbook::TaskSpec& task_;
  const jinja::Templar& templar_;
};

/// For where `no_log` cannot be evaluated: a template counts as true.
bool may_have_no_log(const playbook::TaskSpec& task, bool fallback);

/// Converts an evaluated keyword or variable. `written` gives the place for an error.
data::Value convert_setting(std::string_view name, const data::Value& value,
                            modules::OptionType type, const data::Value& written);

/// Without "ansible.builtin.", "ansible.legacy." or the collection of a native module.
std::string short_plugin_name(const std::string& name);

/// The first condition that does not hold, if any.
std::optional<data::Value> first_false(const jinja::Templar& templar, const data::List& conditions);

}  // namespace drover::play::tasks
