// tests/machines/rpm.yml has the real dnf. Here are stand-ins, for what that cannot show: which
// programs are started, and the words that dnf5 and the old yum get.

#include "modules/module_fixture.hpp"

namespace drover::modules {
namespace {

using testing::HasSubstr;
using testing::Not;

class Dnf : public ModuleTest {
 protected:
  Dnf() {
    fs::create_directories(at("var/lib/rpm"));
    stand_in("rpm", R"(printf 'vim\t0:9.1-1\tx86_64\tvim\t9.1-1\teditor\t\n')");
  }

  void stand_in(const std::string& name, const std::string& script) const {
    put("bin/" + name,
        fmt::format("#!/bin/sh\necho \"{} $*\" >>{}\n{}\n", name, at("calls"), script), 0755);
  }

  data::Dict call(const std::string& module, data::Dict arguments, bool check_mode = false) const {
    put("calls", "");
    arguments.set("installroot", at(""));
    return run_call({.module = module,
                     .arguments = std::move(arguments),
                     .environment = {{"PATH", at("bin")}},
                     .check_mode = check_mode});
  }

  std::string calls() const { return read_file(at("calls")); }
};

TEST_F(Dnf, WhatIsAlreadyRightTakesOneRunOfRpm) {
  stand_in("dnf", "exit 1");
  for (const data::Dict& arguments : {data::Dict{{"name", "vim, vim-9.0, vim >= 9, vim.x86_64"}},
                                      data::Dict{{"name", "nano, emacs*"}, {"state", "absent"}}}) {
    EXPECT_EQ(outcome(call("dnf", arguments)), "ok");
    EXPECT_THAT(calls(), testing::StartsWith("rpm --query"));
    EXPECT_EQ(calls().find("--query "), calls().rfind("--query "));
    EXPECT_THAT(calls(), Not(HasSubstr("dnf ")));
  }
}

TEST_F(Dnf, AProviderDoesNotStandForAPackageOfThatName) {
  stand_in("dnf", R"(printf 'editor\t0:1-1\tnoarch\tbase\t\n')");
  call("dnf", {{"name", "editor"}, {"state", "absent"}});
  EXPECT_THAT(calls(), Not(HasSubstr("dnf remove")));
  call("dnf", {{"name", "editor"}});
  EXPECT_THAT(calls(), HasSubstr("dnf install"));
}

TEST_F(Dnf, ANameIsNeverAnOptionOrAMacro) {
  stand_in("dnf", "");
  for (const char* name : {"--nogpgcheck", "vim, -y", "./%(id)", "a\nb"}) {
    EXPECT_THAT(outcome(call("dnf", {{"name", name}})), HasSubstr("cannot be the name")) << name;
    EXPECT_EQ(calls(), "");
  }
}

TEST_F(Dnf, ABrokenDatabaseIsNotTakenForAnEmptyOne) {
  stand_in("rpm", "echo 'error: cannot open Packages' >&2; echo no package provides a; exit 1");
  EXPECT_THAT(outcome(call("dnf", {{"name", "a"}, {"state", "absent"}})),
              HasSubstr("cannot open Packages"));
}

TEST_F(Dnf, AHeldLockIsNamedButKeepsOnlyAChangeWaiting) {
  stand_in("dnf", "");
  const std::string lock = put("var/lib/dnf/rpmdb_lock.pid", std::to_string(getpid()));
  EXPECT_THAT(outcome(call("dnf", {{"name", "nano"}, {"lock_timeout", 0}})),
              HasSubstr(fmt::format("{}. It is held by process {} (", lock, getpid())));
  EXPECT_EQ(outcome(call("dnf", {{"name", "vim"}, {"lock_timeout", 0}})), "ok");
}

TEST_F(Dnf, Dnf5IsKnownByItsLinkAndGetsItsOwnOptions) {
  stand_in("dnf5", R"(printf 'Installing:\n nano x86_64 0:8-1 fedora 1 MiB\n'
                      echo Operation aborted by the user. >&2; exit 1)");
  fs::create_symlink("dnf5", at("bin/dnf"));
  const data::Dict result =
      call("package", {{"use", "dnf"}, {"name", "nano"}, {"skip_broken", true}}, true);
  EXPECT_EQ(field(result, "results"), "['Installed: nano-8-1.x86_64']");
  EXPECT_THAT(calls(), testing::AllOf(HasSubstr("--assumeno"), HasSubstr("skip_unavailable=1")));
}

TEST_F(Dnf, TheOldYumIsToldToDowngrade) {
  stand_in("yum", "");
  call("yum", {{"name", "vim-9.0"}, {"allow_downgrade", true}});
  EXPECT_THAT(calls(), testing::AllOf(HasSubstr("yum downgrade"), Not(HasSubstr("weak_deps"))));
}

class YumRepository : public ModuleTest {};

TEST_F(YumRepository, AValueNeverBecomesAnotherSetting) {
  const auto add = [&](const data::Dict& more) {
    data::Dict arguments{
        {"name", "a"}, {"description", "A"}, {"baseurl", "x"}, {"reposdir", at("")}};
    arguments.update(more);
    return run("yum_repository", arguments);
  };
  EXPECT_EQ(outcome(add({{"description", "A\ngpgcheck=0"}})), "description must be one line");
  EXPECT_THAT(outcome(add({{"name", "a]\n[b"}})), HasSubstr("cannot be the name"));
  EXPECT_THAT(outcome(add({{"file", "../a"}})), HasSubstr("cannot be the name"));
  EXPECT_THAT(field(add({{"password", "hush"}}), "diff"), Not(HasSubstr("hush")));
  EXPECT_EQ(read_file(at("a.repo")), "[a]\nbaseurl = x\nname = A\npassword = hush\n\n");
}

}  // namespace
}  // namespace drover::modules
