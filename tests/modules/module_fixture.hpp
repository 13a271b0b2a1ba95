#pragma once

#include <gmock/gmock.h>

#include <csignal>

#include "base/files.hpp"
#include "data/python.hpp"
#include "modules/run.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

/// Runs modules in this process, on a scratch folder.
class ModuleTest : public testing::Test {
 protected:
  ModuleTest() { std::signal(SIGPIPE, SIG_IGN); }

  std::string at(const std::string& name) const { return scratch_.path() / name; }

  std::string put(const std::string& name, std::string_view content, mode_t mode = 0644) const {
    fs::create_directories(folder_of(at(name)));
    write_file(at(name), content);
    chmod(at(name).c_str(), mode);
    return at(name);
  }

  mode_t mode_at(const std::string& name) const {
    return own_status(at(name)).value().st_mode & 07777;
  }

  static data::Dict run(const std::string& module, data::Dict arguments) {
    return run_call({.module = module, .arguments = std::move(arguments)});
  }

  /// "changed", "ok", or the message of a failure.
  static std::string outcome(const data::Dict& result) {
    if (result.contains("failed")) return field(result, "msg");
    return result.get("changed").as_bool() ? "changed" : "ok";
  }

  static std::string outcome(const std::string& module, data::Dict arguments) {
    return outcome(run(module, std::move(arguments)));
  }

  /// As Python prints it.
  static std::string field(const data::Dict& result, const char* name) {
    return data::to_str(result.get(name));
  }

 private:
  TemporaryFolder scratch_;
};

}  // namespace drover::modules
