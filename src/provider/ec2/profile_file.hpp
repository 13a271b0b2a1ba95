#pragma once

// The format of ~/.aws/credentials and ~/.aws/config.

#include <map>
#include <string>

namespace drover::provider::ec2 {

/// Its keys are in lower case.
using Profile = std::map<std::string, std::string>;

/// By the text between the brackets. Settings nested under another, which are for other services,
/// are left out. An error names `file` and the line, but never quotes it, since it may be a secret.
std::map<std::string, Profile> parse_profile_file(std::string_view text, const std::string& file);

}  // namespace drover::provider::ec2
