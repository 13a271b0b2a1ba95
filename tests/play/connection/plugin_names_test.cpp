// A plugin of another collection is not one of Ansible's own, whatever its last name is.

#include "play/connection/dialer.hpp"
#include "support/expect.hpp"

namespace drover::play {
namespace {

TEST(PluginNames, OfConnectionsAreKnownOnlyInTheCoreCollections) {
  for (const std::string collection : {"", "ansible.builtin.", "ansible.legacy."}) {
    EXPECT_TRUE(is_local_route({.type = collection + "local"}));
    EXPECT_FALSE(is_local_route({.type = collection + "ssh"}));
  }
  for (const char* type : {"someone.other.local", "someone.other.ssh"}) {
    EXPECT_THAT(test::error_of([&] { is_local_route({.type = type}); }).message(),
                testing::HasSubstr(type));
  }
}

TEST(PluginNames, OfBecomeMethodsAreKnownOnlyInTheCoreCollections) {
  const auto script_for = [](const std::string& method) {
    return as_other_user({.method = method}, "mark", "true");
  };
  for (const std::string method : {"sudo", "su"}) {
    EXPECT_EQ(script_for("ansible.builtin." + method), script_for(method));
    EXPECT_THAT(test::error_of([&] { script_for("someone.other." + method); }).message(),
                testing::HasSubstr("someone.other." + method));
  }
}

}  // namespace
}  // namespace drover::play
