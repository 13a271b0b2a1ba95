#include "modules/system/host_names.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// The lines that hold the word, each as an address and then its names.
std::vector<std::vector<std::string>> host_entries(std::string_view file, const std::string& word) {
  std::vector<std::vector<std::string>> entries;
  for (const std::string& line : bare_lines(file)) {
    if (line.find(word) == line.npos) continue;
    std::vector<std::string> entry = words_of(line.substr(0, line.find('#')));
    if (entry.size() > 1 && std::ranges::count(entry, word) > 0)
      entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

std::vector<std::string> addresses_of(const std::string& host, int seconds) {
  in6_addr parsed{};
  if (inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
      inet_pton(AF_INET6, host.c_str(), &parsed) == 1) {
    return {host};
  }
  auto entries = host_entries(read_if_possible("/etc/hosts"), host);
  // musl's getent does not know "--".
  if (entries.empty() && !host.starts_with('-')) {
    const auto answer = ask_program({"getent", "ahosts", host}, deadline_in(seconds));
    entries = host_entries(answer.value_or(""), "STREAM");
  }
  std::vector<std::string> addresses;
  addresses.reserve(entries.size());
  for (const auto& entry : entries) addresses.push_back(entry.front());
  return addresses;
}

std::string qualified_name(const std::string& host, std::string_view hosts_file) {
  const auto own = host_entries(hosts_file, host);
  if (own.empty()) return host;
  // As the resolver does it: from the name to an address, and from that to its first line.
  const std::vector<std::string> entry = host_entries(hosts_file, own.front().front()).front();
  const auto dotted = std::find_if(entry.begin() + 1, entry.end(), [](const std::string& name) {
    return name.find('.') != name.npos;
  });
  return dotted != entry.end() ? *dotted : entry[1];
}

}  // namespace drover::modules
