#include "base/digest.hpp"
#include "system/support/roles.hpp"

namespace drover::system {
namespace {

/// A user whose umask hides nothing, and whose home is open to all who look.
class PrivateFiles : public WithRoles {
 protected:
  PrivateFiles() : WithRoles("local") {
    launcher = {"sh", "-c", "umask 0; exec \"$@\"", "sh"};
    fs::create_directory(home.root());
    fs::permissions(home.root(), static_cast<fs::perms>(0755));
  }

  /// What another user could reach under `top` and either read or change.
  static Words open_to_others(const fs::path& top) {
    Words found;
    for (const fs::directory_entry& entry : fs::directory_iterator(top)) {
      if (entry.is_symlink()) continue;
      const auto mode = static_cast<unsigned>(entry.status().permissions());
      if ((mode & (entry.is_directory() ? 0022U : 0066U)) != 0) {
        found.push_back(entry.path().filename());
      } else if (entry.is_directory() && (mode & 0011U) != 0) {
        std::ranges::move(open_to_others(entry), std::back_inserter(found));
      }
    }
    return found;
  }
};

TEST_F(PrivateFiles, HoldEverySecretWhateverTheUmask) {
  const std::string secret = "only-for-root";
  write("store/tasks/main.yml", "- debug: {msg: '{{ token | length }}'}\n");
  bootstrap();
  drover("add-secret api key=" + secret);
  drover(
      up("applications: {store: {role: ./roles/store, num_units: 1, vars: {token: "
         "'secret:api#key'}}}"));
  drover("dashboard --metrics");
  drover("backup out/backup");
  drover("export out/export");

  EXPECT_THAT(open_to_others(home.root()), testing::IsSubsetOf({"current-model"}));
  EXPECT_THAT(open_to_others(folder / "out"), testing::IsSubsetOf({"export"}));
  EXPECT_THAT(open_to_others(folder / "out/export"), testing::IsSubsetOf({"charms", "roles"}));
  // These stay private if their folder is copied or opened up.
  EXPECT_THAT(open_to_others(home.store_file().parent_path()),
              testing::IsSubsetOf({"settings.json", "id"}));
  EXPECT_TRUE(fs::exists(home.store_file().string() + "-wal"));

  // On the machine, charms' services need the way to their files, so the folders are open.
  const std::string script = fmt::format(R"sh(umask 0
id=$(secret-add key={0}) && secret-get "$id" -o fetched
agent=$(cd ../../.. && pwd)
own=$(sed 's/.*"secret":"\([^"]*\)".*/\1/' "$agent/agent.json")
for_exec=$(sed -n "s/^export JUJU_CONTEXT_ID='\(.*\)'/\1/p" /usr/bin/juju-exec)
{{ find "$agent" -name 'journal*'
  grep -rlF -D skip -e {0} -e {1} -e "$own" -e "$for_exec" -e "$JUJU_CONTEXT_ID" \
    "$agent" /usr/bin/juju-exec /var/log/drover-agent.log /tmp
}} | xargs stat -c '%a %n' | sed 's, .*/, ,' | sort -u
find "$agent" ! -type l -perm /022)sh",
                                         secret, to_base64(secret));
  EXPECT_THAT(split(exec("store/0", script), '\n'),
              testing::UnorderedElementsAre("600 agent.json", "600 fetched", "600 journal",
                                            "600 running", "700 juju-exec"));
}

}  // namespace
}  // namespace drover::system
