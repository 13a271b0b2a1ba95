#pragma once

#include <functional>
#include <map>

#include "base/files.hpp"
#include "data/vault.hpp"

namespace drover::data {

using Warn = std::function<void(const std::string& message)>;

/// Reads the user's own files for one run, and decrypts those that are vaults.
class Loader {
 public:
  Loader(std::shared_ptr<const Vault> vault, Warn warn)
      : vault_(vault ? std::move(vault) : std::make_shared<const Vault>()),
        warn_(std::move(warn)) {}

  /// A JSON or YAML file, with trusted strings. It is read again only if it has changed.
  Value load(const fs::path& file);

  /// The same, for text such as that of `--extra-vars`.
  Value parse(std::string text, const std::string& name) const;

  /// Its bytes, decrypted.
  std::string read(const fs::path& file) const;

  /// The same, for bytes that become a value: those of a vault are among the `secrets` from now on.
  std::string read_value(const fs::path& file) const;

  const std::shared_ptr<const Vault>& vault() const { return vault_; }
  const SecretMask& secrets() const { return vault_->revealed(); }

 private:
  struct Loaded {
    fs::file_time_type modified;
    std::uintmax_t size = 0;
    Value value;
  };

  std::shared_ptr<const Vault> vault_;
  Warn warn_;
  std::map<fs::path, Loaded> loaded_;
};

/// `over` on top of `under`, as a new dict. With `merge`, dicts inside them are combined too.
Dict combine_variables(const Dict& under, const Dict& over, bool merge);

/// "a=1 b='two words' the rest", as a task's short form and `--extra-vars` have it. Templates and
/// quotes hold words together, and the pieces keep the text's trust and origin. What is not a pair,
/// or with `known_keys` not one of those, goes under "_raw_params".
Dict parse_key_values(const Value& text, const std::vector<std::string>* known_keys = nullptr);

}  // namespace drover::data
