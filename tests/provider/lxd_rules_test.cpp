// The lxd provider's rules. Nothing here reaches a server.

#include <rapidcheck/gtest.h>

#include "provider/lxd/lxd_container.hpp"
#include "provider/lxd/lxd_settings.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::HasSubstr;

class LxdOptions : public testing::Test {
 protected:
  LxdOptions() { write_file(file, "no certificate"); }

  LxdSettings on_socket(Options options) const { return read_lxd_settings(options, file); }

  Options with_url(const std::string& url) const {
    return {{"url", url}, {"client-cert", file}, {"client-key", file}};
  }

  TemporaryFolder scratch;
  std::string file = scratch.path() / "file";
};

TEST_F(LxdOptions, HaveDefaults) {
  const LxdSettings settings = on_socket({});
  EXPECT_EQ(settings.project, "default");
  EXPECT_THAT(settings.profiles, testing::ElementsAre("default"));
  EXPECT_EQ(settings.image.name, "24.04");
  EXPECT_THAT(settings.image.server, HasSubstr("ubuntu.com"));
  EXPECT_THAT(on_socket({{"profiles", "a, b,"}}).profiles, testing::ElementsAre("a", "b"));
  EXPECT_EQ(on_socket({{"image", "mine"}}).image.server, "");
  EXPECT_EQ(on_socket({{"socket", "/given"}}).http.unix_socket, "/given");
}

TEST_F(LxdOptions, GiveAUrlLxdsPort) {
  EXPECT_EQ(read_lxd_settings(with_url("https://localhost/")).url, "https://localhost:8443");
  EXPECT_EQ(read_lxd_settings(with_url("https://[::1]")).url, "https://[::1]:8443");
  EXPECT_EQ(read_lxd_settings(with_url("https://[::1]:443")).url, "https://[::1]:443");
}

TEST_F(LxdOptions, AreRefusedByName) {
  const auto over_tls = [&](Options changes) {
    changes.merge(with_url("https://localhost"));
    return changes;
  };
  const std::vector<std::pair<Options, std::string>> cases{
      {with_url("http://localhost"), "'url' is written https://"},
      {with_url("https://localhost/1.0"), "'url' is written https://"},
      {{{"url", "https://localhost"}}, "'client-cert' is needed"},
      {over_tls({{"client-key", file + "-missing"}}), "'client-key' must name a file"},
      {over_tls({{"server-cert", file}}), "no PEM certificate"},
      {over_tls({{"socket", file}}), "'socket' cannot be given with 'url'"},
      {{{"ca-cert", file}}, "'ca-cert' is only for use with 'url'"},
      {{{"socket", std::string(200, 'x')}}, "too long"},
      {{{"image", "ubunut:24.04"}}, "SERVER is one of images, ubuntu"},
      {{{"image-protocol", "lxd"}}, "only for use with 'image-server'"},
      {{{"image-server", "https://localhost"}}, "'image' is needed"},
      {{{"image-server", "localhost"}, {"image", "a"}}, "must start with https://"},
      {{{"image-server", "https://localhost"}, {"image", "a"}, {"image-protocol", "ftp"}},
       "simplestreams or lxd"}};
  for (const auto& [options, words] : cases) {
    EXPECT_THAT(test::error_of([&] { on_socket(options); }).message(), HasSubstr(words));
  }
}

TEST(LxdRoutes, GoThroughAProxyOnlyToThisHostsLoopback) {
  const std::string inside = "127.0.0.1:17070";
  EXPECT_EQ(choose_lxd_route({}, "127.0.0.5:99"), (LxdRoute{inside, "127.0.0.5:99"}));
  EXPECT_EQ(choose_lxd_route({}, "0.0.0.0:99"), (LxdRoute{inside, "127.0.0.1:99"}));
  EXPECT_EQ(choose_lxd_route({}, "[::]:99"), (LxdRoute{inside, "[::1]:99"}));
  EXPECT_EQ(choose_lxd_route({}, "192.0.2.1:99"), LxdRoute{.dialled = "192.0.2.1:99"});
  EXPECT_EQ(choose_lxd_route({{"url", "x"}}, "192.0.2.1:99"), LxdRoute{.dialled = "192.0.2.1:99"});
}

TEST(LxdRoutes, FollowTheOption) {
  const auto dialled = [](const char* stated, const char* listening = "0.0.0.0:99") {
    return choose_lxd_route({{"controller-address", stated}}, listening).dialled;
  };
  EXPECT_EQ(dialled("192.0.2.1"), "192.0.2.1:99");
  EXPECT_EQ(dialled("2001:db8::1"), "[2001:db8::1]:99");
  EXPECT_EQ(dialled("[2001:db8::1]:7"), "[2001:db8::1]:7");
  EXPECT_EQ(dialled("192.0.2.1:7", "127.0.0.1:99"), "192.0.2.1:7");
  for (const char* bad : {"host", "host:7", "192.0.2.1:0", "192.0.2.1:"}) {
    EXPECT_THAT(test::error_of([&] { dialled(bad); }).message(), HasSubstr("IP or IP:PORT"));
  }
  EXPECT_THAT(test::error_of([&] { dialled("192.0.2.1", "127.0.0.1:99"); }).message(),
              HasSubstr("--listen"));
}

TEST(LxdRoutes, FromAnotherHostSayWhatIsMissing) {
  const auto refusal = [](const char* listening) {
    return test::error_of([&] { choose_lxd_route({{"url", "x"}}, listening); }).message();
  };
  EXPECT_THAT(refusal("127.0.0.1:0"), HasSubstr("--listen IP:PORT"));
  EXPECT_THAT(refusal("0.0.0.0:0"), HasSubstr("controller-address=IP"));
}

RC_GTEST_PROP(LxdContainers, BelongToOneModelUnderOneName, (unsigned number, std::string nonce)) {
  const std::string ours = "abcdef01-ours";
  const Tag tag{std::to_string(number), nonce};
  LxdContainer container{.name = lxd_name_of(ours, tag), .config = lxd_config_of(ours, tag, {})};
  RC_ASSERT(container.name.size() <= 63U);
  RC_ASSERT(container.name.starts_with(lxd_name_prefix(ours)));
  RC_ASSERT(lxd_tag_of(ours, container).value() == tag);
  RC_ASSERT(!lxd_tag_of("abcdef01-theirs", container).has_value());
  container.name += "-copy";
  RC_ASSERT(!lxd_tag_of(ours, container).has_value());
}

TEST(LxdContainers, HaveTheAddressOfAnInterfaceThatLxdMade) {
  const LxdContainer container{.config = {{"volatile.uplink.name", "eth0"}},
                               .expanded_devices = {{"uplink", {{"type", "nic"}}}}};
  EXPECT_EQ(lxd_address_of(container, parse_json(R"({"network": {
    "docker0": {"addresses": [{"family": "inet", "scope": "global", "address": "192.0.2.1"}]},
    "eth0": {"addresses": [{"family": "inet6", "scope": "global", "address": "2001:db8::1"},
                           {"family": "inet", "scope": "link", "address": "169.254.1.1"},
                           {"family": "inet", "scope": "global", "address": "192.0.2.2"}]}}})")),
            "192.0.2.2");
  EXPECT_EQ(lxd_address_of(container, JsonObject{}), "");
}

}  // namespace
}  // namespace drover::provider
