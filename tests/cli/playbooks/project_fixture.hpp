#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/vault.hpp"

namespace drover::cli {

/// Runs the real program in a folder of playbooks, with no $HOME and no Ansible.
class PlaybookProject : public testing::Test {
 protected:
  void SetUp() override {
    write("ansible.cfg", "[defaults]\ninventory = hosts\n");
    write("hosts", "[web]\nw1\nw2\n[db]\nd1\n");
  }

  fs::path path(const std::string& name) const { return folder_.path() / name; }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories(path(name).parent_path());
    write_file(path(name), text);
  }

  /// Encrypted with the password in the file "password".
  std::string vault_of(const std::string& text) const {
    write("password", "sesame\n");
    return data::Vault::encrypt(text, {.id = "default", .password = "sesame"});
  }

  int run(const std::string& line) {
    std::vector<std::string> argv = split(line, ' ');
    argv.insert(argv.begin(), DROVER_BUILD_DIR "/bin/drover");
    const Descriptor out = open_file(path("out"), O_WRONLY | O_CREAT | O_TRUNC);
    const int status = reap_process(
        start_process({.argv = argv, .environment = environment, .directory = folder_.path()},
                      {.output = out.get(), .error = out.get()}));
    output = read_file(path("out"));
    return status;
  }

  /// The events of this kind in the output of `--format json`.
  data::List events(const std::string& kind) const {
    data::List found;
    for (const std::string& line : split(trim(output), '\n')) {
      const data::Value event = data::read_json(line);
      if (event.as_dict().get("event") == kind) found.push_back(event);
    }
    return found;
  }

  /// "site.yml:4", for what has a `file` and a `line`.
  std::string position_in(const data::Dict& fields) const {
    if (!fields.contains("file")) return "-";
    const fs::path file = fields.get("file").as_string();
    return fmt::format("{}:{}", file.lexically_relative(folder_.path()).string(),
                       fields.get("line").as_int());
  }

  Environment environment{{"PATH", "/nonexistent"}};
  std::string output;

 private:
  TemporaryFolder folder_;
};

}  // namespace drover::cli
