#include "wire/constraints.hpp"

#include "support/expect.hpp"

namespace drover::wire {
namespace {

TEST(Sizes, AreMegabytesUnlessTheySayOtherwise) {
  const std::map<std::string, std::int64_t> sizes{
      {"512", 512},   {"512M", 512},         {"4G", 4096}, {"4gb", 4096},
      {"1.5G", 1536}, {"2TiB", 2048 * 1024}, {"0.1M", 1},  {"0", 0}};
  for (const auto& [text, megabytes] : sizes) EXPECT_EQ(parse_megabytes(text), megabytes) << text;
}

TEST(Sizes, ThatAreMalformedAreRefused) {
  for (const char* text : {"", "G", "-1", "4X", "4GG", "4 G", "nan", "inf", "1e30P"}) {
    EXPECT_EQ(test::error_of([&] { parse_megabytes(text); }).kind(), ErrorKind::invalid) << text;
  }
}

TEST(ConstraintText, IsReadAndWrittenBack) {
  const Constraints all = parse_constraints(" mem=4G  cpu-cores=2 root-disk=10G arch=arm64");
  EXPECT_EQ(all, (Constraints{.arch = "arm64", .cores = 2, .memory_mb = 4096, .disk_mb = 10240}));
  EXPECT_EQ(to_string(all), "arch=arm64 cores=2 mem=4096M root-disk=10240M");
  EXPECT_EQ(parse_constraints(to_string(all)), all);
}

TEST(ConstraintText, AsksNothingWithAnEmptyValue) {
  EXPECT_EQ(parse_constraints(""), Constraints{});
  EXPECT_EQ(parse_constraints("cores=2 mem=1G cores= mem="), Constraints{});
}

TEST(ConstraintText, TellsAMistakeFromWhatOnlyJujuHas) {
  const std::vector<std::tuple<std::string, ErrorKind, std::string>> table{
      {"cores", ErrorKind::invalid, "KEY=VALUE"},
      {"cores=two", ErrorKind::invalid, "'two'"},
      {"cores=-1", ErrorKind::invalid, "'-1'"},
      {"mem=lots", ErrorKind::invalid, "not a size"},
      {"cors=2", ErrorKind::invalid, "did you mean 'cores'?"},
      {"zones=a", ErrorKind::not_supported, "drover has arch, cores, mem and root-disk"}};
  for (const auto& [text, kind, words] : table) {
    const Error error = test::error_of([&] { parse_constraints(text); });
    EXPECT_EQ(error.kind(), kind) << text;
    EXPECT_THAT(error.render(), testing::HasSubstr(words));
  }
}

TEST(ConstraintDefaults, FillOnlyWhatIsLeftOpen) {
  EXPECT_EQ(with_defaults(parse_constraints("cores=1"), parse_constraints("cores=4 mem=1G")),
            parse_constraints("cores=1 mem=1G"));
}

TEST(StorageRequestText, GivesASizeAndACountInAnyOrder) {
  EXPECT_EQ(parse_storage_request(""), StorageRequest{});
  EXPECT_EQ(parse_storage_request("3"), (StorageRequest{.count = 3}));
  EXPECT_EQ(parse_storage_request("1G"), (StorageRequest{.size_mb = 1024}));
  EXPECT_EQ(parse_storage_request("rootfs,1G,3"), (StorageRequest{.count = 3, .size_mb = 1024}));
  EXPECT_EQ(parse_storage_request("3, 1G"), (StorageRequest{.count = 3, .size_mb = 1024}));
}

TEST(StorageRequestText, RefusesAPoolAndACountOutOfRange) {
  const std::map<std::string, ErrorKind> table{{"ebs,1G", ErrorKind::not_supported},
                                               {"17", ErrorKind::limit},
                                               {"-1", ErrorKind::limit},
                                               {"1Q", ErrorKind::invalid}};
  for (const auto& [text, kind] : table) {
    EXPECT_EQ(test::error_of([&] { parse_storage_request(text); }).kind(), kind) << text;
  }
}

}  // namespace
}  // namespace drover::wire
