#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "modules/module_fixture.hpp"
#include "modules/services/systemctl.hpp"

namespace drover::modules {
namespace {

TEST(UnitProperties, ACommandMaySpanLines) {
  EXPECT_EQ(data::to_str(parse_unit_properties(
                "Id=a.service\nExecStart={ argv[]=sh -c a\nId=b ; }\nDescription={ x=y\nEmpty=\n")),
            "{'Id': 'a.service', 'ExecStart': '{ argv[]=sh -c a\\nId=b ; }', "
            "'Description': '{ x=y', 'Empty': ''}");
}

TEST(UnitProperties, NoValueHidesTheNextProperty) {
  EXPECT_TRUE(rc::check([](std::string value) {
    std::erase(value, '\n');
    const data::Dict properties = parse_unit_properties("Description=" + value + "\nId=a\n");
    RC_ASSERT(properties.size() == 2U);
    RC_ASSERT(properties.get("Id").as_string() == "a");
  }));
}

/// With a `systemctl` that notes its arguments, and shows a disabled unit that runs.
class StandInSystemctl : public ModuleTest {
 protected:
  data::Dict manage(data::Dict arguments) const {
    put("bin/systemctl",
        "#!/bin/sh\necho \"$*\" >>" + at("calls") +
            "\nprintf '%s\\n' Id=stand-in.service LoadState=loaded ActiveState=active "
            "UnitFileState=disabled NeedDaemonReload=no\n",
        0755);
    return run_call({.module = "service",
                     .arguments = std::move(arguments),
                     .environment = {{"PATH", at("bin")}}});
  }
};

TEST_F(StandInSystemctl, AConvergedTaskAsksOnce) {
  EXPECT_EQ(outcome(manage({{"name", "stand-in"},
                            {"state", "started"},
                            {"enabled", false},
                            {"masked", false},
                            {"use", "ansible.builtin.systemd"}})),
            "ok");
  EXPECT_EQ(read_file(at("calls")), "show -- stand-in\n");
}

TEST_F(StandInSystemctl, ANameIsNoOption) {
  manage({{"name", "-.mount"}, {"state", "restarted"}, {"no_block", true}, {"use", "systemd"}});
  EXPECT_EQ(read_file(at("calls")), "--no-block show -- -.mount\n--no-block restart -- -.mount\n");
}

TEST_F(StandInSystemctl, AManagerThatDoesNotRunIsNoMissingService) {
  put("bin/systemctl", "#!/bin/sh\necho 'Failed to connect to bus: No medium found' >&2\nexit 1\n",
      0755);
  const data::Dict result =
      run_call({.module = "systemd",
                .arguments = {{"name", "a"}, {"state", "stopped"}, {"scope", "user"}},
                .environment = {{"PATH", at("bin")}}});
  EXPECT_THAT(outcome(result), testing::StartsWith("Failed to connect to bus"));
}

TEST_F(StandInSystemctl, OtherManagersAreLeftToTheirModules) {
  for (const auto& [manager, module] : {std::pair{"sysvinit", "sysvinit"}, {"openrc", "service"}}) {
    const data::Dict result = manage({{"name", "a"}, {"state", "started"}, {"use", manager}});
    EXPECT_EQ(field(result.get(needs_python_field).as_dict(), "module"), module);
  }
  EXPECT_FALSE(path_exists(at("calls")));
}

}  // namespace
}  // namespace drover::modules
