#pragma once

#include "settings/settings.hpp"

namespace drover::inventory {

/// In one source.
constexpr std::size_t most_hosts = 1'000'000;

struct Address {
  std::string host;
  std::optional<int> port;
};

/// "db:2222" or "[::1]:2222". Anything else is all host.
Address split_port(const std::string& text);

/// "web[08:10]" or "db-[a:f:2]", as the names that it stands for. Throws `limit` for more than
/// `most`.
std::vector<std::string> expand_ranges(const std::string& pattern, std::size_t most = most_hosts);

/// Splits at each colon that is not in brackets.
std::vector<std::string> split_at_colons(std::string_view text);

bool is_ip_address(const std::string& text);

/// With its odd characters replaced, if the settings ask for that.
std::string group_name(const std::string& written, const settings::Settings& settings,
                       const data::Warn& warn);

}  // namespace drover::inventory
