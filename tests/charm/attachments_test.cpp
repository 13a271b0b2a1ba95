// A charm's storage and resources.

#include "charm/samples.hpp"

namespace drover::charm {
namespace {

constexpr const char* with_attachments = R"(
name: db
storage:
  data: {type: filesystem, location: /srv/data/, minimum-size: 2G, read-only: false}
  pair: {type: filesystem, multiple: {range: 2}}
  some: {type: filesystem, multiple: {range: 0-4}}
  many: {type: filesystem, multiple: {range: 2+}}
resources:
  jar: {type: file, filename: app.jar, description: The program.}
  seed: {type: file}
)";

TEST(Attachments, StorageHasAPlaceASizeAndARange) {
  const Metadata charm = metadata_of(with_attachments);
  const auto range_of = [&](const std::string& name) {
    return std::pair(charm.stores.at(name).least, charm.stores.at(name).most);
  };
  EXPECT_EQ(charm.stores.at("data").location, "/srv/data");
  EXPECT_EQ(charm.stores.at("data").size_mb, 2048);
  EXPECT_EQ(range_of("data"), std::pair(1, 1));
  EXPECT_EQ(range_of("pair"), std::pair(2, 2));
  EXPECT_EQ(range_of("some"), std::pair(0, 4));
  EXPECT_EQ(range_of("many"), std::pair(2, int{wire::most_storage_on_a_machine}));
}

TEST(Attachments, AResourcesFileHasItsNameUnlessGivenAnother) {
  EXPECT_EQ(metadata_of(with_attachments).resources,
            (wire::Bag{{"jar", "app.jar"}, {"seed", "seed"}}));
}

TEST(Attachments, ARequestMustNameAStoreAndKeepToItsRange) {
  const Metadata charm = metadata_of(with_attachments);
  const auto refusal = [&](const std::string& name, int count) {
    const wire::StorageRequests requests{{name, {.count = count}}};
    return test::error_of([&] { check_storage_requests(charm, requests); }).render();
  };
  EXPECT_NO_THROW(check_storage_requests(charm, {{"some", {.count = 4}}, {"pair", {}}}));
  EXPECT_THAT(refusal("some", 5), testing::HasSubstr("from 0 to 4"));
  EXPECT_THAT(refusal("data", 0), testing::HasSubstr("from 1 to 1"));
  EXPECT_THAT(refusal("date", 1), testing::HasSubstr("did you mean 'data'?"));
}

TEST(Attachments, RefuseMistakesInStorageAtTheirLine) {
  expect_refusals("metadata.yaml",
                  [](const std::string& text) { metadata_of("name: a\nstorage:\n  " + text); },
                  {{"data: {type: block}", 3, "storage is a folder"},
                   {"data: {shared: true}", 3, "'shared' is not supported"},
                   {"data: {location: srv}", 3, "a folder under /"},
                   {"data: {location: /srv/..}", 3, "a folder under /"},
                   {"data: {minimum-size: large}", 3, "not a size"},
                   {"data: {multiple: {range: 4-2}}", 3, "like 2, 2-4 or 2+"},
                   {"data: {multiple: {range: ''}}", 3, "like 2, 2-4 or 2+"},
                   {"a/b: {}", 3, "not a valid storage name"}});
}

TEST(Attachments, RefuseMistakesInAResourceAtTheirLine) {
  expect_refusals("metadata.yaml",
                  [](const std::string& text) { metadata_of("name: a\nresources:\n  " + text); },
                  {{"image: {type: oci-image}", 3, "use the machine charm"},
                   {"jar: {filename: ../app.jar}", 3, "with no folder"},
                   {"jar: {filename: ..}", 3, "with no folder"}});
}

}  // namespace
}  // namespace drover::charm
