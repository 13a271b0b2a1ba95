#include "provider/ec2/account.hpp"

#include <algorithm>

#include "async/child_process.hpp"
#include "base/codec.hpp"
#include "provider/ec2/profile_file.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr const char* use_a_command =
    "use a profile with `credential_process = aws configure export-credentials --profile OTHER`";

/// A setting's value, and where it was found.
struct Found {
  std::string value;
  std::string origin;
};

Keys checked_keys(Keys keys, const std::string& origin) {
  if (keys.id.empty() || keys.secret.empty()) {
    throw Error(ErrorKind::denied, "{} gives no {}: both it and the {} are needed", origin,
                keys.id.empty() ? "access key id" : "secret access key",
                keys.id.empty() ? "secret access key" : "access key id");
  }
  const auto is_printable = [](char each) { return each > ' ' && each <= '~'; };
  if (!std::ranges::all_of(keys.id + keys.secret + keys.session_token, is_printable)) {
    throw Error(ErrorKind::denied, "the keys of {} hold a space or a character that no key has",
                origin);
  }
  return keys;
}

/// The environment, and the one profile that it or the settings choose.
class Sources {
 public:
  Sources(const Settings& settings, Environment environment)
      : settings_(settings), environment_(std::move(environment)) {
    std::string name = settings.profile;
    if (name.empty()) name = find({"AWS_DEFAULT_PROFILE", "AWS_PROFILE"}, "").value;
    const bool is_named = !name.empty();
    if (!is_named) name = "default";
    profile_origin_ = fmt::format("the profile '{}'", name);

    const fs::path config = file_named_by("AWS_CONFIG_FILE", "config");
    const fs::path credentials = file_named_by("AWS_SHARED_CREDENTIALS_FILE", "credentials");
    files_ = fmt::format("{} or {}", credentials.string(), config.string());
    bool exists = name == "default" && take(config, name);
    exists = take(config, "profile " + name) || exists;
    exists = take(credentials, name) || exists;
    if (is_named && !exists) {
      throw Error(ErrorKind::denied, "{} is not in {}", profile_origin_, files_);
    }
  }

  std::string region() {
    if (!settings_.region.empty()) return settings_.region;
    const Found found = find({"AWS_REGION", "AWS_DEFAULT_REGION"}, "region");
    if (!found.value.empty()) return checked_region(found.value, found.origin);
    throw Error(ErrorKind::invalid,
                "no AWS region is set: give the provider option region, set AWS_REGION, or put "
                "`region` into {}",
                profile_origin_);
  }

  std::string endpoint(const std::string& region) {
    if (!settings_.endpoint.empty()) return settings_.endpoint;
    const auto refuse = [](const Found& setting) {
      throw Error(ErrorKind::invalid,
                  "{} is not supported: give the URL itself, as the provider option endpoint",
                  setting.origin);
    };
    const auto is_on = [](const Found& setting) { return to_lower(setting.value) == "true"; };

    if (!is_on(find({"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"}, "ignore_configured_endpoint_urls"))) {
      Found url = find({"AWS_ENDPOINT_URL_EC2", "AWS_ENDPOINT_URL"}, "");
      if (url.value.empty() && profile_.contains("services")) refuse(find({}, "services"));
      if (url.value.empty()) url = find({}, "endpoint_url");
      if (!url.value.empty()) return checked_endpoint(url.value, url.origin);
    }
    for (const Found& variant : {find({"AWS_USE_FIPS_ENDPOINT"}, "use_fips_endpoint"),
                                 find({"AWS_USE_DUALSTACK_ENDPOINT"}, "use_dualstack_endpoint")}) {
      if (is_on(variant)) refuse(variant);
    }
    if (region.starts_with("eusc-") || region.find("-iso") != std::string::npos) {
      refuse({.origin = "finding the endpoint of " + region});
    }
    return fmt::format("https://ec2.{}.amazonaws.com{}", region,
                       region.starts_with("cn-") ? ".cn" : "");
  }

  std::string ca_file() { return find({"AWS_CA_BUNDLE"}, "ca_bundle").value; }

  void add_keys_to(Account& account) {
    // As with `aws --profile`, a profile named on the command line wins over the environment.
    if (settings_.profile.empty() && add_environment_keys_to(account)) return;

    account.key_origin = profile_origin_;
    for (const char* key : {"role_arn", "web_identity_token_file", "sso_account_id",
                            "sso_role_name", "login_session"}) {
      if (!profile_.contains(key)) continue;
      throw Error(ErrorKind::denied, "{} in {} is not supported: {}", key, profile_origin_,
                  use_a_command);
    }
    const Keys keys{profile_["aws_access_key_id"], profile_["aws_secret_access_key"],
                    profile_["aws_session_token"]};
    if (keys != Keys{}) {
      account.keys = checked_keys(keys, profile_origin_);
      return;
    }
    account.key_command = profile_["credential_process"];
    if (!account.key_command.empty()) return;
    throw Error(ErrorKind::denied,
                "there are no AWS keys: put them into {} in {}, or start the controller with "
                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY set. For SSO, or the role of an "
                "instance or a container, {}",
                profile_origin_, files_, use_a_command);
  }

 private:
  bool add_environment_keys_to(Account& account) {
    const Keys keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                    variable("AWS_SESSION_TOKEN")};
    if (!keys.id.empty() || !keys.secret.empty()) {
      account.key_origin = "the controller's environment";
      account.keys = checked_keys(keys, account.key_origin);
      return true;
    }
    if (variable("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) return false;
    throw Error(
        ErrorKind::denied,
        "AWS_WEB_IDENTITY_TOKEN_FILE is not supported: with the provider option profile, {}",
        use_a_command);
  }

  std::string variable(const char* name) { return trim(environment_[name]); }

  /// The first of the variables that is set, or else the profile's key.
  Found find(std::initializer_list<const char*> variables, const std::string& key) {
    for (const char* name : variables) {
      if (!variable(name).empty()) return {variable(name), name};
    }
    if (key.empty() || !profile_.contains(key)) return {};
    return {profile_.at(key), fmt::format("{} in {}", key, profile_origin_)};
  }

  fs::path file_named_by(const char* name, const std::string& usual) {
    const std::string path = variable(name).empty() ? "~/.aws/" + usual : variable(name);
    if (path.starts_with("~/")) return variable("HOME") + path.substr(1);
    if (path.starts_with('/')) return path;
    // The controller has left the folder in which the user started it.
    throw Error(ErrorKind::invalid, "{} must be an absolute path, not '{}'", name, path);
  }

  /// Adds the section's settings to the profile, and says whether the file has that section.
  bool take(const fs::path& file, const std::string& section) {
    if (!fs::is_regular_file(file)) return false;
    const auto sections = parse_profile_file(read_file(file), file);
    if (!sections.contains(section)) return false;
    const Profile& more = sections.at(section);
    // One file's session token never goes with the other's keys.
    if (more.contains("aws_access_key_id")) profile_.erase("aws_session_token");
    for (const auto& [key, value] : more) {
      if (!value.empty()) profile_[key] = value;
    }
    return true;
  }

  const Settings& settings_;
  Environment environment_;
  Profile profile_;
  std::string profile_origin_;
  std::string files_;
};

Keys keys_printed_as(const std::string& output, const std::string& origin) {
  Keys keys;
  int version = 0;
  try {
    const Json printed = parse_json(output);
    const JsonObject& fields = codec::expect_object(printed);
    codec::read_field(fields, "Version", version);
    codec::read_field(fields, "AccessKeyId", keys.id);
    codec::read_field(fields, "SecretAccessKey", keys.secret);
    std::optional<std::string> token;
    codec::read_field(fields, "SessionToken", token);
    keys.session_token = token.value_or("");
  } catch (const Error&) {
    version = 0;  // The error may quote a secret.
  }
  if (version == 1) return checked_keys(keys, origin);
  throw Error(ErrorKind::denied,
              "{} must print JSON with \"Version\": 1, AccessKeyId and SecretAccessKey", origin);
}

}  // namespace

Account find_account(const Settings& settings, Environment environment) {
  Sources sources(settings, std::move(environment));
  Account account{.region = sources.region()};
  account.endpoint = sources.endpoint(account.region);
  account.ca_file = sources.ca_file();
  sources.add_keys_to(account);
  return account;
}

Task<Keys> fetch_keys(async::Clock& clock, Account account) {
  const std::string origin = "the credential_process of " + account.key_origin;
  std::string output;
  std::string complaint;
  const std::optional<int> status = co_await async::within(
      clock, 1min,
      async::run_process({.argv = {"/bin/sh", "-c", account.key_command}},
                         {.output = [&](std::string_view more) { output += more; },
                          .error = [&](std::string_view more) { complaint += more; }}));
  if (status == 0) co_return keys_printed_as(output, origin);
  throw Error(ErrorKind::denied, "{} {}: {}", origin,
              status ? fmt::format("ended with status {}", *status) : "did not end within a minute",
              valid_utf8(trim(complaint)));
}

}  // namespace drover::provider::ec2
