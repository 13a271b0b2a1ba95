#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/packages/catalog.hpp"
#include "modules/packages/pip_program.hpp"
#include "modules/packages/pip_shortcut.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/umask.hpp"

namespace drover::modules {
namespace {

mode_t pip_umask(const std::string& octal) {
  if (octal.empty()) return current_umask();
  if (!data::Regex("0*[0-7]{1,3}").full_match(octal)) {
    throw Error(ErrorKind::invalid, "umask must be an octal integer").with_hint("such as \"0022\"");
  }
  return static_cast<mode_t>(std::stoul(octal, nullptr, 8));
}

/// Commas part packages, but also the extras and the versions of one: "a[b,c]>1,<2,d" is two.
std::vector<std::string> split_pip_names(const std::vector<std::string>& names) {
  std::vector<std::string> packages;
  for (const std::string& raw : split(join(names, ","), ',')) {
    const std::string piece = trim(raw);
    if (piece.empty()) continue;
    const bool goes_on = !packages.empty() && (piece.find_first_of("<>=!~") == 0 ||
                                               std::ranges::count(packages.back(), '[') >
                                                   std::ranges::count(packages.back(), ']'));
    if (goes_on && !piece.starts_with("~/")) {
      packages.back() += ',' + piece;
    } else {
      packages.push_back(piece);
    }
  }
  return packages;
}

std::vector<std::string> wanted_pip_packages(const Arguments& args) {
  std::vector<std::string> packages = split_pip_names(args.texts("name"));
  for (const std::string& package : packages) {
    if (!package.starts_with('-')) continue;
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a package", package)
        .with_hint("options go in extra_args, and -e is `editable: true`");
  }
  const std::string version = trim(args.text("version"));
  if (version.empty() || packages.empty()) return packages;
  if (args.text("state") == "latest") {
    throw Error(ErrorKind::invalid, "version is incompatible with state=latest");
  }
  const std::optional<PythonRequirement> only = parse_python_requirement(packages.front());
  if (packages.size() > 1 || (only && !only->specifiers.empty())) {
    throw Error(ErrorKind::invalid, "'version' goes only with one name that has no version")
        .with_hint("put each version after its name, as in `name==1.0`");
  }
  if (only) {
    const bool has_relation = version.find_first_of("<>=!~") == 0;
    packages.front().insert(std::min(packages.front().find(';'), packages.front().size()),
                            (has_relation ? "" : "==") + version);
  }
  return packages;
}

std::vector<std::string> pip_command(const Arguments& args, const PipProgram& pip,
                                     const std::vector<std::string>& packages) {
  const std::map<std::string, std::string> commands{
      {"present", "install"},
      {"absent", "uninstall -y"},
      {"latest", "install -U"},
      {"forcereinstall", "install -U --force-reinstall"}};
  std::vector<std::string> argv = pip.argv;
  std::ranges::copy(words_of(commands.at(args.text("state"))), std::back_inserter(argv));
  std::ranges::copy(data::split_like_shell(args.text("extra_args")), std::back_inserter(argv));
  if (args.flag("editable") && args.text("state") != "absent" && argv.back() != "-e") {
    argv.emplace_back("-e");
  }
  argv.insert(argv.end(), packages.begin(), packages.end());
  if (!args.text("requirements").empty())
    argv.insert(argv.end(), {"-r", args.text("requirements")});
  return argv;
}

/// Fails the call unless the program succeeds.
ProgramOutput run_for_pip(Context& context, const std::vector<std::string>& argv,
                          const std::string& folder) {
  Program program{.argv = argv, .directory = folder, .environment = {{"LC_ALL", "C.UTF-8"}}};
  // Unlike the option, the variable does not trouble a pip that is too old to know it.
  if (context.args.flag("break_system_packages")) {
    program.environment["PIP_BREAK_SYSTEM_PACKAGES"] = "1";
  }
  ProgramOutput output = run_program(program);
  if (output.status == 0) return output;
  context.result.set("cmd", list_of(argv));
  throw Error(ErrorKind::failed, "stdout: {}\n:stderr: {}", output.out, output.err);
}

std::vector<std::string> pip_list_command(const PipProgram& pip) {
  std::vector<std::string> argv = pip.argv;
  argv.insert(argv.end(), {"list", "--format=freeze"});
  return argv;
}

/// The listing has lines of "NAME==VERSION".
bool is_in_pip_listing(const std::string& package, const std::string& listing) {
  const std::optional<PythonRequirement> wanted = parse_python_requirement(package);
  return wanted && std::ranges::any_of(bare_lines(listing), [&](const std::string& line) {
           const std::size_t sign = line.find("==");
           return sign != line.npos &&
                  canonical_python_name(line.substr(0, sign)) == wanted->name &&
                  python_version_fits(line.substr(sign + 2), wanted->specifiers) == true;
         });
}

void foresee_pip(Context& context, const PipProgram& pip,
                 const std::vector<std::string>& packages) {
  const Arguments& args = context.args;
  const bool is_wanted = args.text("state") == "present";
  if (!args.text("extra_args").empty() || !args.text("requirements").empty() ||
      (!is_wanted && args.text("state") != "absent")) {
    context.changed = true;  // Only a real run could tell.
    return;
  }
  const ProgramOutput listing = run_for_pip(context, pip_list_command(pip), pip.folder);
  context.changed = std::ranges::any_of(packages, [&](const std::string& package) {
    return is_in_pip_listing(package, listing.out) != is_wanted;
  });
  context.result.update({{"cmd", join(pip_list_command(pip), " ")},
                         {"stdout", listing.out},
                         {"stderr", listing.err}});
}

ProgramOutput change_with_pip(Context& context, const PipProgram& pip,
                              const std::vector<std::string>& packages) {
  // pip installs from a repository or a folder each time, so there what it says proves no change.
  const bool compares_lists =
      context.args.text("state") != "absent" &&
      (!context.args.text("requirements").empty() ||
       data::Regex(R"((^|\n)(svn|git|hg|bzr)\+)").search(join(packages, "\n")));
  const auto listing = [&] { return run_for_pip(context, pip_list_command(pip), pip.folder).out; };
  const std::string before = compares_lists ? listing() : "";
  ProgramOutput output = run_for_pip(context, pip_command(context.args, pip, packages), pip.folder);
  const bool says_so = data::Regex("Successfully (un)?installed").search(output.out).has_value();
  if (compares_lists ? listing() != before : says_so) context.changed = true;
  return output;
}

void report_pip_run(Context& context, const std::vector<std::string>& command,
                    const ProgramOutput& output) {
  for (const char* option : {"name", "version", "state", "requirements", "virtualenv"}) {
    context.result.set(option, context.args.value(option));
  }
  context.result.update(
      {{"cmd", list_of(command)}, {"stdout", output.out}, {"stderr", output.err}});
}

void run_pip(Context& context) {
  const Arguments& args = context.args;
  const std::vector<std::string> packages = wanted_pip_packages(args);
  const ScopedUmask mask(pip_umask(args.text("umask")));
  ProgramOutput made;
  if (const std::string folder = virtualenv_folder(args);
      !folder.empty() && !path_exists(join_path(folder, "bin/activate"))) {
    if (!context.check_mode) {
      made = run_for_pip(context, virtualenv_command(args),
                         args.text("chdir").empty() ? "/" : args.text("chdir"));
    }
    context.changed = true;
    if (context.check_mode) return;
  }
  const PipProgram pip = find_pip(args);
  if (packages.empty() && args.text("requirements").empty()) {
    context.warnings.emplace_back("No valid name or requirements file found.");
    return;
  }
  if (context.check_mode) return foresee_pip(context, pip, packages);

  const std::optional<std::string> known =
      pip.environment ? output_without_pip(args, packages, pip.folder, *pip.environment)
                      : std::nullopt;
  const ProgramOutput output =
      known ? ProgramOutput{.out = *known} : change_with_pip(context, pip, packages);
  report_pip_run(context, pip_command(args, pip, packages),
                 {.out = made.out + output.out, .err = made.err + output.err});
}

}  // namespace

Module pip_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "name", .type = list, .elements = string},
      {.name = "version"},
      {.name = "requirements"},
      {.name = "state",
       .fallback = "present",
       .choices = {"absent", "forcereinstall", "latest", "present"}},
      {.name = "virtualenv", .type = path},
      {.name = "virtualenv_command", .type = path, .fallback = "virtualenv"},
      {.name = "virtualenv_python"},
      {.name = "virtualenv_site_packages", .type = flag},
      {.name = "executable", .type = path},
      {.name = "extra_args"},
      {.name = "editable", .type = flag},
      {.name = "break_system_packages", .type = flag},
      {.name = "chdir", .type = path},
      {.name = "umask"},
      {.name = "_python"}};
  return {.spec = {.options = std::move(options),
                   .exclusive = {{"name", "requirements"}, {"executable", "virtualenv"}},
                   .one_of = {{"name", "requirements"}}},
          .run = run_pip};
}

}  // namespace drover::modules
