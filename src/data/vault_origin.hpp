#pragma once

// A decrypted `!vault` value is an ordinary string, but for its origin.

#include "data/value.hpp"

namespace drover::data {

/// As in Ansible, what a `!vault` value holds is never evaluated: a password may have any braces.
/// The exception has this vault id. A pool makes it of a template in a wholly encrypted file.
constexpr std::string_view template_vault_id = "drover-template";

/// The mark is a deleter, which keeps the real source alive, so it costs other values nothing.
struct VaultMark {
  std::shared_ptr<const Origin::Source> source;
  void operator()(const Origin::Source*) const {}
};

inline Origin marked_as_vault(Origin origin) {
  origin.source = {origin.source.get(), VaultMark{origin.source}};
  return origin;
}

inline bool came_from_vault(const Value& value) {
  return std::get_deleter<VaultMark>(value.origin().source) != nullptr;
}

}  // namespace drover::data
