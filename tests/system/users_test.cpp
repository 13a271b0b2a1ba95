#include <csignal>

#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Users : public System {
 protected:
  void TearDown() override {
    become("");
    System::TearDown();
  }

  /// Later commands are this user's, in a home of their own. With no name, they are admin's again.
  void become(const std::string& user) {
    launcher.clear();
    if (!user.empty()) launcher = {"env", "DROVER_HOME=" + (folder / user).string()};
  }

  void add_and_log_in(const std::string& user, const std::string& level) {
    become("");
    drover(fmt::format("add-user {0} --output {0}.pass", user));
    drover(fmt::format("grant {} {} default", user, level));
    become(user);
    drover(fmt::format("login {}.pass", user));
  }

  /// Each as "USER MODEL METHOD ENDING".
  Words audited(const std::string& flags = "") const {
    Words lines;
    const Json records = parse_json(drover("audit --format json " + flags));
    for (const Json& record : records.as_array()) {
      lines.push_back(fmt::format("{} {} {} {}", text_at(record, "/user"),
                                  text_at(record, "/model"), text_at(record, "/method"),
                                  text_at(record, "/ending")));
    }
    return lines;
  }
};

TEST_F(Users, DoWhatTheirAccessAllowsAndAreOnRecord) {
  bootstrap();
  drover("add-model private --no-switch");
  add_and_log_in("ci", "read");
  EXPECT_EQ(fs::status(folder / "ci.pass").permissions(), fs::perms(0600));
  EXPECT_EQ(fs::status(folder / "ci/pass").permissions(), fs::perms(0600));
  for (const char* looking : {"status", "models", "show-model", "show-controller", "whoami",
                              "users", "model-config", "history", "wait"}) {
    EXPECT_THAT(drover(looking), Not(HasSubstr("private"))) << looking;
  }
  EXPECT_THAT(refusal("status -m private"), HasSubstr("model 'private' not found"));
  EXPECT_THAT(refusal("add-machine"),
              AllOf(HasSubstr("needs write access to model 'default', and user 'ci' has read"),
                    HasSubstr("`drover grant ci write default`")));
  EXPECT_THAT(refusal("backup"), HasSubstr("only user 'admin'"));
  for (const char* only_at_home : {"bootstrap", "kill-controller -y"}) {
    EXPECT_THAT(refusal(only_at_home), HasSubstr("has only logged in")) << only_at_home;
  }

  become("");
  drover("grant ci write default");
  become("ci");
  up("applications: {web: {charm: ./web, num_units: 1}}");
  drover("up bundle.yaml");
  change("config web title=hunter2");
  drover("add-secret login password=hunter2");
  EXPECT_EQ(exec("web/0", "config-get title"), "hunter2");
  EXPECT_EQ(exec("web/0", "echo longer than a login # " + std::string(20'000, 'x')),
            "longer than a login");
  refusal("remove-relation web absent");
  EXPECT_THAT(drover("history"), HasSubstr("`drover config web title=...` by ci"));

  become("");
  end_process(controller_pid(), SIGKILL);
  bootstrap();
  EXPECT_THAT(audited("--user ci"),
              testing::IsSupersetOf(
                  {"ci default Client.AddMachines denied", "ci  Backup.Take denied",
                   "ci default Client.Deploy done", "ci default Client.UpdateApplication done",
                   "ci default Client.ChangeSecret done", "ci default Client.Exec done",
                   "ci default Client.RemoveRelation failed"}));
  EXPECT_THAT(audited("--model private"), ElementsAre("admin private Controller.AddModel done"));
  EXPECT_THAT(drover("audit --limit 0"),
              AllOf(HasSubstr(R"("config":["title"])"), HasSubstr("config-get title"),
                    Not(HasSubstr("hunter2")), Not(HasSubstr("aHVudGVyMg"))));

  become("ci");
  EXPECT_THAT(audited(), testing::Each(testing::StartsWith("ci ")));
  add_and_log_in("lead", "admin");
  EXPECT_THAT(
      audited(),
      AllOf(Contains("ci default Client.Deploy done"), Contains("admin default Users.Grant done"),
            Not(Contains(HasSubstr("private"))), Not(Contains(HasSubstr("Backup")))));
  EXPECT_EQ(drover("revoke ci write default"), "User 'ci' has read access to model 'default'.\n");

  // A new model of the same name is another model.
  drover("destroy-model default --no-prompt");
  become("");
  drover("add-model default");
  become("lead");
  EXPECT_THAT(refusal("status -m default"), HasSubstr("not found"));
}

TEST_F(Users, AreOnRecordAsDeniedForEveryBackupThatTheyTry) {
  bootstrap();
  add_and_log_in("ci", "read");
  constexpr std::size_t tries = 20;
  for (std::size_t made = 0; made < tries; ++made) {
    EXPECT_THAT(refusal("backup"), HasSubstr("only user 'admin'"));
  }
  EXPECT_EQ(audited("--limit 0"), std::vector<std::string>(tries, "ci  Backup.Take denied"));
}

TEST_F(Users, LoseTheirConnectionsWithTheirTokens) {
  bootstrap();
  add_and_log_in("ci", "read");
  const std::string id = text_at(parse_json(drover("whoami --format json")), "/tokens/0/id");
  Program watching = begin("events");
  watching.await_words("synced");

  become("");
  const std::string second = drover("add-token ci");
  const std::string expired = drover("add-token ci --valid-for 1ms");
  EXPECT_THAT(refusal("add-token ci --output ci.pass"), HasSubstr("File exists"));
  EXPECT_THAT(refusal("add-user ci"), HasSubstr("`drover add-token ci`"));
  drover("revoke-token ci " + id);
  const Ended ended = watching.finish();
  EXPECT_NE(ended.status, 0);
  EXPECT_THAT(ended.said(), testing::AnyOf(HasSubstr("was revoked"), HasSubstr("denied")));

  become("ci");
  EXPECT_THAT(refusal("status"), HasSubstr("was revoked, or has expired"));
  EXPECT_THAT(attempt("login", expired).said(), HasSubstr("was revoked, or has expired"));
  EXPECT_THAT(attempt("login", second.substr(0, 200)).said(), HasSubstr("cut short"));
  std::string as_mailed = "\xEF\xBB\xBFHere is your pass.\r\n\r\n";
  for (std::size_t start = 0; start < second.size(); start += 72) {
    as_mailed += "> " + second.substr(start, 72) + "\r\n";
  }
  EXPECT_EQ(attempt("login", as_mailed).status, 0);
  drover("status");
  drover("logout");
  EXPECT_THAT(refusal("status"), HasSubstr("there is no controller"));
}

}  // namespace
}  // namespace drover::system
