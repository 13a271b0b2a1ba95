#pragma once

// A decrypted `!vault` value is an ordinary string, but for its origin.

#include "data/value.hpp"

namespace drover::data {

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
