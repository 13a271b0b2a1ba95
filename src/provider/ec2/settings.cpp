#include "provider/ec2/settings.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace drover::provider::ec2 {
namespace {

/// Whether it is not empty, and has only lower-case letters, digits and these marks.
bool is_word_with(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char each) {
    return (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9') ||
           marks.find(each) != std::string_view::npos;
  });
}

std::string checked(bool is_valid, const std::string& value, const std::string& origin,
                    std::string_view expected) {
  if (is_valid) return value;
  throw Error(ErrorKind::invalid, "{} must be {}, not '{}'", origin, expected, valid_utf8(value));
}

std::string checked_id(const std::string& id, const std::string& prefix,
                       const std::string& origin) {
  return checked(id.starts_with(prefix) && is_plain_name(id), id, origin,
                 fmt::format("an id such as {}0123456789abcdef0", prefix));
}

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items = split(list, ',');
  for (std::string& item : items) item = trim(item);
  return items;
}

void read_option(Settings& settings, const std::string& key, const std::string& value) {
  const std::string origin = "the provider option " + key;
  if (key == "region") {
    settings.region = checked_region(value, origin);
  } else if (key == "profile") {
    settings.profile = checked(!value.empty(), value, origin, "the name of a profile");
  } else if (key == "endpoint") {
    settings.endpoint = checked_endpoint(value, origin);
  } else if (key == "subnet") {
    settings.subnet = checked_id(value, "subnet-", origin);
  } else if (key == "image") {
    settings.images = items_of(value);
    for (const std::string& image : settings.images) checked_id(image, "ami-", origin);
  } else if (key == "instance-types") {
    settings.instance_types = items_of(value);
    for (const std::string& type : settings.instance_types) {
      checked(is_word_with(type, "-.*"), type, origin, "a list such as t3.small,m7i.*");
    }
  } else if (key == "user") {
    settings.user = checked(is_word_with(value, "-_") && !value.starts_with('-'), value, origin,
                            "the name of an account");
  } else if (key == "connect-to") {
    checked(value == "public" || value == "private", value, origin, "public or private");
    settings.uses_private_addresses = value == "private";
  } else if (key == "ssh-from") {
    try {
      settings.ssh_from = wire::parse_networks(items_of(value));
    } catch (const Error& error) {
      throw Error(error.kind(), "in {}, {}", origin, error.message()).with_hint("{}", error.hint());
    }
  } else if (key == "ssh-config") {
    settings.ssh_config = checked(!value.empty(), value, origin, "the path of a file");
  }
}

}  // namespace

std::vector<std::string> option_names() {
  return {"connect-to", "endpoint",   "image",    "instance-types", "profile",
          "region",     "ssh-config", "ssh-from", "subnet",         "user"};
}

Settings read_settings(const Options& options) {
  Settings settings;
  for (const auto& [key, value] : options) read_option(settings, key, value);
  return settings;
}

std::string checked_region(const std::string& region, const std::string& origin) {
  // A zone, which is the usual slip, ends in a letter.
  const bool is_valid = is_plain_name(region) && region.back() >= '0' && region.back() <= '9';
  return checked(is_valid, region, origin, "a region such as eu-west-1");
}

std::string checked_endpoint(const std::string& url, const std::string& origin) {
  if (url.find('@') != std::string::npos) {
    throw Error(ErrorKind::invalid, "{} must hold no user name or password", origin);
  }
  const bool has_scheme = url.starts_with("https://") || url.starts_with("http://");
  const bool is_valid =
      has_scheme && !url.ends_with("//") && is_word_with(to_lower(url), "-_.:/[]");
  return checked(is_valid, url, origin, "a URL such as https://ec2.eu-west-1.amazonaws.com");
}

bool is_plain_name(std::string_view text) {
  return is_word_with(text, "-");
}

}  // namespace drover::provider::ec2
