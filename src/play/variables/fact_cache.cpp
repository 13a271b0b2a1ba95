#include "play/variables/fact_cache.hpp"

#include <algorithm>

#include "data/formats.hpp"
#include "play/assignment/results.hpp"

namespace drover::play {
namespace {

fs::path fact_cache_file(const settings::Settings& settings, std::string host) {
  // `add_host` may take a name from a host, which must not lead out of the folder.
  std::ranges::replace(host, '/', '%');
  return settings.fact_cache_folder / (settings.fact_cache_prefix + host);
}

/// Ansible stores whatever a host said, and leaves names out only when it reads them.
data::Dict without_reserved_facts(const data::Dict& stored) {
  constexpr const char* note_of_ansible = "_ansible_facts_gathered";
  data::Dict result{{"ansible_facts", stored}};
  tasks::drop_reserved_facts(result, [](const std::string& /*warning*/) {});
  data::Dict facts = result.get("ansible_facts").as_dict();
  if (const data::Value* note = stored.find(note_of_ansible)) facts.set(note_of_ansible, *note);
  return facts;
}

}  // namespace

data::Dict load_cached_facts(const settings::Settings& settings, const std::string& host,
                             const data::Warn& warn) {
  if (settings.fact_cache != "jsonfile") return {};
  const fs::path file = fact_cache_file(settings, host);
  if (!fs::is_regular_file(file)) return {};
  const std::chrono::seconds lifetime(settings.fact_cache_seconds);
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file);
  if (lifetime.count() > 0 && age > lifetime) return {};
  try {
    return without_reserved_facts(data::read_json(read_file(file)).as_dict());
  } catch (const Error& error) {
    warn(fmt::format("the cached facts in {} are not used: {}", file.string(), error.message()));
    return {};
  }
}

void save_cached_facts(const settings::Settings& settings, const std::string& host,
                       const data::Dict& facts) {
  if (settings.fact_cache != "jsonfile") return;
  const fs::path file = fact_cache_file(settings, host);
  if (facts.empty()) {
    fs::remove(file);
    return;
  }
  fs::create_directories(settings.fact_cache_folder);
  replace_file(file, data::write_json(facts, {.indent = 4}));
}

}  // namespace drover::play
