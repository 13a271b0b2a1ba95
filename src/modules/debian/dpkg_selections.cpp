#include "modules/debian/catalog.hpp"
#include "modules/debian/dpkg_status.hpp"
#include "modules/debian/tools.hpp"

namespace drover::modules {
namespace {

/// To dpkg, a bare name also means a package that is there only in a foreign architecture.
const DpkgPackage* find_selected_package(const DpkgStatus& status, const std::string& name) {
  if (const DpkgPackage* native = status.find(name)) return native;
  const auto foreign = status.packages().lower_bound(name + ":");
  const bool is_found =
      foreign != status.packages().end() && foreign->first.starts_with(name + ":");
  return is_found ? &foreign->second : nullptr;
}

void run_dpkg_selections(Context& context) {
  require_usual_dpkg_database();
  const std::string& name = context.args.text("name");
  const std::string& selection = context.args.text("selection");
  const DpkgStatus status;
  const DpkgPackage* package = find_selected_package(status, name);
  if (package == nullptr) {
    throw Error(ErrorKind::not_found, "Failed to find package '{}' to perform selection '{}'.",
                name, selection);
  }
  context.result.update({{"before", package->selection}, {"after", selection}});
  if (package->selection == selection) return;
  if (!context.check_mode) {
    std::string line = name.substr(0, name.find(':'));
    if (!package->architecture.empty()) line += ":" + package->architecture;
    line += " " + selection + "\n";
    const Program program{.argv = {"dpkg", "--set-selections"}, .input = line};
    require_tool_success(context, "dpkg --set-selections",
                         run_locking_tool(context, program, AptLocks::database));
  }
  context.changed = true;
}

}  // namespace

Module dpkg_selections_module() {
  return {.spec = {.options = {{.name = "name", .required = true},
                               {.name = "selection",
                                .required = true,
                                .choices = {"install", "hold", "deinstall", "purge"}}}},
          .run = run_dpkg_selections};
}

}  // namespace drover::modules
