#pragma once

#include "data/value.hpp"

namespace drover::modules {

// Installed packages, each a dict with the fields of `package_facts`.

/// The `--queryformat` for `rpm_package_facts`.
constexpr const char* rpm_facts_format = "%{NAME}\t%{VERSION}\t%{RELEASE}\t%{EPOCH}\t%{ARCH}\n";

data::List rpm_package_facts(std::string_view listing);

/// From the text of apk's database, which is called `installed`.
data::List apk_package_facts(std::string_view database);

/// This host's. What keeps it from learning their origins becomes a warning.
data::List apt_package_facts(data::List& warnings);

}  // namespace drover::modules
