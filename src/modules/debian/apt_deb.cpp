// `apt` with `deb`: apt-get brings what the files depend on, and dpkg installs them.

#include <algorithm>

#include "base/text.hpp"
#include "modules/debian/apt_get.hpp"
#include "modules/debian/dpkg_status.hpp"
#include "modules/debian/stanzas.hpp"
#include "modules/debian/versions.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

struct DebFile {
  std::string path;
  std::string name;  ///< Its package's, as apt prints it.
  std::string version;
};

DebFile read_deb_file(const std::string& path, const DpkgStatus& status) {
  DebFile file{.path = fs::absolute(path)};
  const ProgramOutput output = run_debian_tool(
      {.argv = {"dpkg-deb", "--field", file.path, "Package", "Version", "Architecture"}});
  if (output.status != 0) {
    throw Error(ErrorKind::invalid, "Unable to install package: {}", trim(output.err));
  }
  for_each_stanza(output.out, [&](const Stanza& fields) {
    file.name = status.apt_name(fmt::format("{}:{}", fields["Package"], fields["Architecture"]));
    file.version = fields["Version"];
  });
  return file;
}

bool is_deb_file_needed(const Arguments& args, const DebFile& file, const DpkgStatus& status) {
  const DpkgPackage* present = status.find(file.name);
  if (present == nullptr || !present->is_unpacked()) return true;
  const auto order = compare_debian_versions(file.version, present->version);
  if (order < 0 && !args.flag("allow_downgrade") && !args.flag("force")) {
    throw Error(ErrorKind::refused, "A later version is already installed");
  }
  return order != 0 || !present->is_installed();
}

/// The packages that apt would bring along with the files.
std::vector<std::string> missing_deb_dependencies(Context& context,
                                                  const std::vector<DebFile>& files) {
  const Arguments& args = context.args;
  std::vector<std::string> argv{
      "apt-get", "--simulate", "install", "-o",
      fmt::format("APT::Install-Recommends={}", args.flag("install_recommends"))};
  if (!args.text("default_release").empty()) {
    argv.insert(argv.end(), {"-o", "APT::Default-Release=" + args.text("default_release")});
  }
  // apt-get knows a file only by the end of its name.
  const TemporaryFolder links(scratch_folder());
  for (const DebFile& file : files) {
    argv.push_back(links.path() / fmt::format("{}.deb", argv.size()));
    fs::create_symlink(file.path, argv.back());
  }
  const ProgramOutput output = run_debian_tool({.argv = argv});
  if (output.status != 0 && !args.flag("force")) {
    const std::size_t reasons = output.out.find("The following packages have unmet");
    throw Error(ErrorKind::refused, "Dependency is not satisfiable: {}",
                trim(reasons != output.out.npos ? output.out.substr(reasons) : output.err));
  }
  std::vector<std::string> names;
  for (const std::string& line : bare_lines(output.out)) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() < 2 || words[0] != "Inst") continue;
    if (std::ranges::count(files, words[1], &DebFile::name) == 0) names.push_back(words[1]);
  }
  return names;
}

ProgramOutput install_deb_dependencies(Context& context, const std::vector<DebFile>& files,
                                       const DpkgStatus& status) {
  std::vector<std::string> names = missing_deb_dependencies(context, files);
  if (names.empty()) return {};
  ProgramOutput output = run_apt_get(context, "install", names);
  context.changed = true;
  std::erase_if(names, [&](const std::string& name) {
    const DpkgPackage* before = status.find(name);
    return before != nullptr && before->is_unpacked();
  });
  mark_apt_packages(context, "auto", names);
  return output;
}

ProgramOutput run_dpkg_install(Context& context, const std::vector<DebFile>& files) {
  std::vector<std::string> argv = dpkg_options_of(context.args);
  argv.insert(argv.begin(), "dpkg");
  if (context.check_mode) argv.emplace_back("--simulate");
  if (context.args.flag("force")) argv.emplace_back("--force-all");
  argv.emplace_back("--install");
  for (const DebFile& file : files) argv.push_back(file.path);
  ProgramOutput output = run_locking_tool(context, {.argv = argv},
                                          context.check_mode ? AptLocks::none : AptLocks::database);
  require_tool_success(context, join(argv, " "), output);
  return output;
}

}  // namespace

void install_deb_files(Context& context) {
  const std::string& given = context.args.text("deb");
  std::optional<DownloadedFile> download;
  const std::vector<std::string> paths =
      is_url(given) ? std::vector{download.emplace(given).path()} : split(given, ',');

  const DpkgStatus status;
  std::vector<DebFile> files;
  for (const std::string& path : paths) {
    DebFile file = read_deb_file(path, status);
    if (is_deb_file_needed(context.args, file, status)) files.push_back(std::move(file));
  }
  if (files.empty()) return context.result.update({{"stdout", ""}, {"stderr", ""}, {"diff", ""}});

  const ProgramOutput apt = install_deb_dependencies(context, files, status);
  const ProgramOutput dpkg = run_dpkg_install(context, files);
  context.changed = true;
  data::Dict diff;
  if (context.diff_mode) {
    diff.set("prepared", apt.out.empty() ? apt_output_as_diff(dpkg.out)
                                         : apt_output_as_diff(apt.out) + "\n\n" + dpkg.out);
  }
  context.result.update(
      {{"stdout", apt.out + dpkg.out}, {"stderr", apt.err + dpkg.err}, {"diff", diff}});
}

}  // namespace drover::modules
