#include "jinja/catalog.hpp"

#include "base/text.hpp"
#include "data/collections.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/lookups/looking.hpp"
#include "jinja/objects.hpp"
#include "jinja/restraint.hpp"

namespace drover::jinja {
namespace {

const Function* find_in_table(const Functions& table, std::string_view name) {
  const auto found = table.find(data::without_core_collection(name));
  return found == table.end() ? nullptr : &found->second;
}

Error no_such_function(const Functions& table, std::string_view name, const char* noun,
                       const std::string& remedy = "") {
  const std::string short_name(name.substr(name.rfind('.') + 1));
  Error error(remedy.empty() ? ErrorKind::invalid : ErrorKind::not_supported, "No {} named '{}'.",
              noun, name);
  if (const auto nearest = closest_match(short_name, keys_of(table))) {
    return std::move(error).with_hint("did you mean '{}'?{}", *nearest,
                                      remedy.empty() ? "" : " If not, " + remedy);
  }
  return remedy.empty() ? error : std::move(error).with_hint("{}", remedy);
}

const Function& require_in_table(const Functions& table, std::string_view name, const char* noun) {
  if (const Function* found = find_in_table(table, name)) return *found;
  throw no_such_function(table, name, noun);
}

const Functions& every_filter() {
  static const Functions table =
      merge_tables({ansible_filters(), builtins::text_filters(), builtins::layout_filters(),
                    builtins::sequence_filters(), builtins::value_filters()});
  return table;
}

const Functions& every_test() {
  static const Functions table = merge_tables({ansible_tests(), builtins::tests()});
  return table;
}

std::pair<const Functions&, const char*> table_and_noun(PluginKind kind) {
  if (kind == PluginKind::filter) return {every_filter(), "filter"};
  if (kind == PluginKind::test) return {every_test(), "test"};
  return {lookups(), "lookup"};
}

}  // namespace

Value Call::filter(std::string_view other, List arguments, Dict named) const {
  const Function& function = require_in_table(every_filter(), other, "filter");
  return invoke(function, {templar, other, std::move(arguments), std::move(named)});
}

bool Call::test(std::string_view other, List arguments, Dict named) const {
  const Function& function = require_in_table(every_test(), other, "test");
  return truth_of(invoke(function, {templar, other, std::move(arguments), std::move(named)}));
}

const Function* find_filter(std::string_view name) {
  return find_in_table(every_filter(), name);
}

const Function* find_test(std::string_view name) {
  return find_in_table(every_test(), name);
}

const Function* find_function(Engine& engine, PluginKind kind, std::string_view name) {
  const Function* built_in = find_in_table(table_and_noun(kind).first, name);
  Plugins* plugins = engine.options().plugins;
  const Function* plugin = plugins ? plugins->find(kind, name, built_in != nullptr) : nullptr;
  return plugin ? plugin : built_in;
}

const Function& function_named(Engine& engine, PluginKind kind, std::string_view name) {
  if (const Function* found = find_function(engine, kind, name)) return *found;
  const auto [table, noun] = table_and_noun(kind);
  Plugins* plugins = engine.options().plugins;
  throw no_such_function(table, name, noun, plugins ? plugins->remedy_for(kind, name) : "");
}

bool has_lookup(const std::string& lookup) {
  return find_in_table(lookups(), lookup) != nullptr;
}

List run_lookup(const Templar& templar, std::string_view name, List terms, Dict keywords) {
  return run_lookup({templar, name, std::move(terms), std::move(keywords)}, nullptr);
}

List run_lookup(Call call, const Function* variant) {
  const Templar& templar = call.templar;
  const Function& lookup = function_named(templar.engine(), PluginKind::lookup, call.name);
  const bool is_built_in = &lookup == find_in_table(lookups(), call.name);
  Restraint::permit_lookup(call.name, is_built_in);
  templar.engine().look_outside();
  if (!is_built_in || &lookup == find_in_table(lookups(), "pipe") ||
      &lookup == find_in_table(lookups(), "lines")) {
    refuse_while_looking(templar, call.name);
  }
  const Function& chosen = is_built_in && variant != nullptr ? *variant : lookup;
  return defined(invoke(chosen, std::move(call))).as_list();
}

}  // namespace drover::jinja
