#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include "modules/accounts/key_lines.hpp"
#include "modules/module_fixture.hpp"
#include "modules/system/accounts.hpp"

namespace drover::modules {
namespace {

using testing::HasSubstr;

TEST(KeyLines, AuthorizedKeysAreRead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ssh-rsa A", "ssh-rsa A \n"},
      {" ssh-rsa\tA  two  words\r\n", "ssh-rsa A two words\n"},
      {R"(no-pty,command="a \" ssh-rsa B," sk-x A c)",
       R"(no-pty,command="a \" ssh-rsa B," sk-x A c)"
       "\n"},
      {"# ssh-rsa A", ""},
      {"ssh-rsa", ""},
      {"command=\"open ssh-rsa A", ""},
      {"", ""}};
  for (const auto& [line, expected] : cases) {
    const std::optional<AuthorizedKey> key = parse_authorized_key(line);
    EXPECT_EQ(key ? key->line() : "", expected) << line;
  }
}

TEST(KeyLines, AKeyIsWrittenAsOneLineThatMeansTheSame) {
  EXPECT_TRUE(rc::check([] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("a", "=", ",", "\"", "\\", " ", "#", "\n", " ssh-rsa A "));
    std::string text;
    for (const std::string& piece : pieces) text += piece;
    const std::optional<AuthorizedKey> key = parse_authorized_key("no-pty" + text + " ssh-rsa B");
    if (!key) return;
    const std::string line = key->line();
    RC_ASSERT(line.find('\n') == line.size() - 1);
    RC_ASSERT(parse_authorized_key(line).value().means_the_same_as(*key));
  }));
}

class AuthorizedKeys : public ModuleTest {
 protected:
  std::string authorize(const data::Dict& more) const {
    data::Dict arguments{{"user", Accounts().user(geteuid()).value().name},
                         {"path", at("home/.ssh/keys")},
                         {"key", "ssh-rsa NEW"}};
    arguments.update(more);
    return outcome("authorized_key", arguments);
  }
};

TEST_F(AuthorizedKeys, OtherLinesKeepTheirBytesAndEveryCopyOfAKeyGoes) {
  const std::string path = put("home/.ssh/keys", "#\r\nssh-rsa OLD\n#\r\nno-pty ssh-rsa OLD\nx  y");
  EXPECT_EQ(authorize({{"key", "ssh-rsa OLD"}, {"state", "absent"}}), "changed");
  EXPECT_EQ(authorize({{"key", "\xEF\xBB\xBFssh-rsa NEW\r\n\r\n"}}), "changed");
  EXPECT_EQ(authorize({}), "ok");
  EXPECT_EQ(read_file(path), "#\r\n#\r\nx  y\nssh-rsa NEW \n");
  EXPECT_EQ(mode_at("home/.ssh"), 0700U);
}

TEST_F(AuthorizedKeys, OptionsAndCommentsStayOnTheirLine) {
  EXPECT_THAT(authorize({{"comment", "a\nssh-rsa B"}}), HasSubstr("one line"));
  for (const char* options : {"no-pty\nssh-rsa B", "no-pty ssh-rsa B", "command=\"open"}) {
    EXPECT_THAT(authorize({{"key_options", options}}), HasSubstr("invalid key_options"));
  }
  EXPECT_FALSE(path_exists(at("home")));
}

TEST_F(AuthorizedKeys, ALinkIsReplacedUnlessItIsFollowed) {
  const std::string target = put("home/.ssh/real", "");
  fs::create_symlink("real", at("home/.ssh/keys"));
  EXPECT_EQ(authorize({{"follow", true}}), "changed");
  EXPECT_EQ(authorize({{"key", "ssh-rsa MORE"}}), "changed");
  EXPECT_EQ(read_file(target), "ssh-rsa NEW \n");
  EXPECT_EQ(read_file(at("home/.ssh/keys")), "ssh-rsa NEW \nssh-rsa MORE \n");
}

TEST_F(AuthorizedKeys, AUsersLinkLeadsOnlyToWhatIsTheUsers) {
  if (geteuid() != 0) GTEST_SKIP() << "this needs root";
  constexpr uid_t user = 60301;
  const std::string others = put("other/keys", "kept\n");
  fs::create_directories(at("home/plain"));
  for (const auto& [link, target] :
       {std::pair{"home/.ssh", "other"}, {"home/plain/keys", "other/keys"}}) {
    fs::create_symlink(at(target), at(link));
    ASSERT_EQ(lchown(at(link).c_str(), user, user), 0);
  }
  EXPECT_THAT(authorize({}), HasSubstr("not that user's"));
  EXPECT_THAT(authorize({{"path", at("home/plain/keys")}}), HasSubstr("not that user's"));
  EXPECT_EQ(read_file(others), "kept\n");

  ASSERT_EQ(chown(at("other").c_str(), user, user), 0);
  EXPECT_EQ(authorize({{"manage_dir", false}}), "changed");
  EXPECT_EQ(read_file(others), "kept\nssh-rsa NEW \n");
}

class KnownHosts : public ModuleTest {
 protected:
  /// A well-formed key, which differs by its last letter.
  static std::string key_line(const std::string& hosts, char letter) {
    return hosts + " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + std::string(42, 'A') + letter + "\n";
  }

  std::string know(data::Dict arguments) const {
    arguments.update({{"name", "web"}, {"path", at("hosts")}});
    return outcome("known_hosts", arguments);
  }
};

TEST_F(KnownHosts, AHashedKeyIsFoundAgainAndReplaced) {
  const std::string path = put("hosts", key_line("db", 'B'), 0640);
  EXPECT_EQ(know({{"key", key_line("web", 'C')}, {"hash_host", true}}), "changed");
  EXPECT_EQ(know({{"key", key_line("web", 'C')}, {"hash_host", true}}), "ok");
  EXPECT_THAT(read_file(path), testing::StartsWith(key_line("db", 'B') + "|1|"));
  EXPECT_EQ(know({{"key", key_line("web", 'D')}}), "changed");
  EXPECT_EQ(read_file(path), key_line("db", 'B') + key_line("web", 'D'));
  EXPECT_EQ(mode_at("hosts"), 0640U);
}

TEST_F(KnownHosts, SeveralKeysConvergeAndRevocationsStay) {
  const std::string revoked = key_line("@revoked web", 'B');
  const std::string path = put("hosts", revoked);
  const std::string keys = key_line("web", 'C') + key_line("web", 'D');
  EXPECT_EQ(know({{"key", "# web:22 SSH-2.0\n" + keys}}), "changed");
  EXPECT_EQ(know({{"key", keys}}), "ok");
  EXPECT_EQ(read_file(path), revoked + keys);
  EXPECT_EQ(know({{"state", "absent"}}), "changed");
  EXPECT_EQ(know({{"state", "absent"}}), "ok");
  EXPECT_EQ(read_file(path), revoked);
}

}  // namespace
}  // namespace drover::modules
