#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/capture.hpp"
#include "cli/playbooks/vault_command.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using test::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class VaultActions : public ::testing::Test {
 protected:
  std::string make(const std::string& name, const std::string& text, mode_t mode = 0644) const {
    write_file(folder.path() / name, text, mode);
    return folder.path() / name;
  }

  std::string script(const std::string& name, const std::string& body) const {
    return make(name, "#!/bin/sh\n" + body + "\n", 0700);
  }

  /// Returns what it printed.
  std::string run(const std::string& action, std::vector<std::string> arguments,
                  const std::string& input = "") {
    request.action = action;
    request.arguments = std::move(arguments);
    const Descriptor given = memory_file(input);
    const Descriptor output = memory_file("");
    const Descriptor remarks = memory_file("");
    status = run_vault_command(request, warn, {given.get(), output.get(), remarks.get()});
    lseek(output.get(), 0, SEEK_SET);
    return read_to_end(output.get());
  }

  std::vector<std::string> passwords_of(const VaultSources& sources) {
    const auto vault = gather_vault(sources, warn);
    std::vector<std::string> passwords;
    for (const auto& secret : vault->secrets())
      passwords.push_back(secret.id + "@" + secret.password);
    return passwords;
  }

  TemporaryFolder folder;
  std::string file = make("secrets.yml", "a: b\n");
  VaultRequest request{.sources = {.ids = {"dev@" + make("password", "pw\r\n")}},
                       .skips_tty_check = true};
  std::vector<std::string> warnings;
  data::Warn warn = [this](const std::string& text) { warnings.push_back(text); };
  int status = -1;
};

TEST_F(VaultActions, EncryptThroughALinkAndWipeThePlainText) {
  const Descriptor old = open_file(file, O_RDONLY);
  const fs::path link = folder.path() / "link";
  fs::create_symlink(file, link);
  run("encrypt", {link});
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_THAT(read_file(file), StartsWith("$ANSIBLE_VAULT;1.2;AES256;dev\n"));
  EXPECT_EQ(read_to_end(old.get()), std::string(5, '\0'));
  EXPECT_EQ(run("view", {file}), "a: b\n");
  run("decrypt", {file});
  EXPECT_EQ(read_file(file), "a: b\n");
}

TEST_F(VaultActions, LeaveAnotherHardLinkWhole) {
  fs::create_hard_link(file, folder.path() / "twin");
  run("encrypt", {file});
  EXPECT_EQ(read_file(folder.path() / "twin"), "a: b\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("hard links")));
}

TEST_F(VaultActions, ChangeNoFileIfOneIsBad) {
  const std::string vault = make("vault", run("encrypt", {}, "c"));
  EXPECT_THAT(error_of([&] { run("encrypt", {file, vault}); }).message(),
              HasSubstr("already encrypted"));
  EXPECT_THAT(error_of([&] { run("decrypt", {vault, file}); }).render(), HasSubstr(file));
  EXPECT_EQ(read_file(file), "a: b\n");
  EXPECT_TRUE(data::Vault::is_encrypted(read_file(vault)));
}

TEST_F(VaultActions, RekeyAndKeepTheMode) {
  const std::string vault = make("vault", run("encrypt", {}, "c\n"), 0640);
  request.new_password_file = make("new", "other");
  run("rekey", {vault});
  EXPECT_EQ(fs::status(vault).permissions(), fs::perms{0640});
  EXPECT_EQ(error_of([&] { run("view", {vault}); }).kind(), ErrorKind::denied);
  request.sources.ids = {request.new_password_file};
  EXPECT_EQ(run("view", {vault}), "c\n");
}

TEST_F(VaultActions, EditACopyThatGoesAway) {
  const std::string vault = folder.path() / "new" / "vault";
  request.editor = script("editor", R"(echo "$1" >> "$2"; printf %s "$2")") + " 'two words'";
  run("create", {vault});
  EXPECT_FALSE(fs::exists(run("edit", {vault})));
  EXPECT_EQ(run("view", {vault}), "two words\ntwo words\n");
  EXPECT_EQ(error_of([&] { run("create", {vault}); }).kind(), ErrorKind::already_exists);

  const std::string before = read_file(vault);
  request.editor = "true";
  run("edit", {vault});
  EXPECT_EQ(read_file(vault), before);
}

TEST_F(VaultActions, LoseNothingInAFailedEdit) {
  run("encrypt", {file});
  for (const std::string& mishap : {std::string("exit 1"), "echo >> " + file}) {
    request.editor = script("editor", "echo new > \"$1\"; " + mishap);
    const std::string hint = error_of([&] { run("edit", {file}); }).hint();
    const std::string rescued = hint.substr(hint.find('/'));
    EXPECT_EQ(run("view", {file, rescued}), "a: b\nnew\n");
    fs::remove(rescued);
  }
}

TEST_F(VaultActions, PrintValuesThatYamlReads) {
  request.names = {"a"};
  request.stdin_name = "b";
  const std::string yaml = run("encrypt_string", {"one"}, "two\n");
  EXPECT_EQ(data::to_repr(data::read_yaml(yaml, {.vault = gather_vault(request.sources, warn)})),
            R"({'b': 'two\n', 'a': 'one'})");
}

TEST_F(VaultActions, NeverGuessWhichPasswordEncrypts) {
  request.sources.ids.push_back("prod@" + make("other", "other"));
  EXPECT_EQ(run("encrypt", {}, "a"), "");
  EXPECT_EQ(status, 5);
  request.encrypt_id = "prod";
  EXPECT_THAT(run("encrypt", {}, "a"), HasSubstr(";prod\n"));
  request.encrypt_id = "test";
  EXPECT_THAT(error_of([&] { run("encrypt", {}, "a"); }).message(), HasSubstr("['dev', 'prod']"));
}

TEST_F(VaultActions, GatherPasswordsFromFilesAndScripts) {
  const VaultSources sources{
      .ids = {request.sources.ids[0], "a@" + script("keys-client.sh", "echo \"$*\""),
              "b@" + script("failing", "echo x; exit 3"), "c@" + make("empty", "\n"),
              "d@" + make("locked", run("encrypt", {}, "inner\n"))},
      .password_files = {script("plain", "echo \" $#\""), make("marked", "\uFEFFbom")}};
  EXPECT_THAT(passwords_of(sources), ElementsAre("dev@pw", "a@--vault-id a", "d@inner",
                                                 "default@ 0", "default@\uFEFFbom", "default@bom"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("status 3"), HasSubstr("is empty")));
  EXPECT_EQ(error_of([&] { passwords_of({.ids = {file + "-missing"}}); }).kind(),
            ErrorKind::not_found);
}

}  // namespace
}  // namespace drover::cli
