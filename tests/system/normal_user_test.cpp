#include <unistd.h>

#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

/// Runs drover as nobody, with a `sudo` on its path that the test itself answers.
class NormalUser : public System {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "becoming another user needs root";
    System::SetUp();
    install_programs();
    fs::create_directory(folder / "bin");
    write_sudo("exit 1");
    give_to_user(folder);
    for (const auto& entry : fs::recursive_directory_iterator(folder)) give_to_user(entry);
    launcher = {"setpriv", fmt::format("--reuid={}", nobody), fmt::format("--regid={}", nobody),
                "--clear-groups"};
  }

  void write_sudo(const std::string& script) const {
    write_file(folder / "bin/sudo", "#!/bin/sh\n" + script + "\n", 0755);
  }

  /// Runs a command that asks sudo once, and does as root what it asked for.
  Ended attempt_with_sudo(const std::string& arguments) const {
    const Gate gate(folder / "sudo");
    for (const auto& entry : fs::directory_iterator(folder)) give_to_user(entry);
    write_sudo(R"(shift; printf '%s\n' "$@" >asked; )" + gate.script() + "; cat answer");
    Program asking = begin(arguments);
    gate.await_arrival();

    Command as_root = command("");
    as_root.argv = split(trim(read_file(folder / "asked")), '\n');
    write_file(folder / "answer", Program(as_root).finish().output);
    gate.open();
    Ended ended = asking.finish();
    write_sudo("exit 1");
    return ended;
  }

 private:
  static constexpr uid_t nobody = 65534;

  static void give_to_user(const fs::path& path) {
    if (chown(path.c_str(), nobody, nobody) != 0) throw errno_error("give away " + path.string());
  }

  /// The build tree may be in a folder that is closed to others.
  void install_programs() {
    const fs::path built = program.parent_path().parent_path();
    program = folder / "installed/bin/drover";
    fs::create_directories(program.parent_path());
    fs::copy_file(built / "bin/drover", program);
    fs::copy(built / "libexec", folder / "installed/libexec", fs::copy_options::recursive);
  }
};

TEST_F(NormalUser, IsAskedForSudoAtBootstrapAndNeverAgain) {
  provider = "local";
  const Ended started = attempt_with_sudo("bootstrap");
  ASSERT_EQ(started.status, 0) << started.said();

  drover(up("applications: {db: {charm: ./db, num_units: 1}}"));
  EXPECT_EQ(exec("db/0", "id -u"), "0");
  EXPECT_THAT(drover("debug-log"), HasSubstr("db/0"));
  drover("add-model other");
  drover("switch default");
  drover("kill-controller --no-prompt");
  EXPECT_TRUE(!fs::exists(home.root()) || fs::is_empty(home.root()));
}

TEST_F(NormalUser, WithoutRootIsPointedToPlainWhichWorks) {
  const Ended refused = attempt("bootstrap");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.error, AllOf(HasSubstr("root"), HasSubstr("--provider plain")));

  drover(up("applications: {db: {charm: ./db, num_units: 1}}"));
  EXPECT_EQ(exec("db/0", "id -u"), "65534");
}

}  // namespace
}  // namespace drover::system
