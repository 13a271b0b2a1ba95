#include "wire/names.hpp"

#include "support/expect.hpp"

namespace drover::wire {
namespace {

TEST(Names, OfApplicationsAreWordsThatCannotBeTakenForUnits) {
  for (const char* name : {"web", "a", "log-collector", "k8s", "web-2x"}) {
    EXPECT_TRUE(is_application_name(name)) << name;
  }
  for (const char* name :
       {"", "Web", "1web", "web-0", "web-", "-web", "a--b", "a_b", "a/0", ".."}) {
    EXPECT_FALSE(is_application_name(name)) << name;
  }
  EXPECT_TRUE(is_application_name(std::string(63, 'a')));
  EXPECT_FALSE(is_application_name(std::string(64, 'a')));
}

TEST(Names, OfUnitsAndMachinesHaveOneSpelling) {
  EXPECT_TRUE(is_unit_name("web/0"));
  EXPECT_TRUE(is_machine_id("12"));
  for (const char* number : {"", "01", "-1", "-0", "+1", "1/2", "x", "99999999999999999999"}) {
    EXPECT_FALSE(is_machine_id(number)) << number;
    EXPECT_FALSE(is_unit_name(std::string("web/") + number)) << number;
  }
  EXPECT_FALSE(is_unit_name("web"));
  EXPECT_FALSE(is_unit_name("/0"));
}

TEST(Names, AreRefusedWithTheRule) {
  const Error error = test::error_of([] { check_application_name("My App"); });
  EXPECT_EQ(error.message(), "'My App' is not a valid application name");
  EXPECT_THAT(error.hint(), testing::HasSubstr("lower-case"));
  EXPECT_NO_THROW(check_model_name("2026-test"));
  EXPECT_THROW(check_model_name("../other"), Error);
}

TEST(Names, OfUnitsGiveTheirApplicationAndAFlatForm) {
  EXPECT_EQ(application_of("log-collector/3"), "log-collector");
  EXPECT_EQ(flat_name("log-collector/3"), "log-collector-3");
}

}  // namespace
}  // namespace drover::wire
