#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace drover::modules {

/// What the alternatives system has under one name.
struct LinkGroup {
  struct Choice {
    std::int64_t priority = 0;
    std::map<std::string, std::string> followers;  ///< Their paths, by name.
  };

  bool is_manual = false;
  std::string current;                    ///< The path in use.
  std::map<std::string, Choice> choices;  ///< By path.

  // The RHEL family's tool tells neither of these.
  std::string link;
  std::map<std::string, std::string> follower_links;
};

/// From what `update-alternatives --display` prints, on Debian or the RHEL family.
LinkGroup parse_link_group(std::string_view display);

}  // namespace drover::modules
