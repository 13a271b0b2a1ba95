#pragma once

// Filters, tests and lookups, by name.

#include "jinja/plugins.hpp"

namespace drover::jinja {

/// The built-in ones, with or without a collection's name. Null if there is none.
const Function* find_filter(std::string_view name);
const Function* find_test(std::string_view name);

/// A built-in one, or else one of the engine's plugins. Null if there is neither.
const Function* find_function(Engine& engine, PluginKind kind, std::string_view name);

/// The same, but it throws, naming the nearest or what to install.
const Function& function_named(Engine& engine, PluginKind kind, std::string_view name);

/// A `variant` runs in the place of the built-in lookup, under the same guards. A plugin of that
/// name still comes first.
List run_lookup(Call call, const Function* variant);

}  // namespace drover::jinja
