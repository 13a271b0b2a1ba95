#include "role/running/memory.hpp"

#include "base/random.hpp"
#include "role/running/tools.hpp"

namespace drover::role {
namespace {

constexpr const char* ledger_key = "role";
constexpr const char* notes_file = "role-notes.json";

}  // namespace

Ledger Ledger::read() {
  const Json text = agent::call_agent({.tool = "state-get", .operands = {ledger_key}});
  return text.is_string() && !text.get_string().empty() ? decode<Ledger>(text.get_string())
                                                        : Ledger();
}

void Ledger::commit() const {
  agent::call_agent({.tool = "state-set", .settings = {{ledger_key, encode(*this)}}});
}

Notes Notes::read(const fs::path& unit_folder) {
  const fs::path file = unit_folder / notes_file;
  return fs::exists(file) ? decode<Notes>(read_file(file)) : Notes{.salt = SecureRandom().token()};
}

void Notes::save(const fs::path& unit_folder) const {
  replace_file(unit_folder / notes_file, encode(*this));
}

}  // namespace drover::role
