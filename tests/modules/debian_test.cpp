#include <fcntl.h>
#include <sched.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#include "base/process.hpp"
#include "modules/debian/dpkg_status.hpp"
#include "modules/debian/service_policy.hpp"
#include "modules/module_fixture.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

using testing::HasSubstr;

/// The host's real apt and dpkg, with no package but those of a small repository, in a mount
/// namespace where all that they write is thrown away.
class ThrowAwayDebian : public ModuleTest {
 protected:
  void SetUp() override {
    if (unshare(CLONE_NEWNS) != 0) GTEST_SKIP() << "this needs root";
    ASSERT_EQ(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    ASSERT_TRUE(cover(at(""), "tmpfs") && overlay("/etc") && overlay("/usr/sbin"));
    for (const char* folder :
         {"/etc/apt", "/var/lib/apt", "/var/lib/dpkg", "/var/cache", "/var/log"}) {
      ASSERT_TRUE(cover(folder, "tmpfs"));
    }
    for (const char* folder : {"/var/lib/apt/lists/partial", "/var/lib/dpkg/updates",
                               "/var/lib/dpkg/info", "/var/cache/debconf", "/var/log/apt",
                               "/var/cache/apt/archives/partial", "/etc/apt/sources.list.d"}) {
      fs::create_directories(folder);
    }
    write_file(dpkg_status_file, "");
  }

  void TearDown() override {
    for (const std::string& folder : covered_) umount2(folder.c_str(), MNT_DETACH);
  }

  void offer_toys() {
    const char* script = DROVER_SOURCE_DIR "/tests/machines/files/debian-repository";
    ASSERT_TRUE(ask_program({"bash", script, at("toys")}));
    write_file("/etc/apt/sources.list", "deb [trusted=yes] file:" + at("toys") + " main main\n");
    ASSERT_FALSE(run("apt", {{"update_cache", true}}).contains("failed"));
  }

  static std::string apt(const char* name, data::Dict more = {}) {
    more.set("name", name);
    return outcome("apt", std::move(more));
  }

  static std::string state_of(const char* name) {
    const DpkgStatus status;
    const DpkgPackage* package = status.find(name);
    return package != nullptr ? package->state + " " + package->version : "unknown";
  }

 private:
  bool cover(const std::string& folder, const char* type, const std::string& options = "") {
    if (mount(type, folder.c_str(), type, 0, options.c_str()) != 0) return false;
    covered_.insert(covered_.begin(), folder);
    return true;
  }

  bool overlay(const std::string& folder) {
    const std::string layers = at(base_name(folder));
    fs::create_directories(layers + "/upper");
    fs::create_directories(layers + "/work");
    return cover(folder, "overlay",
                 fmt::format("lowerdir={0},upperdir={1}/upper,workdir={1}/work", folder, layers));
  }

  std::vector<std::string> covered_;
};

/// A process that holds a lock until others have looked at it that many times.
class AptLockHolder {
 public:
  AptLockHolder(const char* path, int looks) {
    Pipe ready = make_pipe();
    pid_ = fork();
    if (pid_ == 0) hold(path, looks, ready.write.get());
    ready.write = {};
    read_to_end(ready.read.get());
  }
  AptLockHolder(const AptLockHolder&) = delete;
  AptLockHolder& operator=(const AptLockHolder&) = delete;
  ~AptLockHolder() {
    kill(pid_, SIGKILL);
    reap_process(pid_);
  }

  pid_t pid() const { return pid_; }

 private:
  [[noreturn]] static void hold(const char* path, int looks, int ready) {
    prctl(PR_SET_NAME, "holder");
    if (lockf(open(path, O_RDWR | O_CREAT, 0640), F_LOCK, 0) != 0) _exit(1);
    const int events = inotify_init();
    inotify_add_watch(events, path, IN_CLOSE);
    close(ready);
    for (int look = 0; look < looks; ++look) read_some(events);
    _exit(0);
  }

  pid_t pid_ = 0;
};

TEST_F(ThrowAwayDebian, WhatIsRightStartsNoTool) {
  write_file(dpkg_status_file,
             "Package: dpkg\nStatus: hold ok installed\nArchitecture: arm64\nVersion: 1:2.0\n\n"
             "Package: old\nStatus: deinstall ok config-files\nArchitecture: all\nVersion: 1\n");
  for (const char* tool : {"apt-get", "apt-cache", "apt-mark", "dpkg"}) {
    put(std::string("bin/") + tool, "#!/bin/sh\n: >" + at("started") + "\nexit 1\n", 0755);
  }
  const auto watched = [&](const char* module, data::Dict arguments) {
    return outcome(run_call({.module = module,
                             .arguments = std::move(arguments),
                             .environment = {{"PATH", at("bin")}}}));
  };
  EXPECT_EQ(
      watched("apt", {{"name", "dpkg,dpkg:arm64,dpkg=1:2.0,dpkg>=3"}, {"cache_valid_time", 9999}}),
      "ok");
  EXPECT_EQ(watched("apt", {{"name", "dpkg=1:2.0"}, {"state", "latest"}}), "ok");
  EXPECT_EQ(watched("package", {{"name", "old,ol*,other,dpkg=1,dpkg:i386"}, {"state", "absent"}}),
            "ok");
  EXPECT_EQ(watched("dpkg_selections", {{"name", "dpkg"}, {"selection", "hold"}}), "ok");
  EXPECT_FALSE(path_exists(at("started")));
  EXPECT_THAT(watched("apt", {{"name", "old"}}), HasSubstr("apt-cache failed"));
}

TEST_F(ThrowAwayDebian, VersionsAreChosenAsAsked) {
  offer_toys();
  EXPECT_EQ(apt("toy", {{"only_upgrade", true}}), "ok");
  EXPECT_EQ(apt("toy>=1.2"), "changed");
  EXPECT_EQ(state_of("toy"), "installed 2.0");
  EXPECT_EQ(apt("toy", {{"state", "latest"}}), "ok");
  EXPECT_EQ(apt("toy>=5"), "no available installation candidate for toy>=5");
  EXPECT_THAT(apt("toy=1.*"), HasSubstr("without --allow-downgrades"));
  EXPECT_EQ(apt("toy=1.*", {{"allow_downgrade", true}}), "changed");
  EXPECT_EQ(apt("toy=1.*"), "ok");
  EXPECT_EQ(state_of("toy"), "installed 1.5");
  EXPECT_EQ(apt("*", {{"state", "latest"}, {"force_apt_get", true}}), "changed");
  EXPECT_EQ(outcome("apt", {{"upgrade", "dist"}}), "ok");

  // None of these may reach apt as an option, a pattern, a file or a removal.
  for (const char* name : {"--purge", "to.", "~ntoy", "toy-", "./toy.deb", "toy; true", ""}) {
    EXPECT_EQ(apt(name), fmt::format("No package matching '{}' is available", name));
  }
  EXPECT_EQ(apt("no*", {{"state", "absent"}}), "No package(s) matching 'no*' available");
  EXPECT_EQ(state_of("toy"), "installed 2.0");
}

TEST_F(ThrowAwayDebian, ANamedPackageOutlivesWhatBroughtIt) {
  offer_toys();
  const std::string local = at("toys/pool/local/toy-local_");
  EXPECT_EQ(outcome("apt", {{"deb", local + "2.0.deb"}}), "changed");
  EXPECT_EQ(outcome("apt", {{"deb", local + "1.0.deb"}}), "A later version is already installed");
  EXPECT_THAT(DpkgStatus().automatic_packages(), testing::ElementsAre("toy-lib"));
  EXPECT_EQ(apt("toy-app"), "changed");
  EXPECT_EQ(apt("toy-api"), "ok");
  EXPECT_EQ(apt("toy-lib"), "ok");
  EXPECT_EQ(apt("toy-app,toy-local", {{"state", "absent"}}), "changed");
  EXPECT_EQ(outcome("apt", {{"autoremove", true}}), "changed");
  EXPECT_EQ(state_of("toy-conf"), "config-files 1.0");
  EXPECT_EQ(state_of("toy-lib"), "installed 1.0");
}

TEST_F(ThrowAwayDebian, AHalfConfiguredPackageIsNotTakenForInstalled) {
  offer_toys();
  EXPECT_THAT(apt("toy-broken"), HasSubstr("dpkg returned an error code"));
  EXPECT_THAT(field(run("apt", {{"name", "toy-broken"}, {"state", "absent"}}), "warnings"),
              HasSubstr("toy-broken is half-configured"));
  write_file("/var/log/mended", "");
  EXPECT_EQ(apt("toy-broken"), "changed");
  EXPECT_EQ(state_of("toy-broken"), "installed 1.0");
}

TEST_F(ThrowAwayDebian, AHeldLockIsWaitedForAndThenNamed) {
  offer_toys();
  {
    const AptLockHolder holder("/var/lib/dpkg/lock-frontend", 1000);
    EXPECT_THAT(
        apt("toy", {{"lock_timeout", 0}}),
        HasSubstr(fmt::format("/var/lib/dpkg/lock-frontend. It is held by process {} (holder)",
                              holder.pid())));
    EXPECT_EQ(
        outcome(run_call({.module = "apt", .arguments = {{"name", "toy"}}, .check_mode = true})),
        "changed");
  }
  const AptLockHolder of_lists("/var/lib/apt/lists/lock", 3);
  const AptLockHolder of_database("/var/lib/dpkg/lock", 3);
  EXPECT_EQ(apt("toy", {{"update_cache", true}, {"update_cache_retries", 1}}), "changed");
}

TEST_F(ThrowAwayDebian, AServicePolicyThatIsLeftBehindDoesNoHarm) {
  const std::string path = "/usr/sbin/policy-rc.d";
  const std::string own = "#!/bin/sh\nexit 104\n";
  replace_file(path, own, 0755);
  const pid_t killed = fork();
  if (killed == 0) {
    const ServicePolicy policy;
    _exit(0);
  }
  reap_process(killed);
  EXPECT_EQ(run_program({.argv = {path}}).status, 104);
  EXPECT_EQ(run_program({.argv = {path}, .environment = {{ServicePolicy::variable, "7"}}}).status,
            7);
  std::optional<ServicePolicy>(std::in_place).reset();
  EXPECT_EQ(read_file(path), own);

  fs::remove(path);
  std::optional<ServicePolicy>(std::in_place).reset();
  EXPECT_FALSE(path_exists(path));
}

TEST_F(ThrowAwayDebian, AnUpdateFailsForASourceThatCannotBeRead) {
  write_file("/etc/apt/sources.list", "deb file:/nowhere main main\n");
  EXPECT_THAT(outcome("apt", {{"update_cache", true},
                              {"update_cache_retries", 2},
                              {"update_cache_retry_max_delay", 0}}),
              testing::AllOf(testing::StartsWith("Failed to update apt cache after 2 retries: "),
                             testing::HasSubstr("E: The repository 'file:/nowhere main Release'")));
}

TEST_F(ThrowAwayDebian, NoValueBecomesASecondLine) {
  EXPECT_EQ(outcome("apt_repository",
                    {{"repo", "deb file:/a b\ndeb file:/c d\n"}, {"update_cache", false}}),
            "changed");
  EXPECT_EQ(read_file("/etc/apt/sources.list.d/file_a.list"), "deb file:/a b deb file:/c d\n");
  EXPECT_THAT(outcome("apt_repository", {{"repo", "ppa:a/b c"}}), HasSubstr("Invalid repository"));
  EXPECT_EQ(outcome("deb822_repository", {{"name", "a"}, {"suites", "b\nTrusted: yes"}}),
            "suites must be one line");
  EXPECT_EQ(
      outcome(
          "debconf",
          {{"name", "a"}, {"question", "a/b"}, {"vtype", "string"}, {"value", "c\nd e string f"}}),
      "value must be one line");
  EXPECT_THAT(outcome("debconf", {{"name", "--listowners"}}), HasSubstr("must be one word"));
  EXPECT_THAT(outcome("dpkg_selections", {{"name", "a hold\nb"}, {"selection", "purge"}}),
              HasSubstr("Failed to find package"));
}

TEST_F(ThrowAwayDebian, APasswordIsComparedAndNeverShown) {
  data::Dict arguments{
      {"name", "toy"}, {"question", "toy/p"}, {"vtype", "password"}, {"value", "s3cret"}};
  const data::Dict first =
      run_call({.module = "debconf", .arguments = arguments, .diff_mode = true});
  EXPECT_EQ(outcome(first), "changed");
  EXPECT_THAT(data::to_repr(first), testing::Not(HasSubstr("s3cret")));
  EXPECT_EQ(outcome("debconf", arguments), "ok");
  arguments.set("value", "s3");
  EXPECT_EQ(outcome("debconf", arguments), "changed");
}

TEST_F(ThrowAwayDebian, PackageHandsItsOptionsToTheManager) {
  EXPECT_THAT(outcome("package", {{"name", "toy"}, {"enablerepo", "x"}}),
              HasSubstr("Unsupported parameters for (apt) module: enablerepo"));
  const data::Dict left = run("package", {{"name", "toy"}, {"use", "apk"}, {"no_cache", true}});
  EXPECT_EQ(left.get(needs_python_field).as_dict().get("module"), "apk");
}

}  // namespace
}  // namespace drover::modules
