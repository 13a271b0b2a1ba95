#include "modules/packages/installed.hpp"

#include "base/text.hpp"
#include "modules/debian/apt_cache.hpp"
#include "modules/debian/stanzas.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {

data::List rpm_package_facts(std::string_view listing) {
  data::List packages;
  for (const std::string& line : bare_lines(listing)) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() != 5) continue;
    const std::optional<long long> epoch = parse_integer(fields[3]);
    packages.emplace_back(data::Dict{{"name", fields[0]},
                                     {"version", fields[1]},
                                     {"release", fields[2]},
                                     {"epoch", epoch ? data::Value(*epoch) : data::Value()},
                                     {"arch", fields[4] == "(none)" ? data::Value() : fields[4]},
                                     {"source", "rpm"}});
  }
  return packages;
}

data::List apk_package_facts(std::string_view database) {
  data::List packages;
  for_each_stanza(database, [&](const Stanza& package) {
    if (package["P"].empty()) return;
    const std::string_view version = package["V"];  // "1.2.3-r0"
    const std::size_t dash = version.rfind('-');
    packages.emplace_back(
        data::Dict{{"name", package["P"]},
                   {"version", version.substr(0, dash)},
                   {"release", dash == version.npos ? data::Value() : version.substr(dash + 1)},
                   {"source", "apk"}});
  });
  return packages;
}

data::List apt_package_facts(data::List& warnings) {
  require_usual_dpkg_database();
  const DpkgStatus status;
  std::map<std::string, std::string> origins;
  try {
    origins = ask_apt_origins(status);
  } catch (const Error& error) {
    warnings.emplace_back("the packages' origins are left empty: " + error.message());
  }
  data::List packages;
  for (const auto& [name, package] : status.packages()) {
    if (!package.is_unpacked()) continue;
    packages.emplace_back(data::Dict{{"name", name},
                                     {"version", package.version},
                                     {"arch", package.architecture},
                                     {"category", package.section},
                                     {"origin", origins[name]},
                                     {"source", "apt"}});
  }
  return packages;
}

}  // namespace drover::modules
