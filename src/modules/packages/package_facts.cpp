#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/debian/dpkg_status.hpp"
#include "modules/packages/catalog.hpp"
#include "modules/packages/installed.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

struct PackageDatabase {
  std::string name;
  std::vector<std::string> aliases;
  const char* tool;                        ///< By which a host is seen to have it.
  data::List (*read)(Context&) = nullptr;  ///< Null if only Python does.
};

data::List read_apk_packages(Context& /*context*/) {
  for (const char* path : {"/lib/apk/db/installed", "/usr/lib/apk/db/installed"}) {
    if (path_exists(path)) return apk_package_facts(read_file(path));
  }
  leave_to_python("apk's database is not in its usual place");
}

data::List read_apt_packages(Context& context) {
  return path_exists(dpkg_status_file) ? apt_package_facts(context.warnings) : data::List();
}

data::List read_rpm_packages(Context& /*context*/) {
  const ProgramOutput output = run_program(
      {.argv = {require_tool("rpm", "rpm"), "--query", "--all", "--queryformat", rpm_facts_format},
       .environment = {{"LC_ALL", "C"}}});
  if (output.status != 0) throw Error(ErrorKind::failed, "rpm failed: {}", trim(output.err));
  return rpm_package_facts(output.out);
}

/// In the order in which `auto` tries them.
const std::vector<PackageDatabase>& package_databases() {
  static const std::vector<PackageDatabase> all{
      {"apk", {}, "apk", read_apk_packages},
      {"apt", {}, "dpkg", read_apt_packages},
      {"pacman", {}, "pacman"},
      {"portage", {}, "qlist"},
      {"rpm", {"dnf", "dnf5", "yum", "zypper"}, "rpm", read_rpm_packages},
      {"pkg", {"pkg5", "pkgng"}, "pkg"},
      {"pkg_info", {"openbsd_pkg"}, "pkg_info"}};
  return all;
}

/// Those that are named, and then for `auto` all the others.
std::vector<const PackageDatabase*> wanted_package_databases(
    const std::vector<std::string>& names) {
  std::vector<const PackageDatabase*> wanted;
  const auto add = [&](const PackageDatabase& database) {
    if (std::ranges::count(wanted, &database) == 0) wanted.push_back(&database);
  };
  bool wants_all = false;
  for (const std::string& given : names) {
    const std::string name = to_lower(given);
    const auto known = std::ranges::find_if(package_databases(), [&](const PackageDatabase& each) {
      return each.name == name || std::ranges::count(each.aliases, name) > 0;
    });
    if (known != package_databases().end()) {
      add(*known);
    } else if (name == "auto") {
      wants_all = true;
    } else {
      throw Error(ErrorKind::invalid, "Unsupported package managers requested: {}", given);
    }
  }
  if (wants_all) std::ranges::for_each(package_databases(), add);
  return wanted;
}

void run_package_facts(Context& context) {
  const std::vector<std::string> managers = context.args.texts("manager");
  data::Dict packages;
  for (const PackageDatabase* database : wanted_package_databases(managers)) {
    if (!packages.empty() && context.args.text("strategy") == "first") break;
    if (!find_tool(database->tool)) continue;
    if (database->read == nullptr) {
      leave_to_python(fmt::format("drover cannot list the packages of {}", database->name));
    }
    for (const data::Value& package : database->read(context)) {
      const std::string& name = package.find("name")->as_string();
      if (!packages.contains(name)) packages.set(name, data::List());
      packages.get(name).as_list().push_back(package);
    }
  }
  if (packages.empty()) {
    throw Error(ErrorKind::not_found,
                "Could not detect a supported package manager from the following list: {}",
                join(managers, ", "));
  }
  context.result.set("ansible_facts", data::Dict{{"packages", std::move(packages)}});
}

}  // namespace

Module package_facts_module() {
  return {
      .spec = {.options = {{.name = "manager",
                            .type = OptionType::list,
                            .fallback = data::List{"auto"}},
                           {.name = "strategy", .fallback = "first", .choices = {"first", "all"}}}},
      .run = run_package_facts,
      .returns_facts = true};
}

}  // namespace drover::modules
