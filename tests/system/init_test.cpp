#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Init = System;

TEST_F(Init, WritesABundleThatWorksAsItSays) {
  EXPECT_THAT(drover("init hello"), HasSubstr("drover up hello\n"));
  drover("up hello --provider plain");
  change("config hello hello_greeting=Welcome");
  EXPECT_THAT(drover("run hello/0 show"),
              AllOf(HasSubstr("Welcome from hello/0"), HasSubstr("is at")));

  write_file(folder / "hello/bundle.yaml", "mine");
  EXPECT_THAT(refusal("init hello"), HasSubstr("hello/bundle.yaml is there already"));
  EXPECT_EQ(read_file(folder / "hello/bundle.yaml"), "mine");

  fs::rename(folder / "hello/roles/hello", folder / "My Role: 2");
  EXPECT_THAT(refusal("init other --role gone"), HasSubstr("there is no role at gone"));
  drover("init other --role 'My Role: 2'");
  EXPECT_THAT(drover("up other --dry-run"), HasSubstr("+ deploy my-role2, from a role"));
}

}  // namespace
}  // namespace drover::system
