// What the ec2 provider decides without EC2: its options, the account, sizes and rules.

#include <rapidcheck.h>

#include "async/loop.hpp"
#include "provider/ec2/account.hpp"
#include "provider/ec2/profile_file.hpp"
#include "provider/ec2/rules.hpp"
#include "provider/ec2/sizing.hpp"
#include "support/expect.hpp"

namespace drover::provider::ec2 {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Ec2Options, ABadValueIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> bad{
      {"region", "eu-west-1a"},
      {"region", "x.example/1"},
      {"region", ""},
      {"profile", ""},
      {"endpoint", "ec2.example"},
      {"endpoint", "https://"},
      {"endpoint", "https://ec2.example/?Action=x"},
      {"subnet", "vpc-1"},
      {"image", "ami-1,debian"},
      {"instance-types", "t3.small,"},
      {"user", "-oProxyCommand"},
      {"user", "a\nb"},
      {"connect-to", "both"},
      {"ssh-from", "10.0.0.1/8"},
      {"ssh-from", ""},
      {"ssh-config", ""}};
  for (const auto& [key, value] : bad) {
    const Error error = test::error_of([&] { read_settings({{key, value}}); });
    EXPECT_THAT(error.message(), HasSubstr("the provider option " + key)) << value;
  }
  EXPECT_THAT(test::error_of([] { read_settings({{"endpoint", "https://me:hush@x"}}); }).message(),
              Not(HasSubstr("hush")));
}

TEST(Ec2ProfileFile, IsReadAsPeopleSaveIt) {
  const auto sections = parse_profile_file(
      "\xEF\xBB\xBF# Ours\r\n\r\n[default] ; the usual\r\n  Region=eu-west-1  # Dublin\r\n"
      "s3 =\r\n    region = nested\r\n[profile  \"my own\"]\r\nkey: a=b#c",
      "config");
  EXPECT_EQ(sections.at("default"), (Profile{{"region", "eu-west-1"}, {"s3", ""}}));
  EXPECT_EQ(sections.at("profile my own"), (Profile{{"key", "a=b#c"}}));
}

TEST(Ec2ProfileFile, AFaultGivesItsLineAndNotItsText) {
  const auto fault_in = [](const std::string& text) {
    return test::error_of([&] { parse_profile_file(text, "keys"); }).message();
  };
  EXPECT_EQ(fault_in("[default]\n\nhush\n"), "keys:3: expected KEY = VALUE");
  EXPECT_THAT(fault_in("key = hush\n"), HasSubstr("keys:1: expected a profile's name"));
  EXPECT_THAT(fault_in("[default\n"), HasSubstr("keys:1: expected a ]"));
  EXPECT_THAT(fault_in(std::string("\xFF\xFE[\0d\0", 6)), HasSubstr("save it as UTF-8"));
}

class Ec2Account : public testing::Test {
 protected:
  Ec2Account() { fs::create_directory(home.path() / ".aws"); }

  void write(const char* file, const std::string& text) const {
    write_file(home.path() / ".aws" / file, text);
  }

  Account find(const Options& options = {}) const {
    return find_account(read_settings(options), environment);
  }

  std::string refusal(const Options& options = {}) const {
    return test::error_of([&] { find(options); }).message();
  }

  TemporaryFolder home;
  Environment environment{{"HOME", home.path()}};
};

TEST_F(Ec2Account, TheOptionWinsOverTheEnvironmentAndThatOverTheFiles) {
  write("config",
        "[default]\nregion = cn-north-1\naws_session_token = stale\n"
        "[profile work]\nregion = us-east-2\naws_access_key_id = W\naws_secret_access_key = w\n");
  write("credentials", "[default]\naws_access_key_id = D\naws_secret_access_key = d\n");
  EXPECT_EQ(find().keys, (Keys{"D", "d", ""}));
  EXPECT_EQ(find().endpoint, "https://ec2.cn-north-1.amazonaws.com.cn");

  environment["AWS_PROFILE"] = "work";
  EXPECT_EQ(find().keys.id, "W");
  EXPECT_EQ(find().endpoint, "https://ec2.us-east-2.amazonaws.com");

  environment.insert({{"AWS_ACCESS_KEY_ID", "E"},
                      {"AWS_SECRET_ACCESS_KEY", "e"},
                      {"AWS_SESSION_TOKEN", "t"},
                      {"AWS_REGION", "eu-west-3"},
                      {"AWS_ENDPOINT_URL_EC2", "http://127.0.0.1:1"},
                      {"AWS_CA_BUNDLE", "/ca.pem"}});
  EXPECT_EQ(find().keys, (Keys{"E", "e", "t"}));
  EXPECT_EQ(find().region, "eu-west-3");
  EXPECT_EQ(find().endpoint, "http://127.0.0.1:1");
  EXPECT_EQ(find().ca_file, "/ca.pem");

  const Account chosen = find({{"profile", "default"}, {"region", "sa-east-1"}});
  EXPECT_EQ(chosen.keys.id, "D");
  EXPECT_EQ(chosen.region, "sa-east-1");
}

TEST_F(Ec2Account, WhatIsMissingIsNamed) {
  EXPECT_THAT(refusal(), HasSubstr("no AWS region is set"));
  environment["AWS_DEFAULT_REGION"] = "eu-west-1";
  EXPECT_THAT(refusal(), AllOf(HasSubstr("no AWS keys"), HasSubstr(".aws/credentials")));
  EXPECT_THAT(refusal({{"profile", "wrok"}}), HasSubstr("the profile 'wrok' is not in"));
  environment["AWS_ACCESS_KEY_ID"] = "E";
  EXPECT_THAT(refusal(), HasSubstr("environment gives no secret access key"));
  environment["AWS_SECRET_ACCESS_KEY"] = "hu\nsh";
  EXPECT_THAT(refusal(), HasSubstr("a character that no key has"));
  environment["AWS_CONFIG_FILE"] = "config";
  EXPECT_THAT(refusal(), HasSubstr("AWS_CONFIG_FILE must be an absolute path"));
}

TEST_F(Ec2Account, WhatIsNotHonouredIsRefusedByName) {
  environment["AWS_REGION"] = "eu-west-1";
  write("credentials", "[default]\naws_access_key_id = D\naws_secret_access_key = d\n");
  for (const std::string key : {"role_arn", "sso_account_id", "web_identity_token_file",
                                "login_session", "services", "use_fips_endpoint"}) {
    write("config", "[default]\n" + key + " = true\n");
    EXPECT_THAT(refusal(), HasSubstr(key + " in the profile 'default' is not supported"));
  }
  write("config", "");
  environment["AWS_WEB_IDENTITY_TOKEN_FILE"] = "/token";
  EXPECT_THAT(refusal(), HasSubstr("AWS_WEB_IDENTITY_TOKEN_FILE is not supported"));
}

TEST_F(Ec2Account, ACommandGivesKeysAndItsOutputStaysOutOfErrors) {
  async::Loop loop;
  async::SystemClock clock;
  const auto keys_from = [&](const std::string& command) {
    write("config", "[default]\nregion = eu-west-1\ncredential_process = " + command);
    return loop.run(fetch_keys(clock, find()));
  };
  EXPECT_EQ(keys_from(R"(echo '{"Version": 1, "AccessKeyId": "P", "SecretAccessKey": "p #;"}' |)"
                      "tr -d ' '"),
            (Keys{"P", "p#;", ""}));
  EXPECT_THAT(test::error_of([&] { keys_from("echo hush; echo log in >&2; exit 3"); }).message(),
              AllOf(HasSubstr("status 3: log in"), Not(HasSubstr("hush"))));
  EXPECT_THAT(test::error_of([&] { keys_from(R"(echo '{"Version": "hush"}')"); }).message(),
              AllOf(HasSubstr("must print JSON"), Not(HasSubstr("hush"))));
}

TEST(Ec2Sizing, TheChosenTypeFitsAndNoSmallerOneDoes) {
  EXPECT_TRUE(rc::check([] {
    const auto some = [](std::int64_t most) { return *rc::gen::inRange<std::int64_t>(1, most); };
    std::vector<InstanceType> types{{"largest", "arm64", 8, 8192}};
    for (std::int64_t left = some(20); left > 0; --left) {
      types.push_back({"other", some(3) == 1 ? "arm64" : "amd64", some(9), 1024 * some(9)});
    }
    const wire::Constraints wanted{.arch = "arm64", .cores = some(9), .memory_mb = 1024 * some(9)};
    const auto fits = [&](const InstanceType& type) {
      return type.arch == "arm64" && type.cores >= wanted.cores &&
             type.memory_mb >= wanted.memory_mb;
    };
    const InstanceType chosen = choose_type(types, wanted);
    RC_ASSERT(fits(chosen));
    for (const InstanceType& type : types) {
      RC_ASSERT(!fits(type) || type.cores > chosen.cores || type.memory_mb >= chosen.memory_mb);
    }
  }));
}

TEST(Ec2Sizing, ACrampedTypeIsTakenOnlyIfAskedForOrAlone) {
  const InstanceType nano{"nano", "amd64", 2, 512};
  const InstanceType small{"small", "amd64", 2, 2048};
  EXPECT_EQ(choose_type({nano, small}, {}).name, "small");
  EXPECT_EQ(choose_type({nano, small}, {.memory_mb = 256}).name, "nano");
  EXPECT_EQ(choose_type({nano}, {}).name, "nano");
}

TEST(Ec2Rules, MoreThanAnyQuotaAllowsAreRefused) {
  Firewall firewall;
  for (int port = 1; port <= 1000; ++port) firewall.admitted[{port, port}] = wire::everywhere();
  check_rule_count(rules_admitting(firewall));
  firewall.admitted[{2000, 2000}] = {"::/0"};
  EXPECT_EQ(test::error_of([&] { check_rule_count(rules_admitting(firewall)); }).kind(),
            ErrorKind::limit);
}

TEST(Ec2Answers, WhatIsNotEc2sIsNeverAnEmptyList) {
  for (const char* page : {"", "<html>Sign in</html>", "<DescribeInstancesResponse><reserv"}) {
    EXPECT_EQ(read_answer("DescribeInstances", 200, page).refusal, "HTTP 200");
  }
}

}  // namespace
}  // namespace drover::provider::ec2
