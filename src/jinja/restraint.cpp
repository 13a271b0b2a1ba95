#include "jinja/restraint.hpp"

#include <algorithm>

#include "jinja/functions.hpp"

namespace drover::jinja {
namespace {

thread_local int living_restraints = 0;

/// A list of the harmless, so that a new lookup is withheld until someone has thought about it.
bool is_harmless_lookup(std::string_view name) {
  constexpr std::array harmless{
      "config",      "csvfile",     "dict",          "env",           "file",
      "fileglob",    "first_found", "indexed_items", "ini",           "inventory_hostnames",
      "items",       "list",        "nested",        "random_choice", "sequence",
      "subelements", "template",    "together",      "unvault",       "varnames",
      "vars"};
  for (const std::string_view collection : {"ansible.builtin.", "ansible.legacy."}) {
    if (name.starts_with(collection)) name.remove_prefix(collection.size());
  }
  return std::ranges::find(harmless, name) != harmless.end();
}

}  // namespace

Restraint::Restraint() {
  ++living_restraints;
}

Restraint::~Restraint() {
  --living_restraints;
}

void Restraint::permit_lookup(std::string_view name, bool is_built_in) {
  if (living_restraints == 0 || (is_built_in && is_harmless_lookup(name))) return;
  throw Error(ErrorKind::refused, "the lookup '{}' is not run, since it may have side effects",
              name);
}

}  // namespace drover::jinja
