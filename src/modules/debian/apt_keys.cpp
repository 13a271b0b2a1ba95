#include "modules/debian/apt_keys.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "modules/debian/tools.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

std::vector<GpgKey> parse_gpg_keys(std::string_view listing) {
  std::vector<GpgKey> keys;
  for (const std::string& line : bare_lines(listing)) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 5) continue;
    const std::string& validity = fields[1];
    if (fields[0] == "pub" || (fields[0] == "sub" && validity != "r")) {
      keys.push_back({.id = fields[4], .is_expired = validity == "e"});
    }
  }
  return keys;
}

std::vector<std::string> AptKeyring::command(const std::vector<std::string>& words) const {
  if (!find_tool("apt-key")) {
    throw Error(ErrorKind::not_found, "this host has no apt-key, which apt 3 has dropped")
        .with_hint("use deb822_repository, and give the key as its signed_by");
  }
  std::vector<std::string> argv{"apt-key"};
  if (!path_.empty()) argv.insert(argv.end(), {"--keyring", path_});
  argv.insert(argv.end(), words.begin(), words.end());
  return argv;
}

std::vector<GpgKey> AptKeyring::keys() {
  const std::vector<std::string> argv = command({"adv", "--list-public-keys", "--with-colons"});
  // apt-key would make the file, also in check mode.
  if (!path_.empty() && !path_exists(path_)) return {};
  const ProgramOutput output = run_debian_tool({.argv = argv});
  require_tool_success(context_, "apt-key adv --list-public-keys", output);
  return parse_gpg_keys(output.out);
}

void AptKeyring::add(std::string_view key) {
  require_tool_success(context_, "apt-key add",
                       run_debian_tool({.argv = command({"add", "-"}), .input = key}));
}

void AptKeyring::receive(const std::string& keyserver, const std::string& id) {
  std::vector<std::string> words{"adv", "--no-tty", "--keyserver=" + keyserver};
  // gpg takes no proxy from the environment by itself.
  const char* proxy = std::getenv("http_proxy");
  if (proxy == nullptr) proxy = std::getenv("HTTP_PROXY");
  if (proxy != nullptr && *proxy != '\0') {
    words.push_back(fmt::format("--keyserver-options=http-proxy={}", proxy));
  }
  words.insert(words.end(), {"--recv-keys", id});
  // A keyserver's name often stands for a pool, of which some are down.
  constexpr int attempts = 5;
  ProgramOutput output{.status = 1};
  for (int attempt = 0; attempt < attempts && output.status != 0; ++attempt) {
    output = run_debian_tool({.argv = command(words)});
  }
  require_tool_success(context_, "apt-key adv --recv-keys " + id, output);
}

void AptKeyring::remove(const std::string& id) {
  require_tool_success(context_, "apt-key del " + id,
                       run_debian_tool({.argv = command({"del", id})}));
}

}  // namespace drover::modules
