#include "jinja/restraint.hpp"

#include <algorithm>

#include "data/collections.hpp"
#include "jinja/functions.hpp"

namespace drover::jinja {
namespace {

thread_local int living_restraints = 0;
thread_local int living_seclusions = 0;

/// A list of the harmless, so that a new lookup is withheld until someone has thought about it.
bool is_harmless_lookup(std::string_view name) {
  constexpr std::array rearranging{"dict",     "indexed_items", "items",    "list",     "nested",
                                   "sequence", "subelements",   "together", "varnames", "vars"};
  constexpr std::array reading{"config",        "csvfile",     "env",    "file",
                               "fileglob",      "first_found", "ini",    "inventory_hostnames",
                               "random_choice", "template",    "unvault"};
  name = data::without_core_collection(name);
  return std::ranges::find(rearranging, name) != rearranging.end() ||
         (living_seclusions == 0 && std::ranges::find(reading, name) != reading.end());
}

}  // namespace

Restraint::Restraint() {
  ++living_restraints;
}

Restraint::~Restraint() {
  --living_restraints;
}

Seclusion::Seclusion() {
  ++living_seclusions;
}

Seclusion::~Seclusion() {
  --living_seclusions;
}

void Restraint::permit_lookup(std::string_view name, bool is_built_in) {
  if (living_restraints == 0 || (is_built_in && is_harmless_lookup(name))) return;
  throw Error(ErrorKind::refused, "the lookup '{}' is not run, since it may have side effects",
              name);
}

}  // namespace drover::jinja
