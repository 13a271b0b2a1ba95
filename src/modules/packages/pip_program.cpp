#include "modules/packages/pip_program.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/python.hpp"

namespace drover::modules {
namespace {

std::vector<std::string> python_of_pip_call(const Arguments& args) {
  std::vector<std::string> words = python_command(args.text("_python"));
  if (words.empty() || path_exists(words.front())) return words;
  throw Error(ErrorKind::not_found, "this host has no {}", words.front())
      .with_hint("ansible_python_interpreter names it");
}

/// The Python that the script's first line names. Empty for any other program.
std::vector<std::string> python_of_pip_script(const std::string& path) {
  const std::string text = read_if_possible(path);
  if (!text.starts_with("#!")) return {};
  std::vector<std::string> words = words_of(text.substr(2, text.find('\n') - 2));
  if (words.empty() || !base_name(words.front()).starts_with("python")) return {};
  return words;
}

std::string pip_working_folder(const Arguments& args) {
  return args.text("chdir").empty() ? scratch_folder() : args.text("chdir");
}

PipProgram first_pip_script(const Arguments& args, const std::vector<std::string>& candidates) {
  for (const std::string& name : candidates) {
    if (const auto path = find_tool(name); path && path_exists(*path)) {
      return {.argv = {*path},
              .folder = pip_working_folder(args),
              .environment = PythonEnvironment::of(python_of_pip_script(*path))};
    }
  }
  throw Error(ErrorKind::not_found, "Unable to find any of {} to use.  pip needs to be installed.",
              join(candidates, ", "));
}

}  // namespace

std::string virtualenv_folder(const Arguments& args) {
  if (args.text("virtualenv").empty()) return "";
  return fs::absolute(fs::path(args.text("chdir")) / args.text("virtualenv"));
}

PipProgram find_pip(const Arguments& args) {
  if (const std::string folder = virtualenv_folder(args); !folder.empty()) {
    return first_pip_script(args, {join_path(folder, "bin/pip3"), join_path(folder, "bin/pip")});
  }
  if (!args.text("executable").empty()) return first_pip_script(args, {args.text("executable")});
  std::vector<std::string> argv = python_of_pip_call(args);
  std::optional<PythonEnvironment> environment = PythonEnvironment::of(argv);
  if (!environment || !environment->has_pip()) return first_pip_script(args, {"pip3"});
  argv.insert(argv.end(), {"-m", "pip"});
  // With -m, Python imports from where it runs, and anyone may write a `pip` into /tmp.
  return {.argv = std::move(argv),
          .folder = args.text("chdir").empty() ? "/" : args.text("chdir"),
          .environment = std::move(environment)};
}

std::vector<std::string> virtualenv_command(const Arguments& args) {
  std::vector<std::string> argv = data::split_like_shell(args.text("virtualenv_command"));
  if (argv.empty()) throw Error(ErrorKind::invalid, "virtualenv_command is empty");
  const bool is_venv = base_name(argv.front()) == "pyvenv" ||
                       std::ranges::count(argv, "venv") > 0 ||
                       std::ranges::count(argv, "-mvenv") > 0;
  if (argv.front().find('/') == std::string::npos) {
    const std::optional<std::string> found = find_tool(argv.front());
    if (!found) {
      throw Error(ErrorKind::not_found, "Failed to find required executable \"{}\"", argv.front())
          .with_hint("install it, or set virtualenv_command to `python3 -m venv`");
    }
    argv.front() = *found;
  }
  if (args.flag("virtualenv_site_packages")) argv.emplace_back("--system-site-packages");
  if (const std::string& python = args.text("virtualenv_python"); !python.empty()) {
    if (is_venv) {
      throw Error(ErrorKind::invalid, "virtualenv_python cannot be used with venv or pyvenv")
          .with_hint("name that Python in virtualenv_command");
    }
    argv.push_back("-p" + python);
  } else if (const auto own = python_of_pip_call(args); !is_venv && !own.empty()) {
    argv.push_back("-p" + (base_name(own.front()) == "env" ? own.back() : own.front()));
  }
  argv.push_back(virtualenv_folder(args));
  return argv;
}

}  // namespace drover::modules
