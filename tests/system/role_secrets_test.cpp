// Vaults and secrets in roles: where they arrive, and where they never show.

#include "base/digest.hpp"
#include "data/vault.hpp"
#include "system/support/roles.hpp"

namespace drover::system {
namespace {

using RoleSecrets = WithRoles;

TEST_F(RoleSecrets, ReachOnlyTheUnitsThatNeedThemAndNeverShow) {
  const data::VaultSecret key{"default", "the-password"};
  write_file(folder / "password", key.password);
  write("store/vars/main.yml", data::Vault::encrypt("salt: whole-file-value", key));
  write("store/tasks/main.yml", R"(
- {name: 'Use {{ login }}', debug: {msg: '{{ login }} {{ salt }} {{ token }}'}}
- copy: {content: '{{ login }} {{ salt }} {{ token }}', dest: '@OUT/store'}
)");
  write("client/tasks/main.yml", R"(
- debug: {var: relations}
- copy: {content: '{{ d.port }} {{ d.url }} {{ d.basic | b64decode }} {{ d.token }}', dest: '@OUT/client'}
  vars: {d: '{{ relations.db[0].data }}'}
)");
  const std::string inline_vault = dump_json(Json(data::Vault::encrypt("inline-value", key)));
  const std::string arguments = up(R"(applications:
  store:
    role: ./roles/store
    num_units: 1
    vars: {login: !vault )" + inline_vault +
                                   R"(, token: "secret:api#key"}
    provides:
      db:
        interface: sql
        data: {port: 5432, url: "sql://{{ login }}", basic: "{{ salt | b64encode }}", token: "secret:api#key"}
  client: {role: ./roles/client, num_units: 1, requires: {db: sql}}
  web: {charm: ./web, num_units: 1}
relations: [[client, store]]
)") + " --vault-password-file password";

  bootstrap();
  EXPECT_THAT(refusal(arguments), HasSubstr("drover add-secret api"));
  drover("add-secret api key=first-token other=unused");
  std::string shown = attempt(arguments).said();
  EXPECT_EQ(out("store"), "inline-value whole-file-value first-token");
  EXPECT_EQ(out("client"), "5432 sql://inline-value whole-file-value first-token");

  change("update-secret api key=second-token other=unused");
  EXPECT_EQ(out("client"), "5432 sql://inline-value whole-file-value second-token");

  const Json contents = parse_json(drover("show-unit client/0 --format json"));
  EXPECT_THAT(dump_json(contents), HasSubstr(R"("port":"5432")"));
  const std::string reference = exec("client/0", "relation-get -r $(relation-ids db) url store/0");
  EXPECT_THAT(refusal("exec --unit web/0 -- secret-get " + reference),
              HasSubstr("permission denied"));

  for (const char* command : {"config store", "status --format json", "history --format json",
                              "debug-log --replay --no-tail", "show-unit client/0",
                              "events --no-tail", "export copy", "export --inventory"})
    shown += drover(command);
  shown += read_file(folder / "copy/bundle.yaml");
  for (const auto& entry : fs::directory_iterator(home.store_file().parent_path())) {
    if (entry.is_regular_file()) shown += read_file(entry);
  }
  for (const std::string secret :
       {"inline-value", "whole-file-value", "first-token", "second-token", "the-password"}) {
    EXPECT_EQ(shown.find(secret), shown.npos) << secret;
    EXPECT_EQ(shown.find(to_base64(secret)), shown.npos) << secret;
  }

  drover("revoke-secret api store");
  change("config store login=plain");
  EXPECT_THAT(status().workload("store/0"),
              HasSubstr("blocked: the secret 'api' is gone or not granted"));
}

}  // namespace
}  // namespace drover::system
