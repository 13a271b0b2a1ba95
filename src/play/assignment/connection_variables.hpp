#pragma once

#include "play/assignment/keywords.hpp"

namespace drover::play::tasks {

/// Reads a connection variable that has several names. The first that is defined wins.
class ConnectionVariables {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit ConnectionVariables(const jinja::Templar& templar) : templar_(templar) {}

  data::Value value(Names names, modules::OptionType type) const {
    for (const std::string_view name : names) {
      const std::optional<data::Value> written = templar_.variables().find(name);
      if (!written) continue;
      const data::Value evaluated = templar_.evaluate(*written);
      if (evaluated.is_none() || jinja::is_omit(evaluated)) continue;
      return convert_setting(name, evaluated, type, *written);
    }
    return {};
  }

  std::optional<std::string> text(Names names) const {
    const data::Value found = value(names, modules::OptionType::string);
    return found.is_none() ? std::nullopt : std::optional(found.as_string());
  }

  std::optional<int> integer(Names names) const {
    const data::Value found = value(names, modules::OptionType::integer);
    return found.is_none() ? std::nullopt : std::optional(static_cast<int>(found.as_int()));
  }

  std::optional<bool> flag(Names names) const {
    const data::Value found = value(names, modules::OptionType::flag);
    return found.is_none() ? std::nullopt : std::optional(found.as_bool());
  }

  std::vector<std::string> all_names() const { return templar_.variables().names(); }

 private:
  const jinja::Templar& templar_;
};

}  // namespace drover::play::tasks
