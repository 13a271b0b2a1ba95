#pragma once

#include "modules/module.hpp"

namespace drover::modules {

struct GpgKey {
  std::string id;  ///< The last 16 digits of its fingerprint.
  bool is_expired = false;
};

/// The keys and subkeys in what gpg prints `--with-colons`.
std::vector<GpgKey> parse_gpg_keys(std::string_view listing);

/// The keys that apt trusts, by way of apt-key: those of one file, or all if its path is empty.
class AptKeyring {
 public:
  AptKeyring(Context& context, std::string path) : context_(context), path_(std::move(path)) {}

  std::vector<GpgKey> keys();
  void add(std::string_view key);
  void receive(const std::string& keyserver, const std::string& id);
  void remove(const std::string& id);

 private:
  std::vector<std::string> command(const std::vector<std::string>& words) const;

  Context& context_;
  std::string path_;
};

}  // namespace drover::modules
