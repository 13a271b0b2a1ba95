#pragma once

#include "data/vault.hpp"

namespace drover::play::bridge {

// Values travel to Python as JSON. What JSON lacks is `{"\0": TAG, "value": ...}`:
//
//   template   a string that may be evaluated       pairs      a dict with other keys than strings
//   text       one with braces that may not be      tuple, date, datetime
//   vault      a value that is still encrypted      undefined  with its message
//
// A dict that has the key "\0" goes as pairs too, so no data can pass for a tag.

enum class Trust {
  templates,  ///< Only strings with braces are tagged, which is quick.
  all,        ///< Every trusted one is, since an action may take it for a bare condition.
};

data::Value encode(const data::Value& value, Trust trust = Trust::templates);

/// `vault` opens the encrypted values in it, when they are used.
data::Value decode(const data::Value& value, const std::shared_ptr<const data::Vault>& vault);

}  // namespace drover::play::bridge
