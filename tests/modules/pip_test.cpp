#include <rapidcheck.h>

#include "base/text.hpp"
#include "modules/module_fixture.hpp"
#include "modules/packages/python_requirements.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

TEST(PythonVersions, AreInTheOrderOfPep440) {
  const std::vector<std::string> rising =
      split("0.9 1.dev1 1a1.dev1 1a1 1b2 1rc1 1 1.post1.dev1 1.post1 1.0.1 1.10 1!0", ' ');
  for (std::size_t left = 0; left < rising.size(); ++left) {
    for (std::size_t right = 0; right < rising.size(); ++right) {
      EXPECT_EQ(python_version_fits(rising[left], "<=" + rising[right]), left <= right)
          << rising[left] << " and " << rising[right];
    }
  }
}

TEST(PythonVersions, FitSpecifiers) {
  for (const char* fitting : {"", "==1.4.2.0", "==1.*", "~=1.3", ">1, <2", "!=1.5.*"}) {
    EXPECT_EQ(python_version_fits("1.4.2+ours", fitting), true) << fitting;
  }
  for (const char* other : {"==1.4", "~=1.3.0", ">1, <1.4", "!=1.*", "==1.4.2+theirs"}) {
    EXPECT_EQ(python_version_fits("1.4.2+ours", other), false) << other;
  }
  EXPECT_EQ(python_version_fits("2rc1", "<2"), false);
  EXPECT_EQ(python_version_fits("2.post1", ">2"), false);
  EXPECT_EQ(python_version_fits("2", "===2"), std::nullopt);
}

TEST(PythonMarkers, HoldOrAreLeftToPip) {
  const auto holds = [](const std::string& marker) {
    return python_marker_holds(marker, {{"python_version", "3.11"}, {"extra", "a-b"}});
  };
  EXPECT_EQ(holds("python_version > '3.9' and (extra == 'c' or extra == \"A_b\")"), true);
  EXPECT_EQ(holds("'3.9' > python_version or python_version not in '3.11 3.12'"), false);
  EXPECT_EQ(holds("platform_release > '5'"), std::nullopt);
  const std::vector<std::string> words{"(", ")", "extra == 'a-b'", "'1' > '2'", "or", "and", "'"};
  EXPECT_TRUE(rc::check([&] {
    const std::string marker =
        join(*rc::gen::resize(
                 5, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words))),
             " ");
    const std::optional<bool> answer = holds(marker);
    if (answer && !marker.empty()) RC_ASSERT(holds("(" + marker + ") and '1' < '2'") == answer);
  }));
}

/// A real virtual environment, whose pip only fails: the tests are of when it is started.
class Pip : public ModuleTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(ask_program({"/usr/bin/python3", "-m", "venv", "--without-pip", at("env")}));
    put("env/bin/pip", fmt::format("#!{}\nexit('pip ran')\n", at("env/bin/python3")), 0755);
    pretend_installed("Web_App-1.0",
                      "Version: 1.0\nRequires-Dist: lib (>=2)\nRequires-Dist: tls; extra == 'tls'\n"
                      "Requires-Dist: old; python_version < '3'\n\nRequires-Dist: prose");
    pretend_installed("lib-2.0", "Version: 2.0\r\nRequires-Dist: web.app\r\n");
  }

  void pretend_installed(const std::string& record, const std::string& metadata) const {
    put(fmt::format("env/lib/{}/site-packages/{}.dist-info/METADATA", names_in(at("env/lib")).at(0),
                    record),
        metadata);
  }

  std::string outcome_of(data::Dict arguments, data::Dict environment = {}) const {
    arguments.set("virtualenv", at("env"));
    return outcome(run_call({.module = "pip",
                             .arguments = std::move(arguments),
                             .environment = std::move(environment)}));
  }
};

TEST_F(Pip, IsNotStartedWhenAllIsRight) {
  EXPECT_EQ(outcome_of({{"name", "web-app>=1,<2, LIB"}, {"extra_args", "-f /x --no-index"}}), "ok");
  EXPECT_EQ(outcome_of({{"name", "other"}, {"state", "absent"}}), "ok");
  EXPECT_EQ(outcome_of({{"requirements", put("r.txt", "\xEF\xBB\xBF# a\r\nlib==2.0 # b\r\n")}}),
            "ok");
}

TEST_F(Pip, IsStartedWheneverItMayHaveWork) {
  const auto starts_pip = testing::HasSubstr("pip ran");
  for (const data::Dict& arguments :
       {data::Dict{{"name", "web-app[tls]"}}, data::Dict{{"name", "lib"}, {"version", "2.1"}},
        data::Dict{{"name", "lib"}, {"state", "absent"}},
        data::Dict{{"name", "lib"}, {"extra_args", "--upgrade"}},
        data::Dict{{"name", "lib"}, {"extra_args", "--no-index other"}},
        data::Dict{{"requirements", put("r.txt", "lib\n-r more.txt\n")}}}) {
    EXPECT_THAT(outcome_of(arguments), starts_pip) << data::to_str(arguments);
  }
  EXPECT_THAT(outcome_of({{"name", "lib"}}, {{"PIP_TARGET", "/x"}}), starts_pip);
  put("env/pip.conf", "[install]\nupgrade = yes\n");
  EXPECT_THAT(outcome_of({{"name", "lib"}}), starts_pip);
}

TEST_F(Pip, ANameIsNeverAnOption) {
  EXPECT_THAT(outcome_of({{"name", "lib, --index-url=x"}}),
              testing::HasSubstr("cannot be the name"));
}

}  // namespace
}  // namespace drover::modules
