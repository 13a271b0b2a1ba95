#pragma once

#include "controller/home/home.hpp"
#include "provider/hosted/machine_folder.hpp"
#include "system/support/program.hpp"
#include "system/support/status.hpp"

namespace drover::system {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A user with a home of their own, and charms that record their hooks:
///
///     db     provides `db`
///     web    requires `db`, and has the options `title`, `port` and `debug`
///     logs   is a subordinate of anything, through `host`
///
/// The test fails if any of drover's processes makes a sanitizer's report.
class System : public testing::Test {
 protected:
  explicit System(std::string provider_name = "plain");
  void SetUp() override;
  void TearDown() override;

  // Running drover. Arguments are a shell's words, and the folder is the scratch one.

  Command command(const std::string& arguments) const;
  Program begin(const std::string& arguments) const;
  Ended attempt(const std::string& arguments, const std::string& input = "") const;

  /// The output of a command that must succeed.
  std::string drover(const std::string& arguments) const;

  /// All that was said by a command that must fail.
  std::string refusal(const std::string& arguments) const;

  /// Runs a command, and waits for the model to settle.
  void change(const std::string& arguments) const;

  void bootstrap() const;

  /// Writes bundle.yaml, and gives the arguments that bring it up.
  std::string up(const std::string& bundle) const;

  /// The output of a script that must succeed on a unit, without its last newline.
  std::string exec(const std::string& unit, const std::string& script) const;

  Status status(const std::string& arguments = "") const;

  // The charms.

  void write_charm(const std::string& name, const std::string& metadata) const;

  /// Has a unit, or each of an application's, run `script` in this hook from now on.
  void cue(const std::string& who, const std::string& hook, const std::string& script) const;

  /// Holds the unit at a gate the next time that it runs this hook.
  Gate hold(const std::string& unit, const std::string& hook) const;

  /// The hooks that succeeded, each with its remote unit: "db-relation-joined db/0".
  Words journal(const std::string& unit) const;
  Words last_hooks(const std::string& unit, std::size_t count) const;

  /// The first promise about their order that these hooks break, or nothing.
  std::string faults_in_order(const std::string& unit) const;

  /// What the unit read of the others' `greeting`, in its relation-changed hooks.
  Words heard(const std::string& unit) const;

  // Behind the scenes.

  pid_t controller_pid() const;
  std::string model_uuid(const std::string& model = "default") const;

  /// The provider's own account, over all models.
  std::vector<provider::MachineFolder> instances() const;
  Words machines_with_instances() const;
  provider::MachineFolder instance_of(const std::string& machine) const;
  pid_t agent_of(const std::string& plain_machine) const;

  /// Kills the controller and every process of every machine, as a power cut does.
  void cut_power() const;
  void kill_machine(const std::string& machine) const;

  /// For a controller on etcd. It stops and loses its home, and one that it invited takes its
  /// address.
  void replace_controller() const;

  std::string provider;
  fs::path program;
  Words launcher;  ///< Stands before the program, to run it as another user.
  Duration patience = usual_patience;
  TemporaryFolder scratch;
  fs::path folder = scratch.path();
  controller::Home home{folder / "home"};

 private:
  void check_logs() const;
  void kill_controller();
};

/// For tests that hold on both providers.
class OnEachProvider : public System, public testing::WithParamInterface<const char*> {
 protected:
  OnEachProvider() : System(GetParam()) {}
};

/// Two web units with a subordinate each, related to one db.
extern const char* const three_tiers;

}  // namespace drover::system
