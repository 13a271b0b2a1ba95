#include <csignal>
#include "base/digest.hpp"
#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Secrets : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    drover(
        up("applications: {db: {charm: ./db, num_units: 1}, web: {charm: ./web, num_units: 1}}\n"
           "relations: [[web, db]]"));
  }

  std::string denial(const std::string& id) const {
    return refusal("exec --unit web/0 -- secret-get " + id);
  }

  /// The files of the controller and its machines that hold `text`, as it is or in base64.
  Words files_with(const std::string& text) const {
    Words found;
    for (const auto& entry : fs::recursive_directory_iterator(home.root())) {
      if (entry.is_symlink() || !entry.is_regular_file()) continue;
      const std::string content = read_file(entry);
      if (content.find(text) != content.npos || content.find(to_base64(text)) != content.npos) {
        found.push_back(entry.path());
      }
    }
    return found;
  }
};

TEST_F(Secrets, OfACharmAreGrantedRevisedAndRevoked) {
  const std::string id = exec("db/0", "secret-add --label login password=first");
  EXPECT_THAT(denial(id), HasSubstr("permission denied"));
  exec("db/0", "secret-grant -r 0 " + id);
  EXPECT_EQ(exec("web/0", "secret-get --label theirs " + id + " password"), "first");

  cue("web", "secret-changed", R"(echo "$JUJU_SECRET_ID $JUJU_SECRET_LABEL" >told)");
  cue("db", "secret-remove",
      R"(secret-remove "$JUJU_SECRET_ID" --revision "$JUJU_SECRET_REVISION")");
  exec("db/0", "secret-set " + id + " password=second");
  drover("wait");
  EXPECT_EQ(exec("web/0", "cat told"), id + " theirs");
  EXPECT_EQ(exec("web/0", "secret-get --label theirs; secret-get --label theirs --refresh"),
            "password: first\npassword: second");
  drover("wait");
  EXPECT_EQ(journal("db/0").back(), "secret-remove");
  EXPECT_THAT(refusal("show-secret --reveal --revision 1 " + id), HasSubstr("not found"));

  exec("db/0", "secret-revoke -r 0 " + id);
  EXPECT_THAT(denial(id), HasSubstr("permission denied"));
  change("remove-application db --no-prompt");
  EXPECT_THAT(denial(id), HasSubstr("not found"));
}

TEST_F(Secrets, TellTheirOwnerWhenTheyExpire) {
  const Gate expired = hold("db/0", "secret-expired");
  exec("db/0", "secret-add --owner unit --expire 1s key=value");
  expired.await_arrival();
  expired.open();
  drover("wait");
  EXPECT_THAT(journal("db/0"), Contains("secret-expired").Times(1));
}

TEST_F(Secrets, OfAUserAreReadByThoseGranted) {
  const std::string id = trim(drover("add-secret login password=first"));
  EXPECT_THAT(denial(id), HasSubstr("drover grant-secret"));
  drover("grant-secret login web");
  EXPECT_EQ(exec("web/0", "secret-get " + id + " password"), "first");

  change("update-secret login password=second");
  EXPECT_EQ(journal("web/0").back(), "secret-changed");
  EXPECT_THAT(drover("show-secret login"), Not(HasSubstr("second")));
  EXPECT_THAT(drover("show-secret login --reveal"), HasSubstr("password: second"));
  drover("remove-secret login");
  EXPECT_EQ(trim(drover("secrets --format json")), "{}");
}

TEST_F(Secrets, AreInNoStoreLogOrHistoryAndOutliveARestart) {
  cue("db", "config-changed", "secret-add --label own key=correct-horse; echo plain-witness");
  const std::string id = trim(drover("add-secret login key=battery-staple"));
  change("trust db");
  end_process(controller_pid(), SIGKILL);
  change("bootstrap");

  EXPECT_EQ(exec("db/0", "secret-get --label own"), "key: correct-horse");
  EXPECT_THAT(drover("show-secret --reveal " + id), HasSubstr("battery-staple"));
  EXPECT_THAT(files_with("plain-witness"), Not(IsEmpty()));
  EXPECT_THAT(files_with("correct-horse"), IsEmpty());
  EXPECT_THAT(files_with("battery-staple"), IsEmpty());
}

TEST_F(Secrets, ArePrunedOnlyWhileThatIsAskedFor) {
  drover("add-secret login key=first");
  drover("update-secret login key=second --auto-prune");
  drover("update-secret login key=third --auto-prune=false");
  EXPECT_THAT(refusal("show-secret login --reveal --revision 1"), HasSubstr("not found"));
  EXPECT_THAT(drover("show-secret login --reveal --revision 2"), HasSubstr("key: second"));
}

TEST_F(Secrets, AreGivenUpOnlyOnPurposeWhenTheirKeyIsLost) {
  drover("add-secret login key=first");
  end_process(controller_pid(), SIGKILL);
  const fs::path key = home.store_file().parent_path() / "secrets.key";
  fs::remove(key);
  EXPECT_THAT(refusal("bootstrap"), AllOf(HasSubstr("secrets.key"), HasSubstr("backup")));
  EXPECT_FALSE(fs::exists(key));

  replace_file(key, "another");
  change("bootstrap");
  EXPECT_THAT(refusal("show-secret login --reveal"), HasSubstr("another key"));
  drover("update-secret login key=second");
  EXPECT_THAT(drover("show-secret login --reveal"), HasSubstr("key: second"));
}

}  // namespace
}  // namespace drover::system
