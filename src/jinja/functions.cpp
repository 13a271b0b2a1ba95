#include "jinja/functions.hpp"

#include <algorithm>

#include "jinja/objects.hpp"

namespace drover::jinja {

namespace {

Value as_seen_by(Sees sees, const Value& argument) {
  if (sees == Sees::vaults) return argument;
  if (sees == Sees::plain) return resolve_fully(argument);
  if (sees == Sees::undefined) return settle(argument, {.keeps_undefined = true});
  return sees == Sees::lazily ? resolve_defined(argument) : resolve(argument);
}

}  // namespace

void Call::bind_into(const Parameter* parameters, Value* values, std::size_t count) const {
  if (positional.size() > count) {
    throw Error(ErrorKind::invalid, "{}() takes at most {} arguments, but {} were given", name,
                count, positional.size());
  }
  for (const auto& [keyword, value] : keywords) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < count; ++index) names.emplace_back(parameters[index].name);
    const std::string given = text_of(keyword);
    if (std::ranges::find(names, given) != names.end()) continue;
    throw Error(ErrorKind::invalid, "{}() got an unexpected keyword argument '{}'", name, given)
        .with_nearest(given, names);
  }
  for (std::size_t index = 0; index < count; ++index) {
    const Parameter& parameter = parameters[index];
    const Value* named = keywords.find(parameter.name);
    if (index < positional.size()) {
      if (named) {
        throw Error(ErrorKind::invalid, "{}() got multiple values for argument '{}'", name,
                    parameter.name);
      }
      values[index] = positional[index];
    } else if (named || parameter.fallback) {
      values[index] = named ? *named : *parameter.fallback;
    } else {
      throw Error(ErrorKind::invalid, "{}() is missing its argument '{}'", name, parameter.name);
    }
  }
}

Functions merge_tables(std::initializer_list<Functions> strongest_first) {
  Functions merged;
  for (const Functions& table : strongest_first) merged.insert(table.begin(), table.end());
  return merged;
}

Value invoke(const Function& function, Call call) {
  const bool accepts_undefined =
      function.sees == Sees::undefined || function.sees == Sees::anything;
  try {
    for (Value& argument : call.positional) {
      // The common `missing | int | default(1)` costs no exception.
      const auto* missing = argument.object_of<Undefined>();
      if (missing && !missing->is_blank() && !accepts_undefined) return argument;
      argument = as_seen_by(function.sees, argument);
    }
    for (const auto& [keyword, argument] : Dict(call.keywords)) {
      call.keywords.set(keyword, as_seen_by(function.sees, argument));
    }
    return resolve(function.run(call));
  } catch (const UndefinedError& error) {
    return undefined_by(error);
  }
}

}  // namespace drover::jinja
