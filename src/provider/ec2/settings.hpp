#pragma once

#include "provider/site.hpp"
#include "wire/networks.hpp"

namespace drover::provider::ec2 {

/// The provider's options, checked. docs/operations/providers/ec2.md says what each means.
struct Settings {
  // Where these are empty, the environment and the profile decide.
  std::string region;
  std::string profile;
  std::string endpoint;

  std::string subnet;               ///< Empty for the default VPC.
  std::vector<std::string> images;  ///< Empty for Debian's.
  std::vector<std::string> instance_types{"t3.*",  "c6i.*", "m6i.*", "r6i.*", "c7i.*",
                                          "m7i.*", "r7i.*", "t4g.*", "c6g.*", "m6g.*",
                                          "r6g.*", "c7g.*", "m7g.*", "r7g.*"};

  std::string user = "drover";
  bool uses_private_addresses = false;
  wire::Networks ssh_from{"0.0.0.0/0"};
  std::string ssh_config;
};

std::vector<std::string> option_names();

/// Throws `invalid`, naming the option.
Settings read_settings(const Options& options);

// These give the text back, or throw `invalid` with `origin` in the message.
std::string checked_region(const std::string& region, const std::string& origin);
std::string checked_endpoint(const std::string& url, const std::string& origin);

/// Whether it has the form of EC2's ids and regions, which are safe in a path and in a host name.
bool is_plain_name(std::string_view text);

}  // namespace drover::provider::ec2
