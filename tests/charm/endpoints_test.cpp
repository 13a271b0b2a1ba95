#include "charm/endpoints.hpp"

#include "charm/samples.hpp"

namespace drover::charm {
namespace {

using testing::HasSubstr;

const Metadata& charm_named(const std::string& name) {
  static const std::map<std::string, Metadata> charms{
      {"web", metadata_of("name: web\nprovides: {site: http, log: logfile}\n"
                          "requires: {cache: redis, sessions: redis}\npeers: {ring: ring}")},
      {"proxy", metadata_of("name: proxy\nrequires: {backend: http}")},
      {"redis", metadata_of("name: redis\nprovides: {db: redis}")},
      {"nosy", metadata_of("name: nosy\nrequires: {log: {interface: logfile, scope: container}}")},
      {"logs", metadata_of("name: logs\nsubordinate: true\nrequires:\n"
                           "  host: {interface: juju-info, scope: container}\n"
                           "  source: {interface: logfile, scope: container}")}};
  return charms.at(name);
}

/// The relation's two labels, or the whole error.
std::string inferred(const std::string& one, const std::string& other) {
  try {
    const EndpointName first = parse_endpoint_name(one);
    const EndpointName second = parse_endpoint_name(other);
    const auto sides = infer_relation(first, charm_named(first.application), second,
                                      charm_named(second.application));
    return sides[0].label() + " " + sides[1].label();
  } catch (const Error& error) {
    return error.render();
  }
}

TEST(Endpoints, AreInferredInEitherOrderWithTheProviderFirst) {
  const std::vector<std::array<std::string, 3>> cases{
      {"proxy", "web", "web:site proxy:backend"},
      {"proxy:backend", "web:site", "web:site proxy:backend"},
      {"web:cache", "redis", "redis:db web:cache"},
      {"logs", "redis", "redis:juju-info logs:host"},
      {"logs", "web", "web:log logs:source"},
      {"logs:host", "web", "web:juju-info logs:host"}};
  for (const auto& [one, other, relation] : cases) {
    EXPECT_EQ(inferred(one, other), relation);
    EXPECT_EQ(inferred(other, one), relation);
  }
}

TEST(Endpoints, ThatAreAmbiguousAreListed) {
  EXPECT_EQ(inferred("web", "redis"),
            "ERROR the relation of web and redis is ambiguous: it could be "
            "'redis:db web:cache' or 'redis:db web:sessions'\n  hint: name the endpoints\n");
}

TEST(Endpoints, ThatCannotBeRelatedSayWhy) {
  EXPECT_THAT(inferred("proxy", "redis"),
              HasSubstr("proxy:backend requires 'http'; and redis:db provides 'redis'"));
  EXPECT_THAT(inferred("web:cahce", "redis"), HasSubstr("did you mean 'cache'?"));
  EXPECT_THAT(inferred("web:ring", "redis"), HasSubstr("web:ring is a peer endpoint"));
  EXPECT_THAT(inferred("web", "web"), HasSubstr("cannot be related to itself"));
  EXPECT_THAT(inferred("nosy", "web"), HasSubstr("neither side is a subordinate"));
  for (const char* name : {"", "web:", "web:a:b"}) {
    EXPECT_THAT(inferred(name, "redis"), HasSubstr("is not APPLICATION or APPLICATION:ENDPOINT"));
  }
}

}  // namespace
}  // namespace drover::charm
