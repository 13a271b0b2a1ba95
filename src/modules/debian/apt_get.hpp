#pragma once

#include "modules/debian/tools.hpp"

namespace drover::modules {

/// The call's `dpkg_options`, each with its two dashes.
std::vector<std::string> dpkg_options_of(const Arguments& args);

/// Runs an action of apt-get, such as "install", with those of the call's options that bear on it.
/// In check mode it only simulates. It sets `stdout`, `stderr` and `diff`, and throws if apt-get
/// fails.
ProgramOutput run_apt_get(Context& context, const std::string& action,
                          const std::vector<std::string>& packages = {});

/// Whether apt-get's summary counts any package.
bool apt_get_had_work(std::string_view output);

/// The part of a tool's output that says what it sets out to do.
std::string apt_output_as_diff(std::string_view output);

/// `mark` is "auto" or "manual".
void mark_apt_packages(Context& context, const std::string& mark,
                       const std::vector<std::string>& names);

/// Installs the files or URLs of the call's `deb`.
void install_deb_files(Context& context);

}  // namespace drover::modules
