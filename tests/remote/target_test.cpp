#include "remote/target.hpp"

#include "remote/local_communicator.hpp"
#include "remote/ssh_communicator.hpp"
#include "remote/winrm/winrm_communicator.hpp"
#include "remote/winrm/wsman_connection.hpp"
#include "support/expect.hpp"

namespace drover::remote {
namespace {

template <typename Type>
bool type_name_gives(const std::string& name) {
  const auto made = make_communicator({.type = communicator_type(name)});
  return dynamic_cast<Type*>(made.get()) != nullptr;
}

TEST(Targets, ATypesNameChoosesTheCommunicator) {
  EXPECT_TRUE(type_name_gives<SshCommunicator>(""));
  EXPECT_TRUE(type_name_gives<SshCommunicator>("ssh"));
  EXPECT_TRUE(type_name_gives<WinrmCommunicator>("winrm"));
  EXPECT_TRUE(type_name_gives<LocalCommunicator>("local"));
  EXPECT_EQ(test::error_of([] { parse_target("telnet://host"); }).message(),
            "there is no communicator 'telnet': use ssh, winrm or local");
}

TEST(Targets, SshNeedsOnlyAHost) {
  EXPECT_EQ(parse_target("web1").ssh.address, "web1");
  const SshTarget full = parse_target("ssh://admin@[fe80::1]:2222").ssh;
  EXPECT_EQ(full.user, "admin");
  EXPECT_EQ(full.address, "fe80::1");
  EXPECT_EQ(full.port, 2222);
}

TEST(Targets, WinrmUsesHttpsUnlessToldOtherwise) {
  const auto url_of = [](const std::string& text) { return winrm_url(parse_target(text).winrm); };
  EXPECT_EQ(url_of("winrm://a@win1"), "https://win1:5986/wsman");
  EXPECT_EQ(url_of("winrm+http://a@win1/"), "http://win1:5985/wsman");
  EXPECT_EQ(url_of("WINRM://a@[::1]:443/other"), "https://[::1]:443/other");
  EXPECT_EQ(parse_target("winrm://ann@corp.test@win1").winrm.user, "ann@corp.test");
  EXPECT_EQ(parse_target(R"(winrm://CORP\ann@win1)").winrm.user, R"(CORP\ann)");
}

TEST(Targets, MistakesAreRefusedAndNoPasswordIsRepeated) {
  for (const std::string text :
       {"", "ssh://", "ssh://a@", "ssh://host:0", "ssh://host:65536", "ssh://host:x", "ssh://::1",
        "ssh://[::1", "ssh://host/path", "local://host", "winrm://a@host:5985",
        "winrm+http://a@host:5986", "winrm://a:hunter2@host", "winrm://a:hunter2"}) {
    const Error error = test::error_of([&] { parse_target(text); });
    EXPECT_EQ(error.kind(), ErrorKind::invalid) << text;
    EXPECT_THAT(error.render(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace drover::remote
