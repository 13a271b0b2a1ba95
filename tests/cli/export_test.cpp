#include <gmock/gmock.h>

#include "base/yaml.hpp"
#include "cli/export/bundle_text.hpp"
#include "cli/export/inventory_text.hpp"
#include "cli/sample_model.hpp"

namespace drover::cli {
namespace {

std::string exported_at(const ExportedBundle& bundle, const char* pointer) {
  return dump_json(yaml::parse(bundle.text, "bundle.yaml").to_json().at_pointer(pointer));
}

TEST(Export, KeepsWhatWasAskedOfAPoolButNotWhatItChose) {
  ModelToExport model{.status = sample_model(),
                      .details = {{"0", {.placement = "a"}}, {"1", {.placement = "b,edge"}}},
                      .pool = {.hosts = {"a", "b"}, .groups = {"all", "edge"}}};
  EXPECT_EQ(exported_at(bundle_of(model), "/applications/db/to"), R"(["host=a"])");
  EXPECT_EQ(exported_at(bundle_of(model), "/applications/web/to"), R"(["group=edge"])");
  EXPECT_EQ(exported_at(bundle_of(model), "/applications/db/protected"), "true");

  model.status.applications[0].units[0].machine = "1";
  EXPECT_EQ(exported_at(bundle_of(model), "/applications/db/to"), R"(["group=edge"])");
  EXPECT_EQ(exported_at(bundle_of(model), "/applications/web/to"), R"(["db/0"])");
  EXPECT_THAT(bundle_of(model).omissions, testing::Contains(testing::HasSubstr("no unit (0)")));

  model.details["1"] = {.constraints = {.cores = 2}, .placement = "b,all"};
  model.status.machines[0].label = "1";
  EXPECT_EQ(exported_at(bundle_of(model), "/machines"), R"({"2":{"constraints":"cores=2"}})");
}

TEST(Export, LeavesOutWhatIsBeingRemoved) {
  ModelToExport model{.status = sample_model()};
  model.status.applications[0].life = wire::Life::dying;
  EXPECT_THAT(bundle_of(model).text, testing::Not(testing::HasSubstr("db")));
  model.status.applications.resize(1);
  EXPECT_THROW(bundle_of(model), Error);
}

TEST(Export, WhatAMachineSaysOfItselfIsNoTemplateToAnsible) {
  wire::ModelStatus model = sample_model();
  model.machines[0].addresses.public_address = "{{ 6 * 7 }}";
  EXPECT_THAT(ansible_inventory_of(model, {}, {}, "/home"),
              testing::AllOf(testing::HasSubstr("ansible_host: !unsafe"),
                             testing::HasSubstr("ansible_user: root")));
}

}  // namespace
}  // namespace drover::cli
