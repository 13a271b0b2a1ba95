#include "charm/samples.hpp"

namespace drover::charm {
namespace {

TEST(Metadata, HasEveryEndpointAndThenTheImplicitOne) {
  const Metadata charm = metadata_of(R"(
name: web
summary: Keys that only describe a charm are passed over.
links: {source: somewhere}
storage: {}
provides:
  website: http
requires:
  db: {interface: redis, limit: 1, optional: true}
  host: {interface: juju-info, scope: container}
peers:
  ring: {interface: ring}
extra-bindings:
  admin:
)");
  using enum wire::Role;
  EXPECT_EQ(charm.name, "web");
  EXPECT_FALSE(charm.subordinate);
  EXPECT_THAT(charm.extra_bindings, testing::ElementsAre("admin"));
  const std::vector<wire::Endpoint> expected{
      {"website", provider, "http"},
      {"db", requirer, "redis", wire::Scope::global, 1},
      {"host", requirer, "juju-info", wire::Scope::container},
      {"ring", peer, "ring"},
      {.name = "juju-info", .interface = "juju-info", .implicit = true}};
  EXPECT_EQ(charm.endpoints, expected);
}

TEST(Metadata, LetsASubordinateUseTheImplicitEndpointsName) {
  const Metadata charm = metadata_of(
      "name: logs\nsubordinate: true\n"
      "requires: {juju-info: {interface: juju-info, scope: container}}");
  EXPECT_TRUE(charm.subordinate);
  ASSERT_EQ(charm.endpoints.size(), 1);
  EXPECT_EQ(charm.endpoints[0].role, wire::Role::requirer);
}

TEST(Metadata, TakesItsRevisionFromTheRevisionFile) {
  const auto revision_of = [](const std::string& text) {
    return read_metadata({{"metadata.yaml", {.data = "name: a"}}, {"revision", {.data = text}}}, "")
        .revision;
  };
  EXPECT_EQ(revision_of("42\r\n"), 42);
  EXPECT_EQ(revision_of(""), 0);
  expect_refusals("revision", revision_of, {{"v2", 1, "whole number"}, {"-1", 1, "from 0"}});
}

TEST(Metadata, RefusesMistakesAtTheirLine) {
  expect_refusals(
      "metadata.yaml", [](const std::string& text) { metadata_of(text); },
      {{"summary: x", 1, "the charm has no 'name'"},
       {"- name: a", 1, "must be a map"},
       {"\nname: My_App", 2, "'My_App' is not a valid application name"},
       {"name: a\nRequires: {db: redis}", 2, "did you mean 'requires'?"},
       {"name: a\nrequries: {db: redis}", 2, "did you mean 'requires'?"},
       {"name: a\nprovide: {db: redis}", 2, "did you mean 'provides'?"},
       {"name: a\nrequires:\n  db: {interfase: x}", 3, "did you mean 'interface'?"},
       {"name: a\nrequires:\n  db: {limit: 1}", 3, "endpoint 'db' has no 'interface'"},
       {"name: a\nrequires:\n  db: {interface: x, scope: contaner}", 3, "mean 'container'?"},
       {"name: a\nrequires:\n  db: {interface: x, limit: -1}", 3, "'limit' must be from 0"},
       {"name: a\nrequires: {db: x}\nprovides: {db: x}", 2, "two endpoints named 'db'"},
       {"name: a\nrequires:\n  ../db: x", 3, "'../db' is not a valid endpoint name"},
       {"name: a\nsubordinate: true", 2, "needs a 'requires' endpoint of 'scope: container'"},
       {"name: a\nsubordinate: maybe", 2, "must be true or false"},
       {"name: a\ncontainers: {app: {}}", 2, "Kubernetes"}});
}

TEST(Metadata, TakesNoKeyOfPublishedCharmsForASlip) {
  for (const char* key : {"summary",     "description", "display-name", "maintainer",
                          "maintainers", "tags",        "categories",   "series",
                          "assumes",     "terms",       "docs",         "source",
                          "issues",      "website",     "links",        "min-juju-version",
                          "payloads",    "devices",     "deployment",   "charm-user",
                          "type",        "title",       "parts",        "bases"}) {
    EXPECT_EQ(metadata_of(fmt::format("name: a\n{}: x", key)).name, "a") << key;
  }
}

}  // namespace
}  // namespace drover::charm
